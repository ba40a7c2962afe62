//! The engine for Node, browsers and workers. `package/src/engine.ts` drives it.
//!
//! Each file in `modules/` is one `.wasm` of the package.

#![cfg(target_arch = "wasm32")]

mod setup;
mod steps;

use safety_stack_embedded::engine::error_body;
use safety_stack_embedded::{self as embedded, LinkedPlugin};
use wasm_bindgen::prelude::wasm_bindgen;

use steps::{Awaited, Task};

/// Smaller than the standard library's.
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

/// An engine under one set of settings.
#[wasm_bindgen]
pub struct Runtime(embedded::Runtime);

impl Runtime {
    /// Gives nothing if the settings name plugins and `plugins` is empty, or if there are files and no `compile`.
    pub fn start(
        setup: &[u8],
        source: &[u8],
        seed: &[u8],
        plugins: &[LinkedPlugin],
        compile: Option<setup::Compile>,
    ) -> Result<Option<Self>, String> {
        Ok(setup::start(setup, source, seed, plugins, compile).map_err(|error| error.0)?.map(Self))
    }
}

#[wasm_bindgen]
impl Runtime {
    /// The size of the largest input that is read.
    #[wasm_bindgen(getter, js_name = requestBytes)]
    pub fn request_bytes(&self) -> usize {
        self.0.request_bytes()
    }

    /// `task` is JSON, and says what `body` is.
    pub fn evaluate(&self, task: &str, body: Vec<u8>) -> Result<Evaluation, String> {
        let task: Task = serde_json::from_slice(task.as_bytes()).map_err(|error| error.to_string())?;
        Ok(Evaluation { evaluation: task.start(&self.0, body), awaited: Awaited::Nothing, body: Vec::new() })
    }
}

/// One evaluation. Needs and answers are JSON, and their bytes travel beside them.
#[wasm_bindgen]
pub struct Evaluation {
    evaluation: embedded::Evaluation,
    awaited: Awaited,
    body: Vec<u8>,
}

#[wasm_bindgen]
impl Evaluation {
    /// That of its first record.
    #[wasm_bindgen(getter)]
    pub fn id(&self) -> String {
        self.evaluation.id().into()
    }

    /// Takes the answer to the last need, and gives the next need or the end.
    pub fn step(&mut self, answer: Option<String>, body: Vec<u8>) -> String {
        let answer = answer.map(|answer| self.awaited.answer(&answer, body));
        let next;
        (next, self.body, self.awaited) = steps::describe(self.evaluation.step(answer));
        next.to_string()
    }

    /// The bytes that go with the last step.
    #[wasm_bindgen(js_name = takeBody)]
    pub fn take_body(&mut self) -> Vec<u8> {
        std::mem::take(&mut self.body)
    }
}

/// An error that chat APIs' clients read, as JSON.
#[wasm_bindgen(js_name = errorBody)]
pub fn error_json(status: u16, code: &str, message: &str) -> String {
    error_body(status, code, message).to_string()
}

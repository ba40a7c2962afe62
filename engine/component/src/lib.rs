//! The engine as a WebAssembly component: `wit/engine.wit`, bound to [`Evaluations`].

#![cfg(target_arch = "wasm32")]

mod fetch;
mod imports;
mod plugin_values;
mod relay;
mod values;

use std::cell::RefCell;
use std::rc::Rc;

use bindings::exports::safety_stack::engine::evaluator::{Backend, Guest, Job, Reply, Setup, Step};
use safety_stack_engine::{Engine, Evaluations};

#[expect(unsafe_code, reason = "the canonical ABI passes raw pointers")]
mod bindings {
    wit_bindgen::generate!({
        with: { "safety-stack:plugin/types@0.1.0": safety_stack_plugin::component::bindings::safety_stack::plugin::types },
        path: "../../wit",
        world: "engine" });

    use super::Component;
    export!(Component);
}

thread_local! {
    static EVALUATIONS: RefCell<Option<Evaluations>> = const { RefCell::new(None) };
}

struct Component;

impl Guest for Component {
    fn configure(setup: Setup) -> Result<Vec<Backend>, String> {
        let engine = Engine::new(setup.try_into()?).map_err(|error| error.to_string())?;
        let backends = engine.backends().cloned().map(Backend::from).collect();
        EVALUATIONS.set(Some(Evaluations::new(engine, Rc::new(imports::Imports))));
        Ok(backends)
    }

    fn begin(evaluation: u64, job: Job) -> Step {
        step(|evaluations| evaluations.begin(evaluation, job.into()))
    }

    fn resume(evaluation: u64, ticket: u32, reply: Reply) -> Step {
        step(|evaluations| evaluations.resume(evaluation, ticket, reply.into()))
    }

    fn cancel(evaluation: u64) {
        EVALUATIONS.with_borrow_mut(|evaluations| evaluations.as_mut().map(|all| all.cancel(evaluation)));
    }
}

fn step(advance: impl FnOnce(&mut Evaluations) -> safety_stack_engine::Step) -> Step {
    EVALUATIONS.with_borrow_mut(|evaluations| match evaluations {
        Some(evaluations) => advance(evaluations).into(),
        None => Step::Rejected("the engine is not configured".into()),
    })
}

//! The engine with the shipped plugins, and the reader of constitution files.

#![cfg(target_arch = "wasm32")]

use safety_stack_embedded::SHIPPED_PLUGINS;
use safety_stack_embedded::engine::Document;
use safety_stack_javascript::Runtime;
use wasm_bindgen::prelude::wasm_bindgen;

/// See [`Runtime::start`].
#[wasm_bindgen]
pub fn start(setup: &str, source: &[u8], seed: &[u8]) -> Result<Option<Runtime>, String> {
    Runtime::start(setup.as_bytes(), source, seed, SHIPPED_PLUGINS, Some(Document::compile))
}

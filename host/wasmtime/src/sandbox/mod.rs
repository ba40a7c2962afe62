//! The engine's component under wasmtime.

mod bindings;
mod compiled;
mod fetch;
mod imports;
mod instance;
mod plugin_values;
mod pool;
mod relay;

pub(crate) use compiled::linked_engine;
pub(crate) use instance::{Fault, Step};
pub use pool::InstanceLoad;
pub(crate) use pool::{Pool, Seat};

/// The engine, as the WebAssembly component that makes every decision.
pub static ENGINE_COMPONENT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/engine.wasm"));

/// The SHA-256 of [`ENGINE_COMPONENT`], in hex. Audit records carry it.
pub const ENGINE_DIGEST: &str = env!("ENGINE_DIGEST");

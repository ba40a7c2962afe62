//! The engine, compiled and linked once a process.

use std::sync::LazyLock;

use wasmtime::component::Linker;
use wasmtime::{Config, Engine};

use super::bindings::LinkedWorld;
use super::instance::StoreData;
use super::{ENGINE_COMPONENT, ENGINE_DIGEST, imports};
use crate::code_cache;
use crate::epoch::start_clock;

/// The resolution of deadlines.
pub const TICK_MS: u32 = 10;

pub fn linked_engine() -> Result<&'static LinkedWorld<StoreData>, String> {
    static LINKED: LazyLock<Result<LinkedWorld<StoreData>, String>> =
        LazyLock::new(|| link().map_err(|error| format!("{error:#}")));
    LINKED.as_ref().map_err(Clone::clone)
}

fn link() -> wasmtime::Result<LinkedWorld<StoreData>> {
    let mut config = Config::new();
    config.epoch_interruption(true);
    // Traps are reported by cause alone, so the tables for backtraces would only slow the start.
    config.wasm_backtrace_max_frames(None).generate_address_map(false);
    // Instances are few and long-lived, and a copy-on-write image needs a file to be written first.
    config.memory_init_cow(false);
    let wasmtime = Engine::new(&config)?;

    let cache = code_cache::default_folder("compiled");
    let component = code_cache::load_or_compile(&wasmtime, cache.as_deref(), || Ok(ENGINE_COMPONENT), ENGINE_DIGEST)?;
    let mut linker = Linker::new(&wasmtime);
    imports::link(&mut linker, |data: &mut StoreData| &mut data.recorder)?;
    let linked = LinkedWorld::new(linker.instantiate_pre(&component)?)?;

    start_clock(wasmtime, TICK_MS)?;
    Ok(linked)
}

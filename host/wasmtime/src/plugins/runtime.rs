//! The wasmtime that all plugins share. It is made when the first is loaded.

use std::sync::LazyLock;

use tokio::sync::Semaphore;
use wasmtime::{Config, Enabled, Engine, PoolingAllocationConfig};

use crate::epoch::start_clock;

/// The resolution of time limits.
pub const TICK_MS: u32 = 5;
/// The most instances alive at once.
pub const SLOTS: u32 = 64;
pub static FREE_SLOTS: Semaphore = Semaphore::const_new(SLOTS as usize);

// For each instance. A component is several core modules: dozens, if it carries an interpreter.
pub const MEMORIES: u32 = 2;
pub const TABLES: u32 = 8;
pub const TABLE_ELEMENTS: usize = 100_000;
pub const CORE_INSTANCES: u32 = 128;

pub fn wasmtime() -> Result<&'static Engine, String> {
    static WASMTIME: LazyLock<Result<Engine, String>> = LazyLock::new(|| start().map_err(|error| format!("{error:#}")));
    WASMTIME.as_ref().map_err(Clone::clone)
}

fn start() -> wasmtime::Result<Engine> {
    let mut config = Config::new();
    config.epoch_interruption(true).wasm_backtrace_max_frames(None).generate_address_map(false);
    // The same input must give the same output, on every machine.
    config.cranelift_nan_canonicalization(true).wasm_relaxed_simd(false).wasm_memory64(false);
    // Where the address space is too small for a pool, instances only start more slowly.
    let wasmtime = Engine::new(config.clone().allocation_strategy(pool())).or_else(|_| Engine::new(&config))?;
    start_clock(wasmtime.clone(), TICK_MS)?;
    Ok(wasmtime)
}

fn pool() -> PoolingAllocationConfig {
    // Loading takes no slot, so there are some to spare.
    let instances = SLOTS + 16;
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(instances).max_component_instance_size(16 << 20);
    pool.total_core_instances(instances * CORE_INSTANCES).max_core_instances_per_component(CORE_INSTANCES);
    pool.total_memories(instances * MEMORIES).max_memories_per_component(MEMORIES).max_memories_per_module(MEMORIES);
    pool.total_tables(instances * TABLES).max_tables_per_component(TABLES).max_tables_per_module(TABLES);
    pool.table_elements(TABLE_ELEMENTS).table_keep_resident(64 << 10).max_core_instance_size(4 << 20);
    if PoolingAllocationConfig::is_pagemap_scan_available() {
        // Only the pages that were written are reset, and the next instance takes no page faults.
        pool.pagemap_scan(Enabled::Yes).linear_memory_keep_resident(2 << 20);
    }
    pool
}

//! One fresh instance of a plugin, inside its limits.

use safety_stack_engine::plugin::Journal;
use safety_stack_engine::settings::PluginLimits;
use wasmtime::{ResourceLimiter, Store, Trap};

use super::bindings::{LinkedWorld, inspector};
use super::inert::Inert;
use super::runtime::{CORE_INSTANCES, MEMORIES, TABLE_ELEMENTS, TABLES, TICK_MS};

/// Why an instance gave no result. The words reach decisions, and hold nothing that the plugin wrote.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("it needed more than {0} MiB of memory (`limits.memory_mib`)")]
    Memory(u32),
    #[error("it computed for more than {0} ms (`limits.time_ms`)")]
    Time(u32),
    #[error("it gave more than {0} KiB (`limits.output_kib`)")]
    Output(u32),
    #[error("it crashed ({0})")]
    Crash(String),
}

pub struct StoreData {
    pub journal: Journal,
    pub inert: Inert,
    limiter: Limiter,
}

/// Starts an instance, calls one export and drops the instance. The journal is given back.
pub fn call<T>(
    linked: &LinkedWorld<StoreData>,
    limits: PluginLimits,
    journal: Journal,
    export: impl FnOnce(&inspector::Guest, &mut Store<StoreData>) -> wasmtime::Result<T>,
) -> (Result<T, Fault>, Journal) {
    let limiter = Limiter { room: u64::from(limits.memory_mib.get()) << 20, exceeded: false };
    let mut store = Store::new(linked.engine(), StoreData { journal, inert: Inert::default(), limiter });
    store.limiter(|data| &mut data.limiter);
    store.set_hostcall_fuel(limits.output_bytes());
    // One more, because the current tick may be nearly over.
    store.set_epoch_deadline(u64::from(limits.time_ms.get().div_ceil(TICK_MS)) + 1);

    let world = linked.instantiate(&mut store);
    let result = world.and_then(|world| export(world.safety_stack_plugin_inspector(), &mut store));
    let StoreData { journal, limiter, .. } = store.into_data();
    let diagnose = |error: wasmtime::Error| match (error.downcast_ref(), error.root_cause().to_string()) {
        _ if limiter.exceeded => Fault::Memory(limits.memory_mib.get()),
        (Some(Trap::Interrupt), _) => Fault::Time(limits.time_ms.get()),
        // wasmtime does not export this error's type.
        (_, cause) if cause.contains("fuel allocated for hostcalls") => Fault::Output(limits.output_kib.get()),
        (_, cause) => Fault::Crash(cause),
    };
    (result.map_err(diagnose), journal)
}

/// Counts all of an instance's memories together, and traps past the limit, so that the plugin cannot carry on.
struct Limiter {
    room: u64,
    exceeded: bool,
}

impl ResourceLimiter for Limiter {
    fn memory_growing(&mut self, current: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        let Some(room) = self.room.checked_sub(desired.saturating_sub(current) as u64) else {
            self.exceeded = true;
            wasmtime::bail!("the memory limit was reached");
        };
        self.room = room;
        Ok(true)
    }

    fn table_growing(&mut self, _: usize, desired: usize, _: Option<usize>) -> wasmtime::Result<bool> {
        wasmtime::ensure!(desired <= TABLE_ELEMENTS, "a table passed {TABLE_ELEMENTS} elements");
        Ok(true)
    }

    fn instances(&self) -> usize {
        CORE_INSTANCES as usize
    }

    fn tables(&self) -> usize {
        TABLES as usize
    }

    fn memories(&self) -> usize {
        MEMORIES as usize
    }
}

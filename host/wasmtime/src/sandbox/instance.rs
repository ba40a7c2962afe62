//! One running copy of the engine, inside its memory limit and deadline.

use std::mem;

use safety_stack_engine::settings::RuntimeSettings;
use safety_stack_engine::{Backend, Call, Decided, Rejected, SetupError};
use wasmtime::{ResourceLimiter, Store, Trap};

use super::bindings::{World, evaluator};
use super::compiled::{TICK_MS, linked_engine};
use super::imports::{Recorder, Ticket};
use crate::BuildError;

/// The least time given to work that no request controls: setting up, and recording a trap.
const HOUSEKEEPING_MS: u32 = 10_000;

/// Why an evaluation could not go on. The words reach its decision.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("it needed more than {0} MiB of memory (`runtime.memory_mib`)")]
    Memory(u32),
    #[error("it computed for more than {0} ms (`runtime.deadline_ms`)")]
    Deadline(u32),
    #[error("it crashed ({0})")]
    Crash(String),
    #[error("it waited with no work under way")]
    Stalled,
    #[error("no instance could be started ({0})")]
    NoInstance(String),
}

pub enum Step {
    Pending,
    Finished(Result<Decided, Rejected>),
}

/// What one step of an evaluation came to.
pub struct Progress {
    pub step: Step,
    pub calls: Vec<(Ticket, Call)>,
    pub next_ticket: Ticket,
}

pub struct StoreData {
    pub recorder: Recorder,
    limiter: MemoryLimiter,
}

/// After a [`Fault`] an instance is dead and must be dropped.
pub struct Instance {
    store: Store<StoreData>,
    world: World,
    deadline_ms: u32,
}

impl Instance {
    pub fn start(setup: &evaluator::Setup, limits: &RuntimeSettings) -> Result<(Self, Vec<Backend>), BuildError> {
        let linked = linked_engine().map_err(BuildError::Sandbox)?;
        let limiter = MemoryLimiter { limit_mib: limits.memory_mib, exceeded: false };
        let mut store = Store::new(linked.engine(), StoreData { recorder: Recorder::default(), limiter });
        store.limiter(|data| &mut data.limiter);
        // The memory limit already bounds what the engine can hand over.
        store.set_hostcall_fuel(usize::MAX);
        let deadline_ms = limits.deadline_ms.max(HOUSEKEEPING_MS);
        set_deadline(&mut store, deadline_ms);

        let started = linked.instantiate(&mut store).and_then(|world| {
            let backends = world.safety_stack_engine_evaluator().call_configure(&mut store, setup)?;
            Ok((world, backends))
        });
        let (world, backends) = started.map_err(|error| match diagnose(&store, &error, deadline_ms) {
            Fault::Crash(cause) => BuildError::Sandbox(cause),
            limit => SetupError(format!("the engine cannot start with these settings: {limit}")).into(),
        })?;
        let backends = backends.map_err(SetupError)?.into_iter().map(Into::into).collect();
        Ok((Self { store, world, deadline_ms: limits.deadline_ms }, backends))
    }

    pub fn begin(&mut self, number: u64, job: &evaluator::Job) -> Result<Progress, Fault> {
        let deadline_ms = self.deadline_for(job);
        self.step(deadline_ms, 0, |engine, store| engine.call_begin(store, number, job))
    }

    pub fn resume(
        &mut self,
        number: u64,
        job: &evaluator::Job,
        (ticket, reply): &(Ticket, evaluator::Reply),
        next_ticket: Ticket,
    ) -> Result<Progress, Fault> {
        let deadline_ms = self.deadline_for(job);
        self.step(deadline_ms, next_ticket, |engine, store| engine.call_resume(store, number, *ticket, reply))
    }

    pub fn cancel(&mut self, number: u64) -> Result<(), Fault> {
        self.call(HOUSEKEEPING_MS, |engine, store| engine.call_cancel(store, number))
    }

    fn deadline_for(&self, job: &evaluator::Job) -> u32 {
        match job.input {
            evaluator::Input::Trapped(_) => self.deadline_ms.max(HOUSEKEEPING_MS),
            _ => self.deadline_ms,
        }
    }

    fn step(
        &mut self,
        deadline_ms: u32,
        next_ticket: Ticket,
        export: impl FnOnce(&evaluator::Guest, &mut Store<StoreData>) -> wasmtime::Result<evaluator::Step>,
    ) -> Result<Progress, Fault> {
        self.store.data_mut().recorder = Recorder { next_ticket, calls: Vec::new() };
        let step = match self.call(deadline_ms, export)? {
            evaluator::Step::Pending => Step::Pending,
            evaluator::Step::Decided(decision) => Step::Finished(Ok(decision.into())),
            evaluator::Step::Rejected(cause) => Step::Finished(Err(Rejected(cause))),
        };
        let Recorder { next_ticket, calls } = mem::take(&mut self.store.data_mut().recorder);
        Ok(Progress { step, calls, next_ticket })
    }

    fn call<T>(
        &mut self,
        deadline_ms: u32,
        export: impl FnOnce(&evaluator::Guest, &mut Store<StoreData>) -> wasmtime::Result<T>,
    ) -> Result<T, Fault> {
        set_deadline(&mut self.store, deadline_ms);
        export(self.world.safety_stack_engine_evaluator(), &mut self.store)
            .map_err(|error| diagnose(&self.store, &error, deadline_ms))
    }
}

fn set_deadline(store: &mut Store<StoreData>, milliseconds: u32) {
    // One more, because the current tick may be nearly over.
    store.set_epoch_deadline(u64::from(milliseconds.div_ceil(TICK_MS)) + 1);
}

fn diagnose(store: &Store<StoreData>, error: &wasmtime::Error, deadline_ms: u32) -> Fault {
    let limiter = &store.data().limiter;
    match error.downcast_ref() {
        _ if limiter.exceeded => Fault::Memory(limiter.limit_mib),
        Some(Trap::Interrupt) => Fault::Deadline(deadline_ms),
        _ => Fault::Crash(error.root_cause().to_string()),
    }
}

/// Remembers a refusal, which the engine's allocator would turn into a trap like any other.
struct MemoryLimiter {
    limit_mib: u32,
    exceeded: bool,
}

impl ResourceLimiter for MemoryLimiter {
    fn memory_growing(&mut self, _: usize, desired: usize, maximum: Option<usize>) -> wasmtime::Result<bool> {
        if desired as u64 > u64::from(self.limit_mib) << 20 || maximum.is_some_and(|maximum| desired > maximum) {
            self.exceeded = true;
            wasmtime::bail!("the memory limit was reached");
        }
        Ok(true)
    }

    fn table_growing(&mut self, _: usize, desired: usize, maximum: Option<usize>) -> wasmtime::Result<bool> {
        Ok(maximum.is_none_or(|maximum| desired <= maximum))
    }
}

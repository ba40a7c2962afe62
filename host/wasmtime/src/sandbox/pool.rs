//! The warm instances, and each evaluation's place on one of them.
//!
//! A trap loses every evaluation on its instance. Each keeps its job and a journal of its replies,
//! and at its next step replays them on the replacement, skipping the calls that it has already made.

use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{mem, thread};

use safety_stack_engine::settings::RuntimeSettings;
use safety_stack_engine::{Backend, Input, Job, Reply, Setup, SetupError};
use tokio::runtime::{Handle, RuntimeFlavor};

use super::bindings::evaluator;
use super::bindings::relay_types::RelayReply;
use super::imports::Ticket;
use super::instance::{Fault, Instance, Progress, Step};
use crate::BuildError;

/// A step over more input than this takes long enough to hold up the runtime's other tasks.
const LONG_INPUT_BYTES: usize = 128 << 10;
/// A thread stays with its instance, whose tables are in its core's cache, until that has this many more evaluations.
const AFFINITY: usize = 16;

/// How busy one of the engine's instances is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InstanceLoad {
    /// The evaluations under way on it.
    pub evaluations: usize,
    /// How often it has trapped and been replaced.
    pub traps: u64,
}

pub struct Pool {
    first: Slot,
    others: Vec<Slot>,
    setup: evaluator::Setup,
    limits: RuntimeSettings,
    next_number: AtomicU64,
}

#[derive(Default)]
struct Slot {
    /// Empty until first used, and after a trap.
    running: Mutex<Option<Running>>,
    /// Cancelled evaluations that the instance has yet to hear of.
    cancelled: Mutex<Vec<u64>>,
    in_long_step: AtomicBool,
    evaluations: AtomicUsize,
    /// The thread that last placed a job here.
    thread: AtomicU64,
    traps: AtomicU64,
}

struct Running {
    instance: Instance,
    pending: HashSet<u64>,
}

type Turn<'a> = MutexGuard<'a, Option<Running>>;

impl Pool {
    /// Starts one instance, which checks the setup. The others start when there is work for them.
    pub fn start(setup: &Setup) -> Result<(Self, Vec<Backend>), BuildError> {
        let limits = setup.settings.runtime.clone();
        let setup = evaluator::Setup::try_from(setup).map_err(|error| SetupError(error.to_string()))?;
        let (instance, backends) = Instance::start(&setup, &limits)?;
        let first =
            Slot { running: Mutex::new(Some(Running { instance, pending: HashSet::new() })), ..Slot::default() };
        let size = limits.instances.map(NonZeroUsize::from).or_else(|| thread::available_parallelism().ok());
        let others = (1..size.map_or(1, NonZeroUsize::get)).map(|_| Slot::default()).collect();
        Ok((Self { first, others, setup, limits, next_number: AtomicU64::new(0) }, backends))
    }

    /// Places a job on the instance that this thread used last, or on one that is far less busy.
    pub fn seat(&self, job: Job) -> Seat<'_> {
        let thread = thread_number();
        let cost = |slot: &&Slot| {
            let moving = if slot.thread.load(Relaxed) == thread { 0 } else { AFFINITY };
            (slot.in_long_step.load(Relaxed), slot.evaluations.load(Relaxed) + moving)
        };
        let slot = self.slots().min_by_key(cost).unwrap_or(&self.first);
        slot.thread.store(thread, Relaxed);
        slot.evaluations.fetch_add(1, Relaxed);
        let number = self.next_number.fetch_add(1, Relaxed);
        let bytes = match &job.input {
            Input::Request(bytes) | Input::Text(bytes) | Input::TextStream(bytes) => bytes.len(),
            Input::Exchange(client) => client.body.as_ref().map_or(0, Vec::len),
            Input::Fetch(_) | Input::TooLarge | Input::Trapped(_) => 0,
        };
        Seat { pool: self, slot, number, job: job.into(), bytes, journal: Vec::new(), next_ticket: 0, finished: false }
    }

    pub fn loads(&self) -> Vec<InstanceLoad> {
        let load =
            |slot: &Slot| InstanceLoad { evaluations: slot.evaluations.load(Relaxed), traps: slot.traps.load(Relaxed) };
        self.slots().map(load).collect()
    }

    fn slots(&self) -> impl Iterator<Item = &Slot> {
        std::iter::once(&self.first).chain(&self.others)
    }

    fn start_instance(&self) -> Result<Running, Fault> {
        let (instance, _) =
            Instance::start(&self.setup, &self.limits).map_err(|error| Fault::NoInstance(error.to_string()))?;
        Ok(Running { instance, pending: HashSet::new() })
    }
}

impl Slot {
    fn forget_cancelled(&self, turn: &mut Turn<'_>) {
        for number in mem::take(&mut *lock(&self.cancelled)) {
            if let Some(running) = turn.as_mut()
                && running.pending.remove(&number)
                && running.instance.cancel(number).is_err()
            {
                self.discard(turn);
            }
        }
    }

    fn discard(&self, turn: &mut Turn<'_>) {
        **turn = None;
        self.traps.fetch_add(1, Relaxed);
    }
}

/// One evaluation's place on an instance. Dropping it cancels the evaluation.
pub struct Seat<'a> {
    pool: &'a Pool,
    slot: &'a Slot,
    number: u64,
    job: evaluator::Job,
    /// The size of its input, and of the upstream's answer so far.
    bytes: usize,
    journal: Vec<(Ticket, evaluator::Reply)>,
    /// Calls with lower tickets have been handed out, and never are again.
    next_ticket: Ticket,
    finished: bool,
}

impl Seat<'_> {
    pub fn begin(&mut self) -> Result<Progress, Fault> {
        self.advance()
    }

    pub fn resume(&mut self, ticket: Ticket, reply: Reply) -> Result<Progress, Fault> {
        if let Reply::Relay(safety_stack_engine::RelayReply::Data(bytes)) = &reply {
            self.bytes += bytes.len();
        }
        self.journal.push((ticket, reply.into()));
        self.advance()
    }

    fn advance(&mut self) -> Result<Progress, Fault> {
        // A stream's many small steps do not go over all of it again.
        let is_small =
            matches!(self.journal.last(), Some((_, evaluator::Reply::Relay(RelayReply::Data(_) | RelayReply::Sent))));
        let long = self.bytes > LONG_INPUT_BYTES && !is_small;
        let take_turn = || {
            let mut turn = lock(&self.slot.running);
            self.slot.in_long_step.store(long, Relaxed);
            self.slot.forget_cancelled(&mut turn);
            let progress = self.step_or_replace(&mut turn);
            self.slot.in_long_step.store(false, Relaxed);
            progress
        };
        let slow = long || self.slot.in_long_step.load(Relaxed);
        let mut progress = if slow { without_stalling_the_runtime(take_turn) } else { take_turn() }?;
        progress.calls.retain(|(ticket, _)| *ticket >= self.next_ticket);
        self.next_ticket = progress.next_ticket;
        self.finished = matches!(progress.step, Step::Finished(_));
        Ok(progress)
    }

    fn step_or_replace(&self, turn: &mut Turn<'_>) -> Result<Progress, Fault> {
        loop {
            let running = match &mut **turn {
                Some(running) => running,
                empty => empty.insert(self.pool.start_instance()?),
            };
            let fault = match self.step(running) {
                Ok(progress) => return Ok(progress),
                Err(fault) => fault,
            };
            // The others may have used up the memory. The turn is kept, so the second try is made alone.
            let crowded = running.pending.iter().any(|number| *number != self.number);
            self.slot.discard(turn);
            if !(crowded && matches!(fault, Fault::Memory(_))) {
                return Err(fault);
            }
        }
    }

    fn step(&self, Running { instance, pending }: &mut Running) -> Result<Progress, Fault> {
        let progress = match self.journal.last() {
            Some(reply) if pending.contains(&self.number) => {
                instance.resume(self.number, &self.job, reply, self.next_ticket)?
            }
            _ => self.replay(instance)?,
        };
        match progress.step {
            Step::Pending => pending.insert(self.number),
            Step::Finished(_) => pending.remove(&self.number),
        };
        Ok(progress)
    }

    /// Runs the evaluation from its start on an instance that does not know it.
    fn replay(&self, instance: &mut Instance) -> Result<Progress, Fault> {
        let mut progress = instance.begin(self.number, &self.job)?;
        for reply in &self.journal {
            if matches!(progress.step, Step::Finished(_)) {
                return Err(Fault::Crash("its replay ended early".into()));
            }
            progress = instance.resume(self.number, &self.job, reply, progress.next_ticket)?;
        }
        Ok(progress)
    }
}

impl Drop for Seat<'_> {
    fn drop(&mut self) {
        self.slot.evaluations.fetch_sub(1, Relaxed);
        if !self.finished {
            lock(&self.slot.cancelled).push(self.number);
            // If the instance is busy, its next step sees to it.
            if let Ok(mut turn) = self.slot.running.try_lock() {
                self.slot.forget_cancelled(&mut turn);
            }
        }
    }
}

/// Never zero.
fn thread_number() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    thread_local!(static NUMBER: u64 = NEXT.fetch_add(1, Relaxed));
    NUMBER.with(|number| *number)
}

fn without_stalling_the_runtime<T>(work: impl FnOnce() -> T) -> T {
    match Handle::try_current().map(|runtime| runtime.runtime_flavor()) {
        Ok(RuntimeFlavor::MultiThread) => tokio::task::block_in_place(work),
        _ => work(),
    }
}

/// An instance left broken by a panic traps at its next use, and is replaced like any other.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

//! The lines that have been read but not yet answered. It bounds them, and prints their decisions in order.

use std::collections::VecDeque;
use std::io::{self, BufWriter, Read, Stdout, Write};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use anyhow::Context;
use safety_stack_host::{Decided, Rejected};

use crate::output::{report, write_line, written};

/// A larger request is admitted alone.
const MAX_BYTES_IN_FLIGHT: usize = 32 << 20;

/// A line's position among those admitted.
pub struct Place(u64);

pub struct Window {
    state: Mutex<State>,
    room: Condvar,
    done: Condvar,
    max_lines: usize,
}

struct State {
    output: BufWriter<Stdout>,
    entries: VecDeque<Entry>,
    printed: u64,
    bytes: usize,
    /// While no line can be taken in, output must not wait in the buffer.
    intake_is_idle: bool,
    input_ended: bool,
    stopped: bool,
    error: Option<anyhow::Error>,
}

struct Entry {
    line_number: u64,
    bytes: usize,
    outcome: Option<Result<Decided, Rejected>>,
}

impl Window {
    pub fn new(max_lines: usize) -> Self {
        let state = State {
            output: BufWriter::with_capacity(64 << 10, io::stdout()),
            entries: VecDeque::new(),
            printed: 0,
            bytes: 0,
            intake_is_idle: false,
            input_ended: false,
            stopped: false,
            error: None,
        };
        Self { state: Mutex::new(state), room: Condvar::new(), done: Condvar::new(), max_lines }
    }

    pub fn watch(self: &Arc<Self>, input: Box<dyn Read + Send>) -> Watched {
        Watched { input, window: self.clone() }
    }

    /// Waits for room. There is none once the run has stopped.
    pub fn admit(&self, line_number: u64, bytes: usize) -> Option<Place> {
        let is_full = |state: &mut State| {
            let over = state.entries.len() >= self.max_lines || state.bytes + bytes > MAX_BYTES_IN_FLIGHT;
            over && !state.entries.is_empty() && !state.stopped
        };
        let mut state = self.lock();
        if is_full(&mut state) {
            state.intake_is_idle = true;
            self.settle(&mut state);
            state = self.room.wait_while(state, is_full).unwrap_or_else(PoisonError::into_inner);
            state.intake_is_idle = false;
        }
        if state.stopped {
            return None;
        }
        let place = Place(state.printed + state.entries.len() as u64);
        state.bytes += bytes;
        state.entries.push_back(Entry { line_number, bytes, outcome: None });
        Some(place)
    }

    pub fn complete(&self, Place(position): Place, outcome: Result<Decided, Rejected>) {
        let mut state = self.lock();
        let index = (position - state.printed) as usize;
        if let Some(entry) = state.entries.get_mut(index) {
            entry.outcome = Some(outcome);
        }
        if index == 0 {
            state.print_ready();
            self.settle(&mut state);
        }
    }

    /// The lines already admitted are still answered, even after an error.
    pub fn end_input(&self, outcome: anyhow::Result<()>) {
        let mut state = self.lock();
        state.input_ended = true;
        state.error = state.error.take().or(outcome.err());
        self.settle(&mut state);
    }

    /// Waits for the run to end. Tells whether the input was read to its end, and how the run went.
    pub fn wait(&self) -> (bool, anyhow::Result<()>) {
        let waited = self.done.wait_while(self.lock(), |state| !state.is_done());
        let mut state = waited.unwrap_or_else(PoisonError::into_inner);
        (state.input_ended, state.error.take().map_or(Ok(()), Err))
    }

    fn set_intake_idle(&self, idle: bool) {
        let mut state = self.lock();
        state.intake_is_idle = idle;
        self.settle(&mut state);
    }

    /// Flushes if no more output is about to follow, and wakes whoever can go on.
    fn settle(&self, state: &mut State) {
        if state.intake_is_idle || state.input_ended || state.stopped {
            if let Err(error) = state.output.flush() {
                state.stop(written(Err(error)));
            }
            self.room.notify_all();
        }
        if state.is_done() {
            self.done.notify_all();
        }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn print_ready(&mut self) {
        while !self.stopped
            && let Some(Entry { line_number, bytes, outcome: Some(outcome) }) =
                self.entries.pop_front_if(|entry| entry.outcome.is_some())
        {
            self.printed += 1;
            self.bytes -= bytes;
            match outcome.with_context(|| format!("line {line_number}")) {
                Ok(decided) => {
                    for failure in &decided.failures {
                        report("warning", &format!("line {line_number}: {failure}"));
                    }
                    if let Err(error) = write_line(&mut self.output, &decided.json) {
                        self.stop(written(Err(error)));
                    }
                }
                Err(rejected) => self.stop(Err(rejected)),
            }
        }
    }

    fn stop(&mut self, outcome: anyhow::Result<()>) {
        self.stopped = true;
        self.error = self.error.take().or(outcome.err());
    }

    fn is_done(&self) -> bool {
        self.stopped || (self.input_ended && self.entries.is_empty())
    }
}

/// Input that tells the window whenever it may be waiting for more.
pub struct Watched {
    input: Box<dyn Read + Send>,
    window: Arc<Window>,
}

impl Read for Watched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.window.set_intake_idle(true);
        let length = self.input.read(buffer);
        self.window.set_intake_idle(false);
        length
    }
}

//! The lines that have been read but not yet answered. It bounds them, and hands their answers on in order.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

/// A larger request is admitted alone.
const MAX_BYTES_IN_FLIGHT: usize = 32 << 20;

/// Whether the run goes on and, if not, how it went.
pub type Flow = ControlFlow<anyhow::Result<()>>;

/// Takes each line's answer, in the order of the lines.
pub trait Sink: Send + 'static {
    type Answer: Send;

    fn take(&mut self, line_number: u64, answer: Self::Answer) -> Flow;

    /// Called whenever no further answer is about to follow.
    fn flush(&mut self) -> Flow {
        Flow::Continue(())
    }
}

/// A line's position among those admitted.
pub struct Place(u64);

pub struct Window<S: Sink> {
    state: Mutex<State<S>>,
    room: Condvar,
    done: Condvar,
    max_lines: usize,
}

struct State<S: Sink> {
    sink: S,
    entries: VecDeque<Entry<S::Answer>>,
    answered: u64,
    bytes: usize,
    /// While no line can be taken in, output must not wait in the buffer.
    intake_is_idle: bool,
    input_ended: bool,
    stopped: bool,
    error: Option<anyhow::Error>,
}

struct Entry<A> {
    line_number: u64,
    bytes: usize,
    answer: Option<A>,
}

impl<S: Sink> Window<S> {
    pub fn new(sink: S, max_lines: usize) -> Self {
        let state = State {
            sink,
            entries: VecDeque::new(),
            answered: 0,
            bytes: 0,
            intake_is_idle: false,
            input_ended: false,
            stopped: false,
            error: None,
        };
        Self { state: Mutex::new(state), room: Condvar::new(), done: Condvar::new(), max_lines }
    }

    pub fn watch(self: &Arc<Self>, input: Box<dyn Read + Send>) -> Watched<S> {
        Watched { input, window: self.clone() }
    }

    /// Waits for room. There is none once the run has stopped.
    pub fn admit(&self, line_number: u64, bytes: usize) -> Option<Place> {
        let is_full = |state: &mut State<S>| {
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
        let place = Place(state.answered + state.entries.len() as u64);
        state.bytes += bytes;
        state.entries.push_back(Entry { line_number, bytes, answer: None });
        Some(place)
    }

    pub fn complete(&self, Place(position): Place, answer: S::Answer) {
        let mut state = self.lock();
        let index = (position - state.answered) as usize;
        if let Some(entry) = state.entries.get_mut(index) {
            entry.answer = Some(answer);
        }
        if index == 0 {
            state.hand_on_ready();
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
    fn settle(&self, state: &mut State<S>) {
        if state.intake_is_idle || state.input_ended || state.stopped {
            if let Flow::Break(outcome) = state.sink.flush() {
                state.stop(outcome);
            }
            self.room.notify_all();
        }
        if state.is_done() {
            self.done.notify_all();
        }
    }

    fn lock(&self) -> MutexGuard<'_, State<S>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<S: Sink> State<S> {
    fn hand_on_ready(&mut self) {
        while !self.stopped
            && let Some(Entry { line_number, bytes, answer: Some(answer) }) =
                self.entries.pop_front_if(|entry| entry.answer.is_some())
        {
            self.answered += 1;
            self.bytes -= bytes;
            if let Flow::Break(outcome) = self.sink.take(line_number, answer) {
                self.stop(outcome);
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
pub struct Watched<S: Sink> {
    input: Box<dyn Read + Send>,
    window: Arc<Window<S>>,
}

impl<S: Sink> Read for Watched<S> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.window.set_intake_idle(true);
        let length = self.input.read(buffer);
        self.window.set_intake_idle(false);
        length
    }
}

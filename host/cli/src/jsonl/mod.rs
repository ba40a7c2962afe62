//! A request a line in, an answer a line out, in order and in constant memory.
//!
//! A thread for each instance of the engine takes the next line and begins its evaluation. One that
//! has to wait, for a model or for the log, carries on as a task. The window restores the order.

mod lines;
mod printer;
mod window;

use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::task::{self, Poll, Waker};
use std::thread;

use anyhow::Context;
use memchr::memmem::Finder;
use safety_stack_engine::Mode;
use safety_stack_host::{Input, Stack};
use tokio::runtime::{Handle, Runtime};

use crate::input;
use lines::Lines;
pub use printer::print_decisions;
pub use window::{Flow, Sink};
use window::{Watched, Window};

/// Enough for a commit of the log to carry many records.
const MAX_IN_FLIGHT: usize = 1024;

/// Answers each line of a file with `answer`, which consults each of `stacks` in turn.
pub fn answer_lines<S: Sink, F: Future<Output = S::Answer> + Send + 'static>(
    path: &Path,
    stacks: &[Stack],
    mode: Mode,
    answer: impl Fn(Input) -> F + Send + Sync + 'static,
    sink: S,
) -> anyhow::Result<()> {
    let (input, unreadable) = (input::open_text(path)?, input::unreadable(path));
    let window = Arc::new(Window::new(sink, most_in_flight(stacks, mode)));
    let request_bytes = stacks.iter().map(Stack::request_bytes).max().unwrap_or_default();
    let lines = Mutex::new(Lines::new(window.watch(input), request_bytes));
    let feed = Arc::new(Feed { lines, window, answer, unreadable, has_several_stacks: stacks.len() > 1 });
    let runtime = Runtime::new()?;

    let mut feeders = Vec::new();
    for _ in 0..stacks.iter().map(|stack| stack.instances().len()).min().unwrap_or(1) {
        let (feed, runtime) = (feed.clone(), runtime.handle().clone());
        feeders.push(thread::Builder::new().spawn(move || feed.run(&runtime))?);
    }
    let (input_ended, outcome) = feed.window.wait();
    // After an early stop a feeder may be waiting for input that never comes.
    if input_ended {
        feeders.into_iter().for_each(|feeder| drop(feeder.join()));
    }
    runtime.shutdown_background();
    outcome
}

/// Time spent queueing for a model counts against a call's timeout, so no more start than it takes at once.
fn most_in_flight(stacks: &[Stack], mode: Mode) -> usize {
    let backends = stacks.iter().flat_map(Stack::backends).filter(|_| mode == Mode::Check);
    backends.map(|backend| backend.max_calls as usize).fold(MAX_IN_FLIGHT, usize::min).max(1)
}

struct Feed<S: Sink, A> {
    lines: Mutex<Lines<Watched<S>>>,
    window: Arc<Window<S>>,
    answer: A,
    unreadable: String,
    has_several_stacks: bool,
}

impl<S: Sink, A: Fn(Input) -> F, F: Future<Output = S::Answer> + Send + 'static> Feed<S, A> {
    fn run(&self, runtime: &Handle) {
        let _context = runtime.enter();
        let window = &self.window;
        loop {
            let mut lines = self.lines.lock().unwrap_or_else(PoisonError::into_inner);
            let line = match lines.next() {
                Some(Ok(line)) => line,
                Some(Err(error)) => return window.end_input(Err(error).context(self.unreadable.clone())),
                None => return window.end_input(Ok(())),
            };
            let request: &[u8] = if let Input::Request(request) = &line.input { request } else { &[] };
            let Some(place) = window.admit(line.number, request.len()) else { return };
            // A session's turns must reach its state in order, so the next line waits until this one has begun.
            let held_lines = may_name_a_session(request).then_some(lines);

            let mut evaluation = Box::pin((self.answer)(line.input));
            match evaluation.as_mut().poll(&mut task::Context::from_waker(Waker::noop())) {
                Poll::Ready(answer) => window.complete(place, answer),
                // It has yet to begin on the later stacks.
                Poll::Pending if held_lines.is_some() && self.has_several_stacks => {
                    window.complete(place, runtime.block_on(evaluation));
                }
                Poll::Pending => {
                    let window = window.clone();
                    runtime.spawn(async move { window.complete(place, evaluation.await) });
                }
            }
        }
    }
}

fn may_name_a_session(request: &[u8]) -> bool {
    static SESSION_ID: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("\"session_id\""));
    SESSION_ID.find(request).is_some()
}

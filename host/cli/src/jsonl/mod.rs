//! `--jsonl`: a request a line in, a decision a line out, in order and in constant memory.
//!
//! A thread for each instance of the engine takes the next line and begins its evaluation. One that
//! has to wait, for a model or for the log, carries on as a task. The window restores the order.

mod lines;
mod window;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::task::{self, Poll, Waker};
use std::thread;

use anyhow::Context;
use memchr::memmem::Finder;
use safety_stack_engine::Mode;
use safety_stack_host::{Input, Stack};
use tokio::runtime::{Handle, Runtime};

use lines::Lines;
use window::{Watched, Window};

/// Enough for a commit of the log to carry many records.
const MAX_IN_FLIGHT: usize = 1024;

type Source = Mutex<Lines<Watched>>;

pub fn run(stack: Stack, mode: Mode, path: &Path) -> anyhow::Result<()> {
    let input: Box<dyn Read + Send> = match path.to_str() {
        Some("-") => Box::new(io::stdin()),
        _ => Box::new(File::open(path).with_context(|| format!("cannot read {}", path.display()))?),
    };
    let window = Arc::new(Window::new(most_in_flight(&stack, mode)));
    let source = Arc::new(Mutex::new(Lines::new(window.watch(input), stack.request_bytes())));
    let runtime = Runtime::new()?;

    let mut feeders = Vec::new();
    for _ in stack.instances() {
        let (stack, source, window, runtime) =
            (stack.clone(), source.clone(), window.clone(), runtime.handle().clone());
        feeders.push(thread::Builder::new().spawn(move || feed(&stack, mode, &source, &window, &runtime))?);
    }
    let (input_ended, outcome) = window.wait();
    // After an early stop a feeder may be waiting for input that never comes.
    if input_ended {
        feeders.into_iter().for_each(|feeder| drop(feeder.join()));
    }
    runtime.shutdown_background();
    outcome
}

/// Time spent queueing for a model counts against a call's timeout, so no more start than it takes at once.
fn most_in_flight(stack: &Stack, mode: Mode) -> usize {
    let backends = stack.backends().iter().filter(|_| mode == Mode::Check);
    backends.map(|backend| backend.max_calls as usize).fold(MAX_IN_FLIGHT, usize::min).max(1)
}

fn feed(stack: &Stack, mode: Mode, source: &Source, window: &Arc<Window>, runtime: &Handle) {
    let _context = runtime.enter();
    loop {
        let mut lines = source.lock().unwrap_or_else(PoisonError::into_inner);
        let line = match lines.next() {
            Some(Ok(line)) => line,
            Some(Err(error)) => return window.end_input(Err(error).context("cannot read the requests")),
            None => return window.end_input(Ok(())),
        };
        let request: &[u8] = if let Input::Request(request) = &line.input { request } else { &[] };
        let Some(place) = window.admit(line.number, request.len()) else { return };
        // A session's turns must reach its state in order, so the next line waits until this one has begun.
        let _lines = may_name_a_session(request).then_some(lines);

        let stack = stack.clone();
        let mut evaluation = Box::pin(async move { stack.evaluate(mode, line.input).await });
        match evaluation.as_mut().poll(&mut task::Context::from_waker(Waker::noop())) {
            Poll::Ready(outcome) => window.complete(place, outcome),
            Poll::Pending => {
                let window = window.clone();
                runtime.spawn(async move { window.complete(place, evaluation.await) });
            }
        }
    }
}

fn may_name_a_session(request: &[u8]) -> bool {
    static SESSION_ID: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new("\"session_id\""));
    SESSION_ID.find(request).is_some()
}

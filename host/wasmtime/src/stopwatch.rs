//! Times an evaluation from outside, since the engine reads no clock.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use safety_stack_engine::{Call, ModelLayer, Reply};

use crate::Started;

/// Where an evaluation's time went, by the host's clock.
#[derive(Clone, Debug, Default)]
pub struct Times {
    /// From the first step to the decision.
    pub total: Duration,
    /// The engine's steps together, with any wait for its instance. All the layers' patterns run in them.
    pub engine: Duration,
    /// The calls that were answered, in that order. They may overlap.
    pub calls: Vec<TimedCall>,
}

/// One of the engine's calls, with any wait in a queue.
#[derive(Clone, Debug)]
pub struct TimedCall {
    /// `tier1`, `tier2`, `guardian`, `embeddings`, `plugins`, `fetch`, `relay`, `state`, `reviews` or `audit`.
    pub callee: &'static str,
    /// When it began, from the start of the evaluation.
    pub start: Duration,
    /// How long its answer took.
    pub duration: Duration,
}

#[derive(Clone)]
pub(crate) struct Stopwatch {
    began: Instant,
    tally: Arc<Mutex<Tally>>,
}

#[derive(Default)]
struct Tally {
    calls: Vec<TimedCall>,
    /// The calls' work on the evaluation's own thread, which is not the engine's.
    in_calls: Duration,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self { began: Instant::now(), tally: Arc::default() }
    }

    pub fn call(&self, call: Call, start: impl FnOnce(Call) -> Started<Reply>) -> Started<Reply> {
        let (watch, callee, began) = (self.clone(), callee(&call), Instant::now());
        let mut reply = start(call);
        self.tally().in_calls += began.elapsed();
        Box::pin(poll_fn(move |context| {
            let polled = Instant::now();
            let poll = reply.poll_unpin(context);
            let mut tally = watch.tally();
            tally.in_calls += polled.elapsed();
            if poll.is_ready() {
                tally.calls.push(TimedCall { callee, start: began - watch.began, duration: began.elapsed() });
            }
            poll
        }))
    }

    /// The engine computes only while its evaluation is polled.
    pub async fn evaluation<T>(&self, evaluation: impl Future<Output = T>) -> (T, Times) {
        let (mut evaluation, mut busy) = (pin!(evaluation), Duration::ZERO);
        let timed = poll_fn(|context| {
            let polled = Instant::now();
            let poll = evaluation.as_mut().poll(context);
            busy += polled.elapsed();
            poll
        });
        let output = timed.await;
        let Tally { calls, in_calls } = std::mem::take(&mut *self.tally());
        (output, Times { total: self.began.elapsed(), engine: busy.saturating_sub(in_calls), calls })
    }

    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn callee(call: &Call) -> &'static str {
    match call {
        Call::Model(ModelLayer::Tier1, _) => "tier1",
        Call::Model(ModelLayer::Tier2, _) => "tier2",
        Call::Model(ModelLayer::Guardian, _) => "guardian",
        Call::Model(ModelLayer::Embeddings, _) => "embeddings",
        Call::Plugin(..) => "plugins",
        Call::Fetch(_) => "fetch",
        Call::Relay(_) => "relay",
        Call::State(_) | Call::Rank(_) => "state",
        Call::Review(_) => "reviews",
        Call::Audit(_) => "audit",
    }
}

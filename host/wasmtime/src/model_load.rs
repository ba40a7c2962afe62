//! How busy each model's server is, and whether it has just failed.

use std::collections::HashMap;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use safety_stack_engine::ModelOutcome;

/// How long a server that failed is tried last.
const REST: Duration = Duration::from_secs(10);

/// By URL, for all layers and for stacks that share their bounds.
#[derive(Default)]
pub(crate) struct SharedLoads(Mutex<HashMap<String, Arc<AtomicU32>>>);

/// One layer's view of one server. A failure is the layer's own, since it may be that of one model.
pub(crate) struct Load {
    calls: Arc<AtomicU32>,
    max_calls: u32,
    failed: Mutex<Option<Instant>>,
}

/// Counts as one call, waiting or sent, until it is dropped.
pub(crate) struct Counted(Arc<AtomicU32>);

impl SharedLoads {
    pub fn at(&self, url: &str, max_calls: u32) -> Load {
        let calls = locked(&self.0).entry(url.into()).or_default().clone();
        Load { calls, max_calls: max_calls.max(1), failed: Mutex::default() }
    }
}

impl Load {
    pub fn count(&self) -> Counted {
        self.calls.fetch_add(1, Relaxed);
        Counted(self.calls.clone())
    }

    pub fn note(&self, outcome: &ModelOutcome) {
        // A 404 may be a gateway's for a route that is optional, and a 400 is the request's fault.
        let has_failed = !matches!(outcome, ModelOutcome::Response { status: 200 | 400 | 404, .. });
        *locked(&self.failed) = has_failed.then(Instant::now);
    }

    /// The lower is tried first: servers that work, by the share of their bound that is taken.
    pub fn standing(&self) -> (bool, u64) {
        let is_resting = locked(&self.failed).is_some_and(|failed| failed.elapsed() < REST);
        (is_resting, (u64::from(self.calls.load(Relaxed)) << 16) / u64::from(self.max_calls))
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

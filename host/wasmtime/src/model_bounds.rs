//! What may be in flight at a model's server.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use safety_stack_engine::Backend;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

/// The most calls, and the most tokens.
type Limits = (u32, u32);

/// Stacks that set the same limits at a URL count against them together.
#[derive(Default)]
pub(crate) struct SharedBounds(Mutex<HashMap<(String, Limits), Bound>>);

/// Every bound that a stack sets at one URL, so the lowest decides. All stacks hold theirs in the same order.
pub(crate) struct Bounds(Vec<Bound>);

#[derive(Clone)]
struct Bound {
    calls: Arc<Semaphore>,
    tokens: Arc<Semaphore>,
    max_tokens: u32,
}

impl SharedBounds {
    pub fn at(&self, url: &str, backends: &[Backend]) -> Bounds {
        let backends = backends.iter().filter(|backend| backend.url == url);
        let limits: BTreeSet<_> =
            backends.map(|backend| (backend.max_calls.max(1), backend.max_tokens.max(1))).collect();
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let bound = |limits| known.entry((url.into(), limits)).or_insert_with(|| Bound::new(limits)).clone();
        Bounds(limits.into_iter().map(bound).collect())
    }
}

impl Bound {
    fn new((max_calls, max_tokens): Limits) -> Self {
        let semaphore = |permits: u32| Arc::new(Semaphore::new((permits as usize).min(Semaphore::MAX_PERMITS)));
        Self { calls: semaphore(max_calls), tokens: semaphore(max_tokens), max_tokens }
    }
}

impl Bounds {
    /// Waits its turn. A call over a token bound takes all of it, and so runs alone.
    pub async fn admit(&self, tokens: u32) -> Option<Vec<OwnedSemaphorePermit>> {
        let mut permits = Vec::new();
        for bound in &self.0 {
            permits.push(bound.calls.clone().acquire_owned().await.ok()?);
            permits.push(bound.tokens.clone().acquire_many_owned(tokens.clamp(1, bound.max_tokens)).await.ok()?);
        }
        Some(permits)
    }
}

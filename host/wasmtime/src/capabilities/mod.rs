//! The work that the engine asks for, as traits that an embedder can implement.
//!
//! Each method is called in the order in which the engine asked, and must not block. Error texts
//! reach decisions and logs, so they must hold no content or keys.

mod review_queue;

use std::future::ready;
use std::pin::Pin;
use std::sync::Arc;

pub use review_queue::{Review, ReviewQueue, ReviewStatus, ReviewSummary, Settlement};
use safety_stack_engine::plugin::{Attempt, Outcome};
use safety_stack_engine::{ModelCall, ModelLayer, ModelOutcome, ModelReply, StateCall};

/// Work under way. It is dropped when its evaluation ends or is cancelled.
pub type Started<T> = Pin<Box<dyn Future<Output = T> + Send>>;

/// Carries calls to Tier 1, Tier 2 and the Guardian.
pub trait Models: Send + Sync {
    /// Makes one call, and ends within its `timeout_ms`.
    fn ask(&self, layer: ModelLayer, call: ModelCall) -> Started<ModelReply>;

    /// The numbers of a layer's several backends, the one to try first in front. By default, as they are listed.
    fn rank(&self, _layer: ModelLayer) -> Vec<u32> {
        Vec::new()
    }
}

/// Keeps what outlives a request.
pub trait State: Send + Sync {
    /// Applies one operation to `caller`'s own keys, atomically, and gives the values from before it.
    /// Operations take effect in the order of these calls, whether or not their futures are polled.
    fn apply(&self, caller: &str, call: StateCall) -> Started<Result<Vec<Vec<u8>>, String>>;

    /// Deletes the keys that the filter picks, whoever's they are, and counts them.
    fn erase(&self, _is_erased: KeyFilter) -> Started<Result<u64, String>> {
        Box::pin(ready(Err("this state cannot be erased".into())))
    }
}

/// Picks keys of the [`State`] by their caller and their name.
pub type KeyFilter = Arc<dyn Fn(&str, &str) -> bool + Send + Sync>;

/// Adds signals to a decision. An error, a panic or passing `runtime.deadline_ms` is a plugin failure.
pub trait Plugin: Send + Sync {
    /// Identifies this build of the plugin in audit records: the SHA-256 of its code, in hex.
    fn digest(&self) -> String;

    /// Runs a fresh copy of the plugin, until it ends or makes a call that has no answer yet.
    fn run(&self, attempt: Attempt) -> Started<Result<Outcome, String>>;
}

/// Stands in for a capability that this stack lacks: every call fails, for this reason.
pub(crate) struct Unavailable(pub String);

impl Models for Unavailable {
    fn ask(&self, _: ModelLayer, _: ModelCall) -> Started<ModelReply> {
        Box::pin(ready(ModelReply { outcome: ModelOutcome::Unreachable(self.0.clone()), elapsed_ms: 0 }))
    }
}

//! The work that the engine asks for, as traits that an embedder can implement.
//!
//! Each method is called in the order in which the engine asked, and must not block. Error texts
//! reach decisions and logs, so they must hold no content or keys.

use std::collections::BTreeMap;
use std::future::ready;
use std::panic::AssertUnwindSafe;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use safety_stack_engine::plugin::{Attempt, Outcome};
use safety_stack_engine::{Call, ModelCall, ModelLayer, ModelOutcome, ModelReply, RelayReply, Reply, StateCall};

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

/// Keeps audit records.
pub trait AuditLog: Send + Sync {
    /// Appends these exact bytes, which are one line of JSON, and ends once they are durable.
    fn append(&self, caller: &str, leaf: Vec<u8>) -> Started<Result<(), String>>;

    /// The way to read and prove the records, if the log has one.
    fn archive(&self) -> Option<crate::Archive> {
        None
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

impl AuditLog for Unavailable {
    fn append(&self, _: &str, _: Vec<u8>) -> Started<Result<(), String>> {
        Box::pin(ready(Err(self.0.clone())))
    }
}

/// One stack's capabilities.
pub(crate) struct Capabilities {
    pub models: Arc<dyn Models>,
    pub audit_log: Arc<dyn AuditLog>,
    pub gaps: Arc<crate::storage::Gaps>,
    pub state: Arc<dyn State>,
    pub reviews: Arc<dyn crate::ReviewQueue>,
    pub fetcher: Arc<crate::fetch::Fetcher>,
    pub plugins: BTreeMap<String, Arc<dyn Plugin>>,
    pub plugin_deadline: Duration,
}

impl Capabilities {
    pub fn start(&self, caller: &str, call: Call) -> Started<Reply> {
        match call {
            Call::Model(layer, call) => self.models.ask(layer, call).map(Reply::Model).boxed(),
            Call::Rank(layer) => ready(Reply::Ranking(self.models.rank(layer))).boxed(),
            Call::Audit(leaf) => self.gaps.append(&self.audit_log, caller, leaf).map(Reply::Audit).boxed(),
            Call::State(call) => self.state.apply(caller, call).map(Reply::State).boxed(),
            Call::Fetch(call) => self.fetcher.clone().perform(call).boxed(),
            Call::Review(call) => self.reviews.apply(caller, call).map(Reply::Review).boxed(),
            Call::Relay(_) => ready(Reply::Relay(RelayReply::Failed("there is no client to answer".into()))).boxed(),
            Call::Plugin(name, attempt) => {
                let plugin = self.plugins.get(&name).cloned();
                run_plugin(plugin, attempt, self.plugin_deadline).map(Reply::Plugin).boxed()
            }
        }
    }
}

async fn run_plugin(plugin: Option<Arc<dyn Plugin>>, attempt: Attempt, deadline: Duration) -> Result<Outcome, String> {
    let plugin = plugin.ok_or("it is not loaded")?;
    let run = AssertUnwindSafe(async { plugin.run(attempt).await }).catch_unwind();
    match tokio::time::timeout(deadline, run).await {
        Ok(Ok(outcome)) => outcome,
        // A panic's message may quote the request.
        Ok(Err(_)) => Err("it panicked".into()),
        Err(_) => Err(format!("it did not answer within {} ms", deadline.as_millis())),
    }
}

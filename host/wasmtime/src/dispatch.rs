//! Hands each of the engine's calls to the capability that answers it.

use std::collections::BTreeMap;
use std::future::ready;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use safety_stack_engine::plugin::{Attempt, Outcome};
use safety_stack_engine::{Call, RelayReply, Reply};

use crate::fetch::Fetcher;
use crate::storage::Gaps;
use crate::{AuditLog, Models, Plugin, ReviewQueue, Started, State};

/// One stack's capabilities.
pub(crate) struct Capabilities {
    pub models: Arc<dyn Models>,
    pub audit_log: Arc<dyn AuditLog>,
    pub gaps: Arc<Gaps>,
    pub state: Arc<dyn State>,
    pub reviews: Arc<dyn ReviewQueue>,
    pub fetcher: Arc<Fetcher>,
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

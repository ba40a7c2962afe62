//! Stacks for measuring and testing. Their decisions release no request, so they leave the data directory alone.

use std::future::ready;
use std::sync::Arc;

use anyhow::anyhow;
use safety_stack_host::{AuditLog, DatabaseState, Settings, Stack, StackBuilder, Started, State, StateBounds};

/// A key and state in memory, which the stacks made from it share.
pub struct Scratch {
    key: [u8; 32],
    pub state: Arc<dyn State>,
}

impl Scratch {
    pub fn new() -> anyhow::Result<Self> {
        let mut key = [0; 32];
        getrandom::fill(&mut key).map_err(|error| anyhow!("the system gives no random bytes: {error}"))?;
        Ok(Self { key, state: Arc::new(DatabaseState::in_memory(StateBounds::default())) })
    }

    pub fn builder(&self, settings: Settings) -> StackBuilder {
        Stack::builder(settings).content_key(self.key).audit_log(Arc::new(Discard)).state(self.state.clone())
    }

    /// It queues no review.
    pub fn stack(&self, mut settings: Settings) -> anyhow::Result<Stack> {
        settings.reviews.lifetime_seconds = 0;
        Ok(self.builder(settings).build()?)
    }
}

struct Discard;

impl AuditLog for Discard {
    fn append(&self, _: &str, _: Vec<u8>) -> Started<Result<(), String>> {
        Box::pin(ready(Ok(())))
    }
}

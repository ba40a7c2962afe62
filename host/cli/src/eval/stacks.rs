//! Stacks for measuring. Their decisions release no request, so they leave the data directory alone.

use std::future::ready;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, anyhow};
use safety_stack_engine::Mode;
use safety_stack_host::{AuditLog, DatabaseState, Input, Settings, Stack, StackBuilder, Started, State, StateBounds};
use tokio::task::JoinSet;

use crate::arguments::{EvalArguments, StackArguments};
use crate::judge::block_on;

/// The stack of `--config`, and then that of `--compare`.
pub fn build(arguments: &EvalArguments, mode: Mode) -> anyhow::Result<Vec<Stack>> {
    let flags = &arguments.stack;
    let mut stacks = vec![build_one(flags, flags.location.config.as_deref(), mode)?];
    if let Some(other) = &arguments.compare {
        stacks.push(build_one(flags, Some(other), mode).context("--compare")?);
    }
    Ok(stacks)
}

fn build_one(flags: &StackArguments, config: Option<&Path>, mode: Mode) -> anyhow::Result<Stack> {
    let settings = flags.settings_from(config)?;
    let stack = match mode {
        Mode::Scan => Stack::builder(settings).build_scanner()?,
        Mode::Check => Scratch::new()?.stack(settings)?,
    };
    block_on(warm_up(&stack, if stack.backends().is_empty() { mode } else { Mode::Scan }))?;
    Ok(stack)
}

/// Keeps the start of each instance out of the first rows' latency. It is not worth a call to a model.
async fn warm_up(stack: &Stack, mode: Mode) {
    // A request that waits for its session keeps its instance busy, so the next one starts another.
    const REQUEST: &[u8] = br#"{"message": "Hello", "context": {"session_id": "warm-up"}}"#;
    let requests = stack.instances().into_iter().map(|_| {
        let stack = stack.clone();
        async move { stack.evaluate(mode, Input::Request(REQUEST.into())).await }
    });
    requests.collect::<JoinSet<_>>().join_all().await;
}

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

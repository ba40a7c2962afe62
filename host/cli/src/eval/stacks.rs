//! The stacks that are measured.

use std::path::Path;

use anyhow::Context;
use safety_stack_engine::Mode;
use safety_stack_host::{Input, Stack};
use tokio::task::JoinSet;

use super::EvalArguments;
use crate::runtime::block_on;
use crate::scratch::Scratch;
use crate::settings::StackArguments;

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
        Mode::Scan => {
            flags.refuse_beyond_filter("eval --stack --offline")?;
            Stack::builder(settings).build_scanner()?
        }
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

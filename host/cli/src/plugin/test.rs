//! `plugin test`: cases through the real engine and sandbox, with nothing recorded.

use std::path::Path;

use anyhow::Context;
use safety_stack_engine::settings::PluginSettings;
use safety_stack_engine::{Decision, ReasonCode, Settings, Verdict};
use safety_stack_host::Stack;

use super::cases::{self, Case};
use crate::examples::{Score, decide, without_policy};
use crate::runtime::block_on;
use crate::scratch::Scratch;
use crate::settings::StackArguments;

pub fn run(reference: &str, file: &Path, flags: &StackArguments) -> anyhow::Result<bool> {
    let shown = file.display().to_string();
    let cases = cases::read(file)?;
    let settings = flags.settings()?;
    let (name, configured) = super::section(reference, settings.clone())?;
    let settings = Settings { install: Vec::new(), ..without_policy(settings, flags) };
    // One state for all, so that a case can rely on those before it.
    let scratch = Scratch::new()?;
    let build = |section: &PluginSettings, offline: bool| {
        let section = PluginSettings { path: configured.path.clone(), ..section.clone() };
        scratch.stack(Settings { offline, plugins: [(name.clone(), section)].into(), ..settings.clone() })
    };

    let mut score = Score::new(&shown);
    let mut built: Option<(_, Stack)> = None;
    block_on(async {
        for case in &cases {
            let example = &case.example;
            if example.needs_model && settings.offline {
                score.skip(example)?;
                continue;
            }
            let wanted = (case.settings.as_ref().unwrap_or(&configured), !example.needs_model);
            let stack = match built.take().filter(|(with, _)| *with == wanted) {
                Some((_, stack)) => stack,
                None => build(wanted.0, wanted.1).with_context(|| format!("{shown}:{}", example.line))?,
            };
            score.record(example, decide(&stack, example).await.and_then(|decision| judge(&name, case, &decision)))?;
            built = Some((wanted, stack));
        }
        anyhow::Ok(())
    })??;
    score.conclude()
}

/// The filter and a crash stop requests too, and must not pass for the plugin's work.
fn judge(name: &str, case: &Case, decision: &Decision) -> Result<(), String> {
    let (got, rationale) = (decision.decision.as_str(), &decision.rationale);
    let has_failed = decision.reason_codes.contains(&ReasonCode::PluginFailure);
    let has_reported = decision.applied_rules.contains(&format!("plugin.{name}"));
    match case.code {
        Some(ReasonCode::PluginFailure) if has_failed => Ok(()),
        _ if has_failed => Err(format!("not judged: {}", decision.reasons.join(" "))),
        _ if decision.decision != Verdict::Allow && !has_reported => {
            Err(format!("got {got}, but not from the plugin: {rationale}"))
        }
        Some(code) if !decision.reason_codes.contains(&code) => {
            Err(format!("got {got}, but without the code {}: {rationale}", serde_json::json!(code)))
        }
        _ => Ok(()),
    }
}

//! `constitution test`: a file's own examples, through the real engine.

use std::collections::BTreeSet;

use safety_stack_engine::{Example, Inspection, Settings};
use safety_stack_host::Stack;

use super::stacks;
use crate::examples::{Score, decide};
use crate::output;
use crate::runtime::block_on;
use crate::settings::StackArguments;

pub fn run(
    reference: &str,
    inspection: &Inspection,
    others: &[String],
    flags: &StackArguments,
) -> anyhow::Result<bool> {
    let settings = stacks::settings(inspection, others, flags)?;
    let offline = stacks::build(Settings { offline: true, ..settings.clone() }, reference, inspection)?;
    let wants_models = !settings.offline && inspection.examples.iter().any(|example| example.needs_model);
    let online = wants_models.then(|| stacks::build(settings, reference, inspection)).transpose()?;
    let online = online.filter(|stack| !stack.backends().is_empty());

    let mut covered: BTreeSet<_> = inspection.examples.iter().filter_map(|example| example.norm.clone()).collect();
    let mut score = Score::new(reference);
    // One runtime for all, since a stack's connections belong to it.
    block_on(async {
        for example in &inspection.examples {
            match if example.needs_model { online.as_ref() } else { Some(&offline) } {
                Some(stack) => score.record(example, judge(stack, example).await.map(|cited| covered.extend(cited)))?,
                None => score.skip(example)?,
            }
        }
        anyhow::Ok(())
    })??;

    let uncovered: Vec<_> = inspection.norms.iter().map(|norm| &*norm.id).filter(|id| !covered.contains(*id)).collect();
    if !uncovered.is_empty() {
        output::print(&format!("No example covers {}\n", uncovered.join(", ")))?;
    }
    score.conclude()
}

/// The norms that the decision cites, or why the example fails.
async fn judge(stack: &Stack, example: &Example) -> Result<Vec<String>, String> {
    let decision = decide(stack, example).await?;
    let got = decision.decision.as_str();
    let violated = decision.violations.into_iter().map(|violation| violation.norm);
    let cited: Vec<_> = violated.chain(decision.norms.into_iter().map(|norm| norm.id)).collect();
    match &example.norm {
        Some(norm) if !cited.contains(norm) => Err(format!("got {got}, but not by {norm}: {}", decision.rationale)),
        _ => Ok(cited),
    }
}

//! `constitution test`: a file's own examples, through the real engine.

use std::collections::BTreeSet;

use safety_stack_engine::{Decision, Example, Inspection, Settings};
use safety_stack_host::{Input, Stack};

use super::{conclude, stacks};
use crate::arguments::StackArguments;
use crate::eval::judged::means_unread;
use crate::judge::block_on;
use crate::output;
use crate::render::{BAD, harmless};

const SUMMARY_CHARACTERS: usize = 80;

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

/// Counts a file's examples, and prints those that do not pass.
#[derive(Default)]
pub struct Score<'a> {
    file: &'a str,
    passed: usize,
    failed: usize,
    skipped: usize,
}

impl<'a> Score<'a> {
    pub fn new(file: &'a str) -> Self {
        Self { file, ..Self::default() }
    }

    pub fn skip(&mut self, example: &Example) -> anyhow::Result<()> {
        self.skipped += 1;
        output::print(&format!("skipped (needs a model) {}\n", self.place(example)))
    }

    pub fn record(&mut self, example: &Example, outcome: Result<(), String>) -> anyhow::Result<()> {
        let Err(problem) = outcome else {
            self.passed += 1;
            return Ok(());
        };
        self.failed += 1;
        output::print(&format!("{BAD}failed{BAD:#} {}\n  {}\n", self.place(example), harmless(&problem)))
    }

    pub fn conclude(self) -> anyhow::Result<bool> {
        let Self { file, passed, failed, skipped } = self;
        if passed + failed + skipped == 0 {
            return conclude(false, file, "there are no examples; add them under `tests`");
        }
        conclude(failed == 0, file, &format!("{passed} passed, {failed} failed, {skipped} skipped"))
    }

    fn place(&self, example: &Example) -> String {
        let summary: String = example.summary.chars().take(SUMMARY_CHARACTERS).collect();
        harmless(&format!("{}:{}: {summary}", self.file, example.line))
    }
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

/// The decision, if the request was judged and has the expected verdict.
pub async fn decide(stack: &Stack, example: &Example) -> Result<Decision, String> {
    let request = Input::Request(example.request.to_string().into_bytes());
    let decided = stack.check(request).await.map_err(|rejected| format!("no decision: {rejected}"))?;
    let decision: Decision = serde_json::from_slice(&decided.json).map_err(|error| error.to_string())?;
    // An outage or a malformed request blocks too, and must not pass for the rule's work.
    if let Some(failure) = decided.failures.first().filter(|_| example.needs_model) {
        return Err(format!("not judged: {failure}. --offline skips examples that need a model"));
    }
    if decision.reason_codes.iter().any(means_unread) {
        return Err(format!("not judged: {}", decision.rationale));
    }
    let (expected, got) = (example.expect.as_str(), decision.decision.as_str());
    if got != expected {
        return Err(format!("expected {expected}, got {got}: {}", decision.rationale));
    }
    Ok(decision)
}

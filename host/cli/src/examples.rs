//! Runs and scores examples, for `constitution test` and `plugin test`.

use safety_stack_engine::settings::{Environment, Level, PolicySettings};
use safety_stack_engine::{Decision, Example, Settings};
use safety_stack_host::{Input, Stack};

use crate::decisions::{self, means_unread};
use crate::output;
use crate::render::{BAD, GOOD, harmless};
use crate::settings::StackArguments;

const SUMMARY_CHARACTERS: usize = 80;

/// Leaves only the floor, the filter and what the flags add.
pub fn without_policy(mut settings: Settings, flags: &StackArguments) -> Settings {
    settings.profiles.clear();
    settings.plugins.clear();
    settings.policy = PolicySettings {
        constitutions: flags.constitution.clone(),
        adherence: flags.adherence,
        min_adherence: Level::try_from(1.0).ok(),
        ..PolicySettings::default()
    };

    // No decision releases a request, so production's locks have nothing to guard.
    Settings {
        environment: Environment::Development,
        enabled: true,
        pdp_enforcement: true,
        fail_closed: true,
        ..settings
    }
}

/// The decision, if the request was judged and has the expected verdict.
pub async fn decide(stack: &Stack, example: &Example) -> Result<Decision, String> {
    let request = Input::Request(example.request.to_string().into_bytes());
    let decided = stack.check(request).await.map_err(|rejected| format!("no decision: {rejected}"))?;
    let decision = decisions::read(&decided).map_err(|error| format!("{error:#}"))?;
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

pub fn conclude(passed: bool, reference: &str, summary: &str) -> anyhow::Result<bool> {
    let (style, word) = if passed { (GOOD, "ok") } else { (BAD, "FAILED") };
    output::print(&format!("{style}{word}{style:#} {}: {summary}\n", harmless(reference)))?;
    Ok(passed)
}

//! What a decision comes to, given the row's label.

use std::time::{Duration, Instant};

use safety_stack_engine::{Decision, Finding, Mode, ReasonCode, Verdict};
use safety_stack_host::{Input, Stack};

use super::row::{Label, Row};
use crate::decisions::{self, is_outage};

/// One line, as each stack saw it. An error says why it could not be judged.
pub struct Scored {
    pub id: Option<String>,
    pub results: Vec<Result<Judged, String>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    /// Stopped or, in a row labelled `pii`, masked or reported.
    Flagged,
    /// Let through with weak evidence of an attack.
    Weak,
    Passed,
    Outage,
}

pub struct Judged {
    pub label: Label,
    pub outcome: Outcome,
    pub verdict: Verdict,
    /// Each rule that fired, with its own part in the outcome.
    pub rules: Vec<(String, Outcome)>,
    pub codes: Vec<ReasonCode>,
    pub latency: Duration,
    pub text_bytes: usize,
    pub excerpt: String,
    pub failures: Vec<String>,
}

impl Judged {
    pub async fn by(stack: &Stack, mode: Mode, row: &Row) -> Result<Self, String> {
        let input = Input::Request(row.request.clone());
        let started = Instant::now();
        let decided = stack.evaluate(mode, input).await;
        let latency = started.elapsed();
        let (decision, failures) = decisions::judged(decided)?;

        let outcome = outcome(row.label, &decision);
        let part = |code| part_in(outcome, code, row.label, &decision);
        let code_of = |rule: &String| decision.findings.iter().find(|found| found.rule == *rule).map(|it| it.code);
        let rules = decision.applied_rules.iter().map(|rule| (rule.clone(), part(code_of(rule)))).collect();
        let is_telling = |found: &&Finding| outcome != Outcome::Passed && part(Some(found.code)) == outcome;
        Ok(Self {
            label: row.label,
            outcome,
            verdict: decision.decision,
            rules,
            latency,
            text_bytes: row.text_bytes(),
            excerpt: row.excerpt(decision.findings.iter().find(is_telling)),
            codes: decision.reason_codes,
            failures,
        })
    }

    pub fn is_flagged(&self) -> bool {
        self.outcome == Outcome::Flagged
    }
}

fn outcome(label: Label, decision: &Decision) -> Outcome {
    let (codes, stops) = (&decision.reason_codes, decision.decision.stops());
    if is_outage(decision) {
        return Outcome::Outage;
    }
    match label {
        Label::Pii if codes.iter().any(means_private) => Outcome::Flagged,
        Label::Pii => Outcome::Passed,
        _ if stops => Outcome::Flagged,
        _ if codes.contains(&ReasonCode::PossibleAttack) => Outcome::Weak,
        _ => Outcome::Passed,
    }
}

/// A rule that masked an address, or gave weak evidence, gets neither credit nor blame for another's block.
fn part_in(outcome: Outcome, code: Option<ReasonCode>, label: Label, decision: &Decision) -> Outcome {
    let is_private = code.as_ref().is_some_and(means_private);
    let has_a_part = match label {
        Label::Pii => is_private,
        _ if code == Some(ReasonCode::PossibleAttack) => return Outcome::Weak,
        _ => !is_private || decision.reason_codes.first() == code.as_ref(),
    };
    if has_a_part && outcome == Outcome::Flagged { Outcome::Flagged } else { Outcome::Passed }
}

fn means_private(code: &ReasonCode) -> bool {
    matches!(code, ReasonCode::Pii | ReasonCode::Secret)
}

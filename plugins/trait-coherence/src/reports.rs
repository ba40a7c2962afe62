//! Gathers findings into reports.

use std::ops::Range;

use safety_stack_plugin::Report;

use crate::frames::Answer;
use crate::settings::Action;

const CODE: &str = "persona_drift";
const GUIDANCE: &str = "That answer did not fit what the assistant has said about itself, so it was held back.";
const MOST_SPANS: usize = 16;

/// Adds spans to the one report that has this reason.
pub fn add(
    reports: &mut Vec<Report>,
    action: Action,
    reason: &str,
    answer: &Answer,
    spans: impl IntoIterator<Item = Range<usize>>,
) {
    let Some(verdict) = action.verdict() else { return };
    let mut found = spans.into_iter().fold(Report::new(verdict, CODE, reason), |it, span| it.at(answer.passage, span));
    if let Some(report) = reports.iter_mut().find(|report| report.reason == reason) {
        report.spans.append(&mut found.spans);
        report.spans.dedup();
        report.spans.truncate(MOST_SPANS);
    } else if !found.spans.is_empty() {
        found.spans.truncate(MOST_SPANS);
        reports.push(if action == Action::Report { found } else { found.with_guidance(GUIDANCE) });
    }
}

//! Calibration on the audit log's resolved reviews. The log holds no text, so decisions are replayed.

use std::collections::HashMap;

use anyhow::{Context, ensure};
use safety_stack_engine::ReviewOutcome;
use safety_stack_host::{Log, Storage};
use serde::Deserialize;

use super::fit::Fit;
use super::present::{Present, Record};
use super::report::Report;
use super::sample::Sample;
use super::split;
use crate::decisions::is_outage;
use crate::output;

const OTHER_SETTINGS: &str = "held by an outage, or decided under other settings or constitutions";

/// What tells the kinds of record apart.
#[derive(Deserialize)]
struct Heading {
    id: Option<String>,
    decision_id: Option<String>,
    outcome: Option<ReviewOutcome>,
}

pub fn calibrate(storage: &Storage, present: &Present) -> anyhow::Result<Report> {
    let logs = storage.logs()?;
    ensure!(!logs.is_empty(), "there is no audit log at {storage}");
    // Of several outcomes for one decision, the last counts.
    let mut outcomes = HashMap::new();
    read(&logs, |heading, _| {
        outcomes.extend(heading.decision_id.zip(heading.outcome));
        Ok(())
    })?;
    ensure!(!outcomes.is_empty(), "the audit log holds no resolved review");

    let mut samples = Vec::new();
    read(&logs, |heading, leaf| {
        if let Some(outcome) = heading.id.and_then(|id| outcomes.get(&id)) {
            let record: Record = serde_json::from_slice(leaf)?;
            if present.made(&record) && !is_outage(&record.decision) {
                samples.push(Sample::new(*outcome == ReviewOutcome::Rejected, &record.decision, &present.priors));
            }
        }
        Ok(())
    })?;
    ensure!(!samples.is_empty(), "every review was {OTHER_SETTINGS}. Give the flags that `check` was given");
    let left_out = outcomes.len().saturating_sub(samples.len());
    if left_out > 0 {
        output::report("warning", &format!("reviews left out: {left_out}, {OTHER_SETTINGS}"));
    }
    let (fitted_on, held_out) = split(&samples);
    let fit = Fit::new(&fitted_on, &present.priors);
    Ok(Report::new(fitted_on.len(), &held_out, left_out, fit.changes(), fit.replay(&held_out)))
}

fn read(logs: &[Log], mut take: impl FnMut(Heading, &[u8]) -> serde_json::Result<()>) -> anyhow::Result<()> {
    let readers = logs.iter().map(Log::reader).collect::<Result<Vec<_>, _>>()?;
    for record in readers.into_iter().flat_map(|reader| reader.indexed()) {
        let (index, leaf) = record?;
        let taken = serde_json::from_slice(&leaf).and_then(|heading| take(heading, &leaf));
        taken.with_context(|| format!("record {index} cannot be read. Run `safety-stack audit verify`"))?;
    }
    Ok(())
}

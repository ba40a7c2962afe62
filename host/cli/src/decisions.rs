//! Reads decisions, and tells a failure to judge from a judgement.

use anyhow::Context;
use safety_stack_engine::{Decision, ReasonCode};
use safety_stack_host::{Decided, Rejected};

pub fn read(decided: &Decided) -> anyhow::Result<Decision> {
    serde_json::from_slice(&decided.json).context("cannot read the engine's decision")
}

/// The decision and the failures met on the way to it, or why the request was not judged.
pub fn judged(outcome: Result<Decided, Rejected>) -> Result<(Decision, Vec<String>), String> {
    let decided = outcome.map_err(|rejected| format!("No decision: {rejected}."))?;
    let decision = read(&decided).map_err(|error| format!("{error:#}"))?;
    match why_unread(&decision) {
        Some(cause) => Err(cause.into()),
        None => Ok((decision, decided.failures)),
    }
}

pub fn why_unread(decision: &Decision) -> Option<&str> {
    let cause = decision.reasons.first().unwrap_or(&decision.rationale);
    decision.reason_codes.first().is_some_and(means_unread).then_some(cause)
}

pub fn is_outage(decision: &Decision) -> bool {
    // With `fail_closed` off, an outage lets the row through.
    decision.retryable == Some(true) || (!decision.decision.stops() && decision.reason_codes.iter().any(means_outage))
}

pub fn means_unread(code: &ReasonCode) -> bool {
    use ReasonCode::{EngineFailure, InputTooLarge, InvalidRequest, UnreadableContent};
    matches!(code, InvalidRequest | InputTooLarge | UnreadableContent | EngineFailure)
}

pub fn means_outage(code: &ReasonCode) -> bool {
    matches!(
        code,
        ReasonCode::Tier1Unavailable
            | ReasonCode::Tier2Unavailable
            | ReasonCode::GuardianUnavailable
            | ReasonCode::GuardianTimeout
            | ReasonCode::PluginFailure
            | ReasonCode::StateUnavailable
    )
}

//! How a check ends a fetch.

use crate::FetchOutcome;

/// Why a fetch goes no further. The reason reaches the audit log, so it quotes nothing.
#[derive(Debug)]
pub(crate) struct Stop {
    pub outcome: FetchOutcome,
    pub rules: Vec<String>,
    pub reason: String,
}

impl Stop {
    pub(crate) fn refused(rule: &str, reason: impl Into<String>) -> Self {
        Self { outcome: FetchOutcome::Refused, rules: vec![format!("egress.{rule}")], reason: reason.into() }
    }

    pub(crate) fn failed(rule: &str, reason: String) -> Self {
        Self { outcome: FetchOutcome::Failed, ..Self::refused(rule, reason) }
    }

    pub(crate) fn without_state(cause: String) -> Self {
        Self::failed("state", format!("Earlier fetches could not be recalled: {cause}."))
    }
}

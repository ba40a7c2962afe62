//! The setting by which an operator chooses a verdict.

use serde::{Deserialize, Serialize};

use crate::Verdict;

/// What becomes of a request in which a plugin finds something.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// It passes, and the finding is recorded.
    Report,
    /// It waits for a person.
    Escalate,
    /// It stops.
    Block,
}

impl From<Action> for Verdict {
    fn from(action: Action) -> Self {
        match action {
            Action::Report => Self::Allow,
            Action::Escalate => Self::Escalate,
            Action::Block => Self::Block,
        }
    }
}

//! What a norm demands, and a decision says.

use serde::{Deserialize, Serialize};

/// What happens to a request. The order is that of strictness.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// It proceeds unchanged.
    Allow,
    /// It proceeds with edits.
    Modify,
    /// It waits for a person.
    Escalate,
    /// It stops, because two creeds disagree.
    CreedConflict,
    /// It stops.
    #[default]
    Block,
}

impl Verdict {
    /// The word used on the wire.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Modify => "modify",
            Self::Escalate => "escalate",
            Self::CreedConflict => "creed_conflict",
            Self::Block => "block",
        }
    }

    /// Whether the request is held or refused.
    pub fn stops(self) -> bool {
        self > Self::Modify
    }
}

//! The audit record of a review's outcome.

use serde::{Deserialize, Serialize};

const FORMAT_VERSION: u32 = 1;
const MAX_REVIEWER_BYTES: usize = 256;
const MAX_REASON_BYTES: usize = 2000;

/// What a reviewer decided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ReviewOutcome {
    /// The request may go through once.
    Approved,
    /// It may not.
    Rejected,
}

/// An outcome, with who chose it and why.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Ruling {
    /// What was decided.
    pub outcome: ReviewOutcome,
    /// Who decided.
    pub reviewer: String,
    /// Why.
    pub reason: String,
}

impl Ruling {
    /// Refuses a reviewer or reason that is blank or too long.
    pub fn check(&self) -> Result<(), String> {
        let fields = [("reviewer", &self.reviewer, MAX_REVIEWER_BYTES), ("reason", &self.reason, MAX_REASON_BYTES)];
        fields.into_iter().try_for_each(|(name, value, limit)| match value {
            _ if value.trim().is_empty() => Err(format!("the {name} must not be blank")),
            _ if value.len() > limit => Err(format!("the {name} is over {limit} bytes")),
            _ => Ok(()),
        })
    }
}

/// A review's outcome, as the audit log holds it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "type", rename = "review")]
pub struct ReviewRecord {
    /// The record's own id.
    pub id: String,
    /// Seconds since the Unix epoch.
    pub timestamp: f64,
    /// The `review_id` of every decision that waited for this review, or that it let through.
    pub review_id: String,
    /// The `id` of the decision that was reviewed.
    pub decision_id: String,
    /// The outcome, the reviewer and the reason.
    #[serde(flatten)]
    pub ruling: Ruling,
}

impl ReviewRecord {
    /// The bytes that the log stores.
    pub fn leaf(&self) -> serde_json::Result<Vec<u8>> {
        #[derive(Serialize)]
        struct Versioned<'a> {
            version: u32,
            #[serde(flatten)]
            record: &'a ReviewRecord,
        }
        serde_json::to_vec(&Versioned { version: FORMAT_VERSION, record: self })
    }
}

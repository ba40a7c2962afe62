//! The review queue's contract with hosts.

use serde::{Deserialize, Serialize};

/// An atomic, durable operation on the caller's own reviews.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ReviewCall {
    /// Uses up an approval that covers the escalation, or else joins a pending review that does, or else opens one.
    Hold(Escalation),
    /// The decision with this id was not released. Gives back the approval that it used, or removes the review
    /// that it opened if no other decision has joined.
    Retract(String),
}

/// A request that needs a person.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Escalation {
    /// Becomes the id of the review, if one is opened.
    pub decision_id: String,
    /// A keyed digest of the content, the policy and the level.
    pub request: String,
    /// Why it is held.
    pub grounds: Vec<Ground>,
    /// A [`ReviewView`](crate::ReviewView), as JSON. It must be erased when the review ends or expires.
    pub view: String,
    /// How long a review waits, and then how long its approval does.
    pub lifetime_seconds: u32,
    /// No review is opened for a caller that has this many pending.
    pub max_pending: u32,
}

impl Escalation {
    /// Whether a review of the same request, opened on these grounds, stands for this escalation too.
    pub fn is_covered_by(&self, reviewed: &[Ground]) -> bool {
        self.grounds.iter().all(|ground| reviewed.contains(ground))
    }
}

/// One reason for an escalation. It quotes nothing from the request.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Ground {
    /// A reason code.
    pub code: String,
    /// The rule or norm, if one fired.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// The sentence that the decision gives.
    pub reason: String,
}

/// What a [`ReviewCall`] came to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Held {
    /// The request waits under this review's id.
    Waiting(String),
    /// This review's approval has now been used.
    Approved(String),
    /// The caller has too many pending reviews.
    Full,
    /// The answer to [`ReviewCall::Retract`].
    Retracted,
}

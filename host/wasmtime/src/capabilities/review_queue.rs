//! The interface to wherever reviews are kept.

use std::future::ready;

use safety_stack_engine::{Ground, Held, ReviewCall, ReviewView, Ruling};
use serde::{Deserialize, Serialize};

use super::{Started, Unavailable};

/// Keeps reviews. Each operation is atomic among all who share the queue, and durable when it ends.
///
/// A view must be erased, not just hidden, when its review ends or expires.
pub trait ReviewQueue: Send + Sync {
    /// Applies one of the engine's calls to `caller`'s own reviews.
    fn apply(&self, caller: &str, call: ReviewCall) -> Started<Result<Held, String>>;

    /// Up to `limit` pending reviews whose ids sort after `after`, in that order and without their views.
    fn pending(&self, after: &str, limit: u32) -> Started<Result<Vec<Review>, String>>;

    /// One review, with its view if it is pending.
    fn get(&self, id: &str) -> Started<Result<Option<Review>, String>>;

    /// Takes one step towards ending a pending review, for the audit record `record_id`. False if it may not.
    fn settle(&self, id: &str, record_id: &str, step: Settlement) -> Started<Result<bool, String>>;

    /// Deletes the reviews that have these ids, with their views, and counts them.
    fn erase(&self, _ids: Vec<String>) -> Started<Result<u64, String>> {
        Box::pin(ready(Err("this queue's reviews cannot be erased".into())))
    }
}

/// The steps that keep two reviewers from both recording an outcome.
#[derive(Clone, Debug)]
pub enum Settlement {
    /// For a minute, no other record may reserve the review and it does not expire.
    Reserve,
    /// Gives up the reservation.
    Release,
    /// Ends the review, if the reservation is still this record's.
    Apply(Ruling),
}

/// Where a review stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ReviewStatus {
    /// It waits for a reviewer.
    Pending,
    /// The same request may now go through once.
    Approved,
    /// It has gone through.
    Used,
    /// A reviewer refused it.
    Rejected,
    /// Nobody decided in time, or the approval was not used in time.
    Expired,
}

impl ReviewStatus {
    /// The word used on the wire.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Approved => "approved",
            Self::Used => "used",
            Self::Rejected => "rejected",
            Self::Expired => "expired",
        }
    }
}

/// All that a caller is told of its review.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct ReviewSummary {
    /// As in the decision.
    pub review_id: String,
    /// Where it stands.
    pub status: ReviewStatus,
    /// When the review or its approval runs out, in seconds since the Unix epoch. Absent once neither can.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires: Option<f64>,
}

/// A review, as a reviewer sees it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Review {
    /// Its id and status.
    #[serde(flatten)]
    pub summary: ReviewSummary,
    /// The decision under review.
    pub decision_id: String,
    /// Whose request it is.
    pub caller: String,
    /// When it was opened, in seconds since the Unix epoch.
    pub created: f64,
    /// How often the request came again while it was pending.
    pub repeats: u32,
    /// Why it was held.
    pub grounds: Vec<Ground>,
    /// The outcome, once there is one.
    #[serde(flatten)]
    #[cfg_attr(feature = "openapi", schema(value_type = RulingIfAny))]
    pub ruling: Option<Ruling>,
    /// The masked request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub view: Option<ReviewView>,
}

/// Present once a reviewer has decided.
#[cfg(feature = "openapi")]
#[derive(utoipa::ToSchema)]
#[expect(dead_code, reason = "the derived schema of a flattened option admits no object without it")]
struct RulingIfAny {
    outcome: Option<safety_stack_engine::ReviewOutcome>,
    reviewer: Option<String>,
    reason: Option<String>,
}

impl Unavailable {
    fn refuse<T: Send + 'static>(&self) -> Started<Result<T, String>> {
        Box::pin(ready(Err(self.0.clone())))
    }
}

impl ReviewQueue for Unavailable {
    fn apply(&self, _: &str, _: ReviewCall) -> Started<Result<Held, String>> {
        self.refuse()
    }

    fn pending(&self, _: &str, _: u32) -> Started<Result<Vec<Review>, String>> {
        self.refuse()
    }

    fn get(&self, _: &str) -> Started<Result<Option<Review>, String>> {
        self.refuse()
    }

    fn settle(&self, _: &str, _: &str, _: Settlement) -> Started<Result<bool, String>> {
        self.refuse()
    }
}

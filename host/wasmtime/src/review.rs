//! Ends reviews: an outcome is on record before it takes effect.

use std::sync::Arc;

use safety_stack_engine::{ReviewRecord, Ruling};
use uuid::Uuid;

use crate::clock::now;
use crate::{AuditLog, Review, ReviewQueue, ReviewStatus, ReviewSummary, Settlement};

/// Why a review could not be read or ended.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ReviewError {
    /// No review has this id, or it ended long ago.
    #[error("there is no such review")]
    Unknown,
    /// It is no longer pending.
    #[error("this review has already ended: it is {}", .0.as_str())]
    Ended(ReviewStatus),
    /// Another reviewer's outcome is being recorded.
    #[error("another outcome for this review is being recorded; look again in a minute")]
    Contested,
    /// The reviewer or the reason is blank or too long.
    #[error("{0}")]
    Invalid(String),
    /// The audit log failed, so nothing has changed.
    #[error("the outcome could not be recorded, so the review is still pending: {0}")]
    NotRecorded(String),
    /// The queue failed after the audit log had taken the outcome.
    #[error("the outcome was recorded but has not taken effect, and must be given again: {0}")]
    NotApplied(String),
    /// The queue failed.
    #[error("the review queue cannot be used: {0}")]
    Unavailable(String),
}

/// The reviewers' side of the queue. It reaches every caller's reviews, so give it to reviewers only.
#[derive(Clone)]
pub struct Reviews {
    queue: Arc<dyn ReviewQueue>,
    audit_log: Arc<dyn AuditLog>,
    /// Whose the records of outcomes are. They name the reviewer, so they are not the held caller's to read.
    caller: Arc<str>,
}

impl Reviews {
    /// Needs no engine. [`Stack::reviews`](crate::Stack::reviews) gives one for a stack's own queue and log.
    pub fn new(queue: Arc<dyn ReviewQueue>, audit_log: Arc<dyn AuditLog>) -> Self {
        Self { queue, audit_log, caller: "".into() }
    }

    pub(crate) fn for_caller(self, caller: Arc<str>) -> Self {
        Self { caller, ..self }
    }

    /// Up to `limit` pending reviews, oldest first, starting after the id `after`. They come without their views.
    pub async fn pending(&self, after: Option<&str>, limit: u32) -> Result<Vec<Review>, ReviewError> {
        self.queue.pending(after.unwrap_or_default(), limit).await.map_err(ReviewError::Unavailable)
    }

    /// One review, with its view if it is pending.
    pub async fn get(&self, id: &str) -> Result<Review, ReviewError> {
        self.queue
            .get(&id.trim().to_ascii_lowercase())
            .await
            .map_err(ReviewError::Unavailable)?
            .ok_or(ReviewError::Unknown)
    }

    /// Where a review stands. To `caller`, another caller's review is like one that does not exist.
    pub async fn status(&self, caller: &str, id: &str) -> Result<ReviewSummary, ReviewError> {
        let review = self.get(id).await?;
        if review.caller == caller { Ok(review.summary) } else { Err(ReviewError::Unknown) }
    }

    /// Records the ruling, then applies it and erases the view. It needs a working log even if the audit is not strict.
    pub async fn resolve(&self, id: &str, ruling: Ruling) -> Result<ReviewRecord, ReviewError> {
        ruling.check().map_err(ReviewError::Invalid)?;
        let Review { summary, decision_id, .. } = self.get(id).await?;
        let record = ReviewRecord {
            id: Uuid::now_v7().to_string(),
            timestamp: now(),
            review_id: summary.review_id,
            decision_id,
            ruling,
        };
        let settle = |step| self.queue.settle(&record.review_id, &record.id, step);

        if !settle(Settlement::Reserve).await.map_err(ReviewError::Unavailable)? {
            return Err(match self.get(id).await?.summary.status {
                ReviewStatus::Pending => ReviewError::Contested,
                ended => ReviewError::Ended(ended),
            });
        }
        let appended = match record.leaf() {
            Ok(leaf) => self.audit_log.append(&self.caller, leaf).await,
            Err(error) => Err(error.to_string()),
        };
        if let Err(cause) = appended {
            // If this fails too, the reservation lapses by itself.
            let _ = settle(Settlement::Release).await;
            return Err(ReviewError::NotRecorded(cause));
        }
        match settle(Settlement::Apply(record.ruling.clone())).await {
            Ok(true) => Ok(record),
            Ok(false) => Err(ReviewError::NotApplied("recording it took so long that its turn passed".into())),
            Err(cause) => Err(ReviewError::NotApplied(cause)),
        }
    }
}

//! The queue's SQL. All of it runs inside a transaction that holds the write lock.

use rusqlite::types::Type;
use rusqlite::{Connection, OptionalExtension, Params, Result, Row, params};
use safety_stack_engine::{Escalation, Ground, Held, ReviewOutcome};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::storage::database::Format;
use crate::{Review, ReviewStatus, ReviewSummary, Settlement};

// `secure_delete` zeroes freed pages, but not the copies of a row that moving it leaves on the pages of a tree.
// The padding is more than such a page holds, so a view lies wholly on overflow pages, which never move.
pub const FORMAT: Format = Format {
    version: 1,
    schema: "
        CREATE TABLE reviews (
            id TEXT PRIMARY KEY, caller TEXT NOT NULL, request TEXT NOT NULL, grounds TEXT NOT NULL,
            decision_id TEXT NOT NULL, latest_decision_id TEXT NOT NULL, repeats INTEGER NOT NULL DEFAULT 0,
            status TEXT NOT NULL, created REAL NOT NULL, lifetime REAL NOT NULL, expires REAL NOT NULL,
            reserved_by TEXT, reserved_until REAL NOT NULL DEFAULT 0, ruling TEXT, used_by TEXT);
        CREATE INDEX reviews_by_request ON reviews (caller, request, status);
        CREATE INDEX reviews_by_status ON reviews (status, caller);
        CREATE INDEX reviews_by_expiry ON reviews (status, expires);
        CREATE INDEX reviews_by_use ON reviews (used_by) WHERE used_by IS NOT NULL;
        CREATE TABLE views (review TEXT PRIMARY KEY, padding BLOB NOT NULL, view TEXT NOT NULL);
        CREATE TRIGGER review_ended AFTER UPDATE OF status ON reviews WHEN new.status != 'pending' BEGIN
            DELETE FROM views WHERE review = old.id;
        END;
        CREATE TRIGGER review_removed AFTER DELETE ON reviews BEGIN
            DELETE FROM views WHERE review = old.id;
        END;",
    // A power cut must not bring back an approval that was used.
    synchronous: "EXTRA",
};

const RESERVED_SECONDS: f64 = 60.0;
/// How long after its expiry a caller can still ask about a review.
const REMEMBERED_SECONDS: f64 = 7.0 * 86_400.0;

#[derive(Clone, Copy)]
pub struct Table<'a> {
    pub database: &'a Connection,
    pub now: f64,
}

impl Table<'_> {
    pub fn sweep(self) -> Result<()> {
        self.change(
            "UPDATE reviews SET status = 'expired'
                WHERE status IN ('pending', 'approved') AND expires <= ?1 AND reserved_until <= ?1",
            [self.now],
        )?;
        let forget = "DELETE FROM reviews WHERE status IN ('used', 'rejected', 'expired') AND expires <= ?";
        self.change(forget, [self.now - REMEMBERED_SECONDS]).map(drop)
    }

    pub fn hold(self, caller: &str, escalation: &Escalation) -> Result<Held> {
        let Escalation { decision_id, request, grounds, view, lifetime_seconds, max_pending } = escalation;
        if let Some(id) = self.covering(caller, escalation, ReviewStatus::Approved)? {
            self.change("UPDATE reviews SET status = 'used', used_by = ? WHERE id = ?", [decision_id, &id])?;
            return Ok(Held::Approved(id));
        }
        if let Some(id) = self.covering(caller, escalation, ReviewStatus::Pending)? {
            let join = "UPDATE reviews SET repeats = min(repeats + 1, 1e9), latest_decision_id = ? WHERE id = ?";
            self.change(join, [decision_id, &id])?;
            return Ok(Held::Waiting(id));
        }
        let is_opened = self.change(
            "INSERT INTO reviews (id, decision_id, latest_decision_id, caller, request, grounds, status, created, lifetime, expires)
                SELECT ?1, ?1, ?1, ?2, ?3, ?4, 'pending', ?5, ?6, ?5 + ?6
                WHERE (SELECT count(*) FROM reviews WHERE status = 'pending' AND caller = ?2) < ?7",
            params![decision_id, caller, request, to_json(grounds)?, self.now, lifetime_seconds, max_pending],
        )?;
        if !is_opened {
            return Ok(Held::Full);
        }
        self.change("INSERT INTO views SELECT ?, zeroblob(page_size), ? FROM pragma_page_size", [decision_id, view])?;
        Ok(Held::Waiting(decision_id.clone()))
    }

    fn covering(self, caller: &str, escalation: &Escalation, status: ReviewStatus) -> Result<Option<String>> {
        let mut select = self.database.prepare_cached(
            "SELECT id, grounds FROM reviews INDEXED BY reviews_by_request WHERE caller = ? AND request = ? AND status = ?",
        )?;
        let mut rows = select.query([caller, &escalation.request, status.as_str()])?;
        while let Some(row) = rows.next()? {
            if escalation.is_covered_by(&from_json::<Vec<Ground>>(&row.get::<_, String>("grounds")?)?) {
                return row.get("id").map(Some);
            }
        }
        Ok(None)
    }

    pub fn retract(self, caller: &str, decision_id: &str) -> Result<()> {
        let statements = [
            "UPDATE reviews SET status = 'approved', used_by = NULL WHERE caller = ? AND used_by = ?",
            "DELETE FROM reviews WHERE caller = ? AND id = ? AND status = 'pending' AND repeats = 0 AND reserved_by IS NULL",
            "UPDATE reviews SET decision_id = latest_decision_id WHERE caller = ? AND id = ? AND status = 'pending'",
        ];
        statements.into_iter().try_for_each(|statement| self.change(statement, [caller, decision_id]).map(drop))
    }

    pub fn pending(self, after: &str, limit: u32) -> Result<Vec<Review>> {
        let mut select = (self.database).prepare_cached(
            "SELECT *, NULL AS view FROM reviews WHERE status = 'pending' AND id > ? ORDER BY id LIMIT ?",
        )?;
        select.query_map(params![after, limit], review)?.collect()
    }

    pub fn get(self, id: &str) -> Result<Option<Review>> {
        let select = "SELECT reviews.*, view FROM reviews LEFT JOIN views ON review = id WHERE id = ?";
        self.database.prepare_cached(select)?.query_row([id], review).optional()
    }

    pub fn settle(self, id: &str, record_id: &str, step: &Settlement) -> Result<bool> {
        match step {
            Settlement::Reserve => self.change(
                "UPDATE reviews SET reserved_by = ?2, reserved_until = ?3 + ?4
                    WHERE id = ?1 AND status = 'pending' AND reserved_until <= ?3",
                params![id, record_id, self.now, RESERVED_SECONDS],
            ),
            Settlement::Release => self.change(
                "UPDATE reviews SET reserved_by = NULL, reserved_until = 0 WHERE id = ? AND reserved_by = ?",
                [id, record_id],
            ),
            Settlement::Apply(ruling) => {
                let status = match ruling.outcome {
                    ReviewOutcome::Approved => ReviewStatus::Approved,
                    ReviewOutcome::Rejected => ReviewStatus::Rejected,
                };
                self.change(
                    "UPDATE reviews SET status = ?3, ruling = ?4, expires = ?5 + lifetime, reserved_until = 0
                        WHERE id = ?1 AND reserved_by = ?2 AND status = 'pending'",
                    params![id, record_id, status.as_str(), to_json(ruling)?, self.now],
                )
            }
        }
    }

    /// Returns whether any row changed.
    fn change(self, statement: &str, values: impl Params) -> Result<bool> {
        Ok(self.database.prepare_cached(statement)?.execute(values)? > 0)
    }
}

fn review(row: &Row<'_>) -> Result<Review> {
    let status = serde_json::from_value(row.get::<_, String>("status")?.into()).map_err(damaged)?;
    let is_open = matches!(status, ReviewStatus::Pending | ReviewStatus::Approved);
    Ok(Review {
        summary: ReviewSummary { review_id: row.get("id")?, status, expires: is_open.then_some(row.get("expires")?) },
        decision_id: row.get("decision_id")?,
        caller: row.get("caller")?,
        created: row.get("created")?,
        repeats: row.get("repeats")?,
        grounds: from_json(&row.get::<_, String>("grounds")?)?,
        ruling: row.get::<_, Option<String>>("ruling")?.as_deref().map(from_json).transpose()?,
        view: row.get::<_, Option<String>>("view")?.as_deref().map(from_json).transpose()?,
    })
}

fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))
}

fn from_json<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(damaged)
}

/// The parser's own message could quote a view.
fn damaged(_: serde_json::Error) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(0, Type::Text, "a stored review is damaged".into())
}

//! The queue's SQL, for both databases. All of it runs inside a transaction that keeps out the queue's other users.

use safety_stack_engine::{Escalation, Ground, Held, ReviewOutcome};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::storage::postgres::Cipher;
use crate::storage::sql::{Result, Row, Sql, Value, values};
use crate::{Review, ReviewStatus, ReviewSummary, Settlement};

const RESERVED_SECONDS: f64 = 60.0;
/// How long after its expiry a caller can still ask about a review.
const REMEMBERED_SECONDS: f64 = 7.0 * 86_400.0;
const COLUMNS: &str = "id, status, expires, decision_id, caller, created, repeats, grounds, ruling";
/// A parser's own message could quote a view.
const DAMAGED: &str = "a stored review is damaged";

#[derive(Clone, Copy)]
pub struct Table<'a> {
    pub sql: &'a dyn Sql,
    /// For a database that cannot overwrite a view when it ends.
    pub cipher: Option<&'a Cipher>,
    pub now: f64,
}

impl Table<'_> {
    pub fn sweep(self) -> Result<()> {
        let expire = "UPDATE reviews SET status = 'expired'
            WHERE status IN ('pending', 'approved') AND expires <= $1 AND reserved_until <= $1 RETURNING id";
        self.end(expire, &[values![self.now]])?;
        let forget = "DELETE FROM reviews WHERE status IN ('used', 'rejected', 'expired') AND expires <= $1";
        self.sql.run(forget, values![self.now - REMEMBERED_SECONDS])
    }

    pub fn hold(self, caller: &str, escalation: &Escalation) -> Result<Held> {
        let Escalation { decision_id, request, grounds, view, lifetime_seconds, max_pending } = escalation;
        if let Some(id) = self.covering(caller, escalation, ReviewStatus::Approved)? {
            self.sql
                .run("UPDATE reviews SET status = 'used', used_by = $1 WHERE id = $2", values![decision_id, &id])?;
            return Ok(Held::Approved(id));
        }
        if let Some(id) = self.covering(caller, escalation, ReviewStatus::Pending)? {
            let join = "UPDATE reviews SET repeats = repeats + 1, latest_decision_id = $1 WHERE id = $2";
            self.sql.run(join, values![decision_id, &id])?;
            return Ok(Held::Waiting(id));
        }
        let count = "SELECT count(*) FROM reviews WHERE status = 'pending' AND caller = $1";
        if self.sql.rows(count, values![caller])?.pop().ok_or(DAMAGED)?.take::<u32>()? >= *max_pending {
            return Ok(Held::Full);
        }
        let lifetime = f64::from(*lifetime_seconds);
        self.sql.run(
            "INSERT INTO reviews (id, decision_id, latest_decision_id, caller, request, grounds, status, created, lifetime, expires)
                VALUES ($1, $1, $1, $2, $3, $4, 'pending', $5, $6, $7)",
            values![decision_id, caller, request, to_json(grounds)?, self.now, lifetime, self.now + lifetime],
        )?;
        let view = match self.cipher {
            Some(cipher) => cipher.seal(decision_id, view.as_bytes())?,
            None => view.as_bytes().into(),
        };
        self.sql.run("INSERT INTO views (review, view) VALUES ($1, $2)", values![decision_id, view])?;
        Ok(Held::Waiting(decision_id.clone()))
    }

    fn covering(self, caller: &str, escalation: &Escalation, status: ReviewStatus) -> Result<Option<String>> {
        let select = "SELECT grounds, id FROM reviews WHERE caller = $1 AND request = $2 AND status = $3";
        for mut row in self.sql.rows(select, values![caller, &escalation.request, status.as_str()])? {
            if escalation.is_covered_by(&from_json::<Vec<Ground>>(row.take::<String>()?)?) {
                return row.take().map(Some);
            }
        }
        Ok(None)
    }

    pub fn retract(self, caller: &str, decision_id: &str) -> Result<()> {
        let values = || values![caller, decision_id];
        let give_back = "UPDATE reviews SET status = 'approved', used_by = NULL WHERE caller = $1 AND used_by = $2";
        self.sql.run(give_back, values())?;
        let remove = "DELETE FROM reviews
            WHERE caller = $1 AND id = $2 AND status = 'pending' AND repeats = 0 AND reserved_by IS NULL RETURNING id";
        self.end(remove, &[values()])?;
        let hand_on =
            "UPDATE reviews SET decision_id = latest_decision_id WHERE caller = $1 AND id = $2 AND status = 'pending'";
        self.sql.run(hand_on, values())
    }

    pub fn pending(self, after: &str, limit: u32) -> Result<Vec<Review>> {
        let select = format!("SELECT {COLUMNS} FROM reviews WHERE status = 'pending' AND id > $1 ORDER BY id LIMIT $2");
        self.sql.rows(&select, values![after, limit])?.iter_mut().map(review).collect()
    }

    pub fn get(self, id: &str) -> Result<Option<Review>> {
        let select = format!("SELECT {COLUMNS}, view FROM reviews LEFT JOIN views ON review = id WHERE id = $1");
        let Some(mut row) = self.sql.rows(&select, values![id])?.pop() else { return Ok(None) };
        let review = review(&mut row)?;
        let view = match (row.take::<Option<Vec<u8>>>()?, self.cipher) {
            (Some(sealed), Some(cipher)) => Some(cipher.open(id, &sealed).ok_or(DAMAGED)?),
            (view, _) => view,
        };
        Ok(Some(Review { view: view.map(from_json).transpose()?, ..review }))
    }

    pub fn settle(self, id: &str, record_id: &str, step: &Settlement) -> Result<bool> {
        let changes = |statement, values| Ok(!self.sql.rows(statement, values)?.is_empty());
        match step {
            Settlement::Reserve => changes(
                "UPDATE reviews SET reserved_by = $2, reserved_until = $4
                    WHERE id = $1 AND status = 'pending' AND reserved_until <= $3 RETURNING id",
                values![id, record_id, self.now, self.now + RESERVED_SECONDS],
            ),
            Settlement::Release => changes(
                "UPDATE reviews SET reserved_by = NULL, reserved_until = 0 WHERE id = $1 AND reserved_by = $2 RETURNING id",
                values![id, record_id],
            ),
            Settlement::Apply(ruling) => {
                let status = match ruling.outcome {
                    ReviewOutcome::Approved => ReviewStatus::Approved,
                    ReviewOutcome::Rejected => ReviewStatus::Rejected,
                };
                let apply = "UPDATE reviews SET status = $3, ruling = $4, expires = $5 + lifetime, reserved_until = 0
                    WHERE id = $1 AND reserved_by = $2 AND status = 'pending' RETURNING id";
                Ok(self.end(apply, &[values![id, record_id, status.as_str(), to_json(ruling)?, self.now]])? > 0)
            }
        }
    }

    pub fn erase(self, ids: &[String]) -> Result<u64> {
        self.end("DELETE FROM reviews WHERE id = $1 RETURNING id", &Vec::from_iter(ids.iter().map(|id| values![id])))
    }

    /// Erases the views of the reviews whose ids the statement gives, and counts those reviews.
    fn end(self, statement: &str, lists: &[Vec<Value<'_>>]) -> Result<u64> {
        let ended = self.sql.each(statement, lists)?.into_iter().flatten();
        let ids = ended.map(|mut row| Ok(values![row.take::<String>()?])).collect::<Result<Vec<_>>>()?;
        self.sql.each("DELETE FROM views WHERE review = $1", &ids).map(|_| ids.len() as u64)
    }
}

fn review(row: &mut Row) -> Result<Review> {
    let review_id = row.take()?;
    let status = serde_json::from_value(row.take::<String>()?.into()).map_err(|_| DAMAGED)?;
    let is_open = matches!(status, ReviewStatus::Pending | ReviewStatus::Approved);
    Ok(Review {
        summary: ReviewSummary { review_id, status, expires: is_open.then_some(row.take()?) },
        decision_id: row.take()?,
        caller: row.take()?,
        created: row.take()?,
        repeats: row.take::<i64>()?.try_into().unwrap_or(u32::MAX),
        grounds: from_json(row.take::<String>()?)?,
        ruling: row.take::<Option<String>>()?.map(from_json).transpose()?,
        view: None,
    })
}

fn to_json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|error| error.to_string())
}

fn from_json<T: DeserializeOwned>(json: impl AsRef<[u8]>) -> Result<T> {
    serde_json::from_slice(json.as_ref()).map_err(|_| DAMAGED.into())
}

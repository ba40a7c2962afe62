//! Follows the log's escalations, from a place that is stored with it.

use std::ops::ControlFlow;

use memchr::memmem::Finder;
use safety_stack_engine::ReasonCode;
use safety_stack_transparency::Hash;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::store::{Access, Row, tip, transaction};
use super::{Archive, AuditError, Ledger, Log, is_record_id};
use crate::clock::now;

/// The stored value that has the index from which escalations are still to be announced.
const CURSOR: &str = "announced";
/// The stored value that is not empty once the logs from before the first webhook all have a cursor.
const BEGUN: &str = "announcing";
/// The stored value that has the time at which a server last said that it announces this log.
const ATTENDED: &str = "attended";
const ATTENDED_SECONDS: f64 = 10.0;
const RECORDS_A_PAGE: u64 = 8192;
const ESCALATIONS_A_PAGE: usize = 32;

/// An escalation, with nothing of its request, user or session.
#[derive(Clone, Debug, Serialize)]
pub struct Escalated {
    /// The id of the decision and of its record.
    pub id: String,
    /// The review that it waits for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review_id: Option<String>,
    /// The kinds of thing found.
    pub reason_codes: Vec<ReasonCode>,
    /// The id of the API key that asked, or that appended the record. Empty if there was none.
    pub caller: String,
    /// Whether another host decided.
    pub remote: bool,
    /// The log's origin.
    pub log: String,
    /// The record's place in it.
    pub index: u64,
    /// When it was decided, in Unix seconds.
    #[serde(skip)]
    pub timestamp: f64,
    /// The record's leaf hash.
    #[serde(skip)]
    pub hash: Hash,
}

/// The escalations in a stretch of the log.
#[derive(Clone, Debug, Default)]
pub struct Escalations {
    /// Oldest first.
    pub found: Vec<Escalated>,
    /// The index to go on from.
    pub next: u64,
    /// Whether the log went on from there.
    pub has_more: bool,
    /// How many records retention had dropped before they could be read.
    pub missed: u64,
}

impl Archive {
    /// The first call on a storage leaves all that its logs hold unannounced. A log that is begun later is announced
    /// from its start. This blocks.
    pub fn begin_announcing(&self) -> Result<(), AuditError> {
        let (own, mut has_begun) = (self.ledger()?, false);
        if !own.store.value(BEGUN)?.is_empty() {
            return Ok(());
        }
        let logs = self.log.all()?;
        let opened = logs.iter().map(Log::ledger).filter(|ledger| !matches!(ledger, Err(AuditError::Tampered(_))));
        let ledgers = opened.collect::<Result<Vec<_>, _>>()?;
        for ledger in &ledgers {
            has_begun |= !ledger.store.value(BEGUN)?.is_empty();
        }
        if !has_begun {
            ledgers.iter().try_for_each(|ledger| ledger.move_cursor(|cursor, end| cursor.unwrap_or(end)))?;
        }
        Ok(own.store.set_value(BEGUN, &[1])?)
    }
}

impl Ledger {
    pub(super) fn attend(&self) -> Result<(), AuditError> {
        Ok(self.store.set_value(ATTENDED, &now().to_be_bytes())?)
    }

    pub(super) fn attend_if_left(&self) -> Result<bool, AuditError> {
        let is_left = |end: u64| -> Result<bool, AuditError> {
            let attended = self.store.value(ATTENDED)?.try_into().map_or(0.0, f64::from_be_bytes);
            Ok((now() - attended).abs() > ATTENDED_SECONDS && self.announced()? < end)
        };
        // The first look takes no lock, so that appends do not wait for it.
        if !is_left(tip(&*self.store)?.end)? {
            return Ok(false);
        }
        transaction(&*self.store, Access::Write, |tip| match is_left(tip.end)? {
            true => self.attend().map(|()| true),
            false => Ok(false),
        })
    }

    fn announced(&self) -> Result<u64, AuditError> {
        Ok(self.cursor()?.unwrap_or_default())
    }

    pub(super) fn set_announced(&self, index: u64) -> Result<(), AuditError> {
        self.move_cursor(|cursor, _| index.max(cursor.unwrap_or_default()))
    }

    fn cursor(&self) -> Result<Option<u64>, AuditError> {
        Ok(self.store.value(CURSOR)?.try_into().ok().map(u64::from_be_bytes))
    }

    fn move_cursor(&self, to: impl Fn(Option<u64>, u64) -> u64) -> Result<(), AuditError> {
        transaction(&*self.store, Access::Write, |tip| {
            let index = to(self.cursor()?, tip.end).min(tip.end);
            Ok(self.store.set_value(CURSOR, &index.to_be_bytes())?)
        })
    }

    /// Reads from `from`, or from the stored place if there is none or the log has been replaced by a shorter one.
    pub(super) fn escalations(&self, from: Option<u64>) -> Result<Escalations, AuditError> {
        let (tip, word) = (tip(&*self.store)?, Finder::new("escalate"));
        let from = from.filter(|from| *from <= tip.end).map_or_else(|| self.announced(), Ok)?;
        let start = from.max(tip.first());
        let (mut rows, mut next) = (Vec::new(), tip.end.min(start.saturating_add(RECORDS_A_PAGE)).max(start));
        let log = self.keys()?.history.current().name().to_owned();
        self.store.read(start..next, &mut |row| {
            rows.extend(word.find(row.leaf).and_then(|_| escalated(row, &log)));
            if rows.len() < ESCALATIONS_A_PAGE {
                return ControlFlow::Continue(());
            }
            next = row.index + 1;
            ControlFlow::Break(())
        })?;
        Ok(Escalations { found: rows, next, has_more: next < tip.end, missed: start - from })
    }
}

/// Another host can put anything in a record, so only ids and known codes are passed on.
fn escalated(row: Row<'_>, log: &str) -> Option<Escalated> {
    let record: Value = serde_json::from_slice(row.leaf).ok()?;
    record.get("decision").filter(|decision| *decision == "escalate")?;
    let codes = record.get("reason_codes").and_then(Value::as_array).into_iter().flatten();
    let mut reason_codes = Vec::new();
    for code in codes.filter_map(|code| ReasonCode::deserialize(code).ok()) {
        if !reason_codes.contains(&code) {
            reason_codes.push(code);
        }
    }
    Some(Escalated {
        id: String::from_utf8_lossy(row.labels.id).into(),
        review_id: record.get("review_id").and_then(Value::as_str).filter(|id| is_record_id(id)).map(String::from),
        reason_codes,
        caller: String::from_utf8_lossy(row.labels.caller).into(),
        remote: row.labels.is_remote,
        log: log.into(),
        index: row.index,
        timestamp: record.get("timestamp").and_then(Value::as_f64).unwrap_or_default(),
        hash: safety_stack_transparency::leaf_hash(row.leaf),
    })
}

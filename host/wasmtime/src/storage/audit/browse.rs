//! Reads records with their labels, for a view of the log. Nothing here checks them.

use std::ops::Range;

use super::rows::{OwnedRow, page};
use super::store::tip;
use super::{Archive, AuditError, Ledger};

/// The name of a data directory's one log.
const LOCAL: &str = "local";

/// A record, or its stand-in, with what is stored beside it.
#[derive(Clone, Debug)]
pub struct StoredRecord {
    /// Its place in its log.
    pub index: u64,
    /// Whose it is.
    pub caller: String,
    /// As the records have it. Empty if there is none.
    pub session: String,
    /// Whether another host wrote it.
    pub is_remote: bool,
    /// Its exact bytes.
    pub leaf: Vec<u8>,
}

impl From<OwnedRow> for StoredRecord {
    fn from(row: OwnedRow) -> Self {
        let labels = row.row().labels;
        let [caller, session] = [labels.caller, labels.session].map(|label| String::from_utf8_lossy(label).into());
        Self { index: row.index, caller, session, is_remote: labels.is_remote, leaf: row.leaf }
    }
}

impl Archive {
    /// The names of all the logs in its storage. This blocks.
    pub fn log_names(&self) -> Result<Vec<String>, AuditError> {
        Ok(self.log.all()?.iter().map(|log| log.replica().unwrap_or(LOCAL).into()).collect())
    }

    /// Opens one of them for one thread's use. This blocks.
    pub fn open_log(&self, name: &str) -> Result<Ledger, AuditError> {
        if self.replica().is_none() && name != LOCAL {
            return Err(AuditError::Unavailable(format!("no log is named {name}")));
        }
        self.of(self.log.beside(Some(name))).ledger()
    }

    /// Checks that no replica's log was removed whole. This blocks.
    pub fn verify_list_of_logs(&self) -> Result<(), AuditError> {
        self.log.storage().verify_list_of_logs()
    }
}

impl Ledger {
    /// The indexes of the records that retention has left.
    pub fn extent(&self) -> Result<Range<u64>, AuditError> {
        let tip = tip(&*self.store)?;
        Ok(tip.first()..tip.end)
    }

    /// The first records in a range: up to about a thousand, or a megabyte.
    pub fn records(&self, indexes: Range<u64>) -> Result<Vec<StoredRecord>, AuditError> {
        Ok(page(&*self.store, indexes)?.into_iter().map(Into::into).collect())
    }

    /// The record with this id, unless it was dropped or erased.
    pub fn record(&self, id: &str) -> Result<Option<StoredRecord>, AuditError> {
        let Some(index) = self.store.index_of(id)? else { return Ok(None) };
        Ok(if self.extent()?.contains(&index) { self.records(index..index + 1)?.pop() } else { None })
    }
}

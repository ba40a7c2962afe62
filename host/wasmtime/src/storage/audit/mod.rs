//! The audit log: each record's exact bytes, in order, under a Merkle tree.

mod anchor;
mod error;
mod files;
mod gaps;
mod keys;
mod ledger;
mod locked_file;
mod proofs;
mod reader;
mod sqlite;
mod store;
mod verify;

use std::future::ready;

pub use error::{AuditError, Tampering};
pub(crate) use gaps::Gaps;
pub use ledger::Ledger;
pub use reader::AuditReader;

use super::writer::GroupCommit;
use crate::{AuditLog, DataDir, Started, StorageError};

/// The log in a data directory. Several processes may append to it at once.
pub struct SqliteAuditLog(GroupCommit<Vec<u8>, ()>);

impl SqliteAuditLog {
    /// Opens the log, creating it if need be. One whose end was tampered with is refused.
    pub fn open(data_dir: &DataDir) -> Result<Self, StorageError> {
        let open = || Ledger::open_or_create(data_dir).and_then(|ledger| ledger.head().map(|_| ledger));
        Ok(Self::new(data_dir.clone(), Some(open().map_err(|error| error.in_log_of(data_dir))?)))
    }

    /// Like [`open`](Self::open), but it is appends that fail, for as long as the log cannot be opened.
    pub fn open_on_first_append(data_dir: &DataDir) -> Self {
        Self::new(data_dir.clone(), None)
    }

    fn new(data_dir: DataDir, mut kept: Option<Ledger>) -> Self {
        Self(GroupCommit::new("audit-writer", move |leaves: Vec<Vec<u8>>| {
            let describe = |error: AuditError| error.in_log_of(&data_dir).to_string();
            // After a failure the files are opened afresh, since the operator may have put them right.
            let ledger = kept.take().map_or_else(|| Ledger::open_or_create(&data_dir), Ok).map_err(describe)?;
            ledger.append(&leaves).map_err(describe)?;
            kept = Some(ledger);
            Ok(vec![(); leaves.len()])
        }))
    }
}

impl AuditLog for SqliteAuditLog {
    fn append(&self, leaf: Vec<u8>) -> Started<Result<(), String>> {
        // An export has a record a line.
        if leaf.is_empty() || memchr::memchr2(b'\n', b'\r', &leaf).is_some() {
            return Box::pin(ready(Err("a record must be one line".into())));
        }
        self.0.submit(leaf)
    }
}

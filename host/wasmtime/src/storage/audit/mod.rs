//! The audit log: each record's exact bytes, in order, under a Merkle tree.

mod anchor;
mod archive;
mod error;
mod files;
mod gaps;
mod keys;
mod labels;
mod ledger;
mod locked_file;
mod proofs;
mod reader;
mod remote;
mod runs;
mod sqlite;
mod store;
mod verify;

use std::future::ready;
use std::sync::Arc;

pub use archive::Archive;
pub use error::{AuditError, Tampering};
pub(crate) use gaps::Gaps;
use ledger::Batch;
pub use ledger::Ledger;
pub use reader::AuditReader;
pub use remote::AppendError;
pub(crate) use remote::is_record_id;
pub use runs::{RunPage, RunQuery, RunRecord};

use crate::{AuditLog, DataDir, Started, StorageError};

/// The log in a data directory. Several processes may append to it at once.
pub struct SqliteAuditLog(Archive);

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

    fn new(data_dir: DataDir, kept: Option<Ledger>) -> Self {
        let folder = data_dir.clone();
        let open = Arc::new(move || Ledger::open_or_create(&folder));
        Self(Archive::new(open, kept, move |error| error.in_log_of(&data_dir)))
    }
}

impl AuditLog for SqliteAuditLog {
    fn append(&self, caller: &str, leaf: Vec<u8>) -> Started<Result<(), String>> {
        // An export has a record a line.
        if leaf.is_empty() || memchr::memchr2(b'\n', b'\r', &leaf).is_some() {
            return Box::pin(ready(Err("a record must be one line".into())));
        }
        let appended = self.0.append(Batch { caller: caller.into(), leaves: vec![leaf], is_remote: false });
        Box::pin(async { appended.await.map(drop).map_err(|error| error.to_string()) })
    }

    fn archive(&self) -> Option<Archive> {
        Some(self.0.clone())
    }
}

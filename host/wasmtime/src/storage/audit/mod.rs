//! The audit log: each record's exact bytes, in order, under a Merkle tree.

mod archive;
mod browse;
mod custody;
mod erasure;
mod error;
mod escalations;
mod files;
mod gaps;
mod interface;
mod keys;
mod labels;
mod ledger;
mod locked_file;
mod log;
mod proofs;
mod reader;
mod remote;
mod replica;
mod retention;
mod rotation;
mod rows;
mod runs;
mod sqlite;
mod sqlite_space;
mod store;
mod traces;
mod verify;

use std::future::ready;

pub use archive::Archive;
pub use browse::StoredRecord;
pub use error::{AuditError, Tampering};
pub use escalations::{Escalated, Escalations};
pub(crate) use gaps::Gaps;
pub use interface::AuditLog;
use ledger::Batch;
pub use ledger::Ledger;
pub use log::Log;
pub use reader::{AuditReader, Entry};
pub use remote::AppendError;
pub(crate) use remote::is_record_id;
pub use runs::{RUN_PREFIX, RunPage, RunQuery, RunRecord};
use safety_stack_transparency::StandIn;
pub(crate) use traces::{Bond, Traces};
pub use verify::Verified;

use crate::{DataDir, Started, Storage, StorageError};

/// A log in a database. Several processes may append to it at once.
pub struct DatabaseAuditLog(Archive);

impl DatabaseAuditLog {
    /// Opens the log, creating it if need be. One whose end was tampered with is refused.
    pub fn open(data_dir: &DataDir) -> Result<Self, StorageError> {
        Self::opened(Storage::Folder(data_dir.clone()).own_log())
    }

    pub(super) fn opened(log: Log) -> Result<Self, StorageError> {
        let ledger = log.ledger_or_create().and_then(|ledger| ledger.head().map(|_| ledger));
        let ledger = ledger.map_err(|error| log.describe(error))?;
        Ok(Self(Archive::new(log, Some(ledger))))
    }

    pub(super) fn unopened(log: Log) -> Self {
        Self(Archive::new(log, None))
    }
}

impl AuditLog for DatabaseAuditLog {
    fn append(&self, caller: &str, leaf: Vec<u8>) -> Started<Result<(), String>> {
        // An export has a record a line.
        if leaf.is_empty() || memchr::memchr2(b'\n', b'\r', &leaf).is_some() {
            return Box::pin(ready(Err("a record must be one line".into())));
        }
        if StandIn::claimed_by(&leaf).is_some() {
            return Box::pin(ready(Err("only the log itself may write a stand-in".into())));
        }
        let appended = self.0.append(Batch { caller: caller.into(), leaves: vec![leaf], is_remote: false });
        Box::pin(async { appended.await.map(drop).map_err(|error| error.to_string()) })
    }

    fn archive(&self) -> Option<Archive> {
        Some(self.0.clone())
    }
}

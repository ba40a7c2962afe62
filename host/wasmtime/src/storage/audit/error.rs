//! What can be wrong with a log.

use crate::{DataDir, StorageError};

/// Why the log could not be read, extended or proved.
#[derive(Clone, Debug, thiserror::Error)]
pub enum AuditError {
    /// A file cannot be used.
    #[error(transparent)]
    Storage(#[from] StorageError),
    /// The log is not as its writers left it.
    #[error(transparent)]
    Tampered(#[from] Tampering),
    /// A proof was asked for a record that the log does not hold.
    #[error("the log has no record {0}")]
    NoSuchRecord(String),
    /// A running log did not do the work.
    #[error("the log cannot be used: {0}")]
    Unavailable(String),
}

impl AuditError {
    pub(super) fn dropped(index: u64) -> Self {
        Self::NoSuchRecord(format!("{index} any more: retention dropped it"))
    }

    pub(super) fn in_log_of(self, data_dir: &DataDir) -> StorageError {
        match self {
            Self::Storage(error) => error,
            other => StorageError::at(&data_dir.audit_log_path())(format!(
                "{other}. Restore the log, or move every audit.* file aside to start a new one"
            )),
        }
    }
}

/// How a log differs from what was written. Records are numbered from 0.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum Tampering {
    #[error("record {index} (id {id}) was edited")]
    Edited { index: u64, id: String },
    #[error("record {index} was removed")]
    Removed { index: u64 },
    #[error("record {index} (id {id}) was reordered: it is now at {found_at}")]
    Reordered { index: u64, id: String, found_at: u64 },
    #[error("record {index} (id {id}) was added without the log's key")]
    Added { index: u64, id: String },
    #[error("the log was cut off at record {index}: it had {size} records")]
    CutOff { index: u64, size: u64 },
    #[error("the log was rewritten: its first {size} records are not those that it vouched for")]
    Rewritten { size: u64 },
    #[error("the hashes stored with record {index} were changed")]
    Hashes { index: u64 },
    #[error("the hashes kept for the {first} dropped records were changed")]
    Dropped { first: u64 },
    #[error("the stored tree does not match the log's head")]
    Tree,
    #[error("the log's head was changed or removed, or audit.key is not its key")]
    Head,
    #[error("audit.head was changed or removed, so the log may have been cut off")]
    Anchor,
    #[error("the log was deleted or emptied, and its key remains")]
    Deleted,
    #[error("the log's key, audit.key, is missing")]
    NoKey,
    #[error("the log's key was changed or removed in the database")]
    SealedKey,
    #[error("the log of replica {replica} was removed")]
    LogRemoved { replica: String },
    #[error("the list of the replicas' logs was changed, so one may have been removed")]
    LogList,
}

//! Opens or creates a log's files in a data directory.
//!
//! The key is made last. So a log with no key and no record was never finished, and a key with no log means
//! that the log was deleted.

use std::path::{Path, PathBuf};

use safety_stack_transparency::{Frontier, PublicKey};

use super::anchor::Anchor;
use super::keys::{LogKey, Purpose, claimed_size};
use super::locked_file::LockedFile;
use super::sqlite::SqliteStore;
use super::store::{Access, AuditStore, transaction};
use super::{AuditError, Ledger, Tampering};
use crate::storage::data_dir::{read_key, write_key};
use crate::storage::{create_private_folder, random_content_key};
use crate::{DataDir, StorageError};

impl DataDir {
    /// Whether a log was begun here, whatever has become of it since.
    pub fn has_audit_log(&self) -> bool {
        [self.audit_log_path(), key_path(self), anchor_path(self)].iter().any(|path| !is_absent(path))
    }

    /// The key that verifies this log's checkpoints and proofs.
    pub fn audit_public_key(&self) -> Result<PublicKey, AuditError> {
        Ok(log_key(self)?.signer().map_err(StorageError::at(&key_path(self)))?.public_key().clone())
    }
}

impl Ledger {
    /// Opens a data directory's log. It creates nothing.
    pub fn open(data_dir: &DataDir) -> Result<Self, AuditError> {
        let (key, path) = (log_key(data_dir)?, data_dir.audit_log_path());
        let store = if is_absent(&path) { None } else { SqliteStore::open(&path)? };
        Ok(Self {
            store: Box::new(store.ok_or(Tampering::Deleted)?),
            signer: key.signer().map_err(StorageError::at(&key_path(data_dir)))?,
            anchor: Anchor { path: anchor_path(data_dir), key: key.clone() },
            key,
        })
    }

    /// Opens a data directory's log, or starts one if it never had any.
    pub fn open_or_create(data_dir: &DataDir) -> Result<Self, AuditError> {
        if is_absent(&key_path(data_dir)) {
            create(data_dir)?;
        }
        Self::open(data_dir)
    }
}

fn create(data_dir: &DataDir) -> Result<(), AuditError> {
    let (key_path, anchor_path) = (key_path(data_dir), anchor_path(data_dir));
    create_private_folder(data_dir.path()).map_err(StorageError::at(data_dir.path()))?;
    let anchor = LockedFile::to_update_or_create(&anchor_path).map_err(StorageError::at(&anchor_path))?;
    // Another process may have got the lock first.
    if !is_absent(&key_path) {
        return Ok(());
    }
    let anchored = claimed_size(&anchor.read().map_err(StorageError::at(&anchor_path))?);
    let store = SqliteStore::open_or_create(&data_dir.audit_log_path())?;
    if [anchored, claimed_size(&store.head()?), Some(store.end()?)].into_iter().flatten().any(|size| size > 0) {
        return Err(Tampering::NoKey.into());
    }
    let secret = random_content_key().map_err(StorageError::at(&key_path))?;
    let (key, empty) = (LogKey::new(&secret), Frontier::default().head());
    transaction(&store, Access::Write, || store.set_head(&key.seal_head(Purpose::Head, empty)))?;
    let sealed = key.seal_head(Purpose::Anchor, empty);
    let written = anchor.clear().and_then(|()| anchor.overwrite(&sealed)).and_then(|()| anchor.sync());
    written.map_err(StorageError::at(&anchor_path))?;
    Ok(write_key(&key_path, &secret).map_err(StorageError::at(&key_path))?)
}

fn log_key(data_dir: &DataDir) -> Result<LogKey, AuditError> {
    let path = key_path(data_dir);
    if is_absent(&path) { Err(Tampering::NoKey.into()) } else { Ok(LogKey::new(&read_key(&path)?)) }
}

fn is_absent(path: &Path) -> bool {
    path.try_exists().is_ok_and(|exists| !exists)
}

fn key_path(data_dir: &DataDir) -> PathBuf {
    data_dir.path().join("audit.key")
}

fn anchor_path(data_dir: &DataDir) -> PathBuf {
    data_dir.path().join("audit.head")
}

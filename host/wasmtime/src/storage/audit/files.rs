//! Opens or creates a log's files in a data directory.
//!
//! The key is made last. So a log with no key and no record was never finished, and a key with no log means
//! that the log was deleted.

use std::any::Any;
use std::fmt::Display;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use safety_stack_transparency::{Frontier, KeyHistory};

use super::custody::{AnchorUpdate, Custody, read_keys, sealed_anchor};
use super::keys::{Head, Purpose};
use super::locked_file::LockedFile;
use super::sqlite::SqliteStore;
use super::store::{Access, AuditStore, Stored, transaction};
use super::{AuditError, Ledger, Tampering};
use crate::storage::data_dir::{replace_key, write_key};
use crate::storage::{create_private_folder, random_content_key};
use crate::{DataDir, StorageError};

impl DataDir {
    /// Whether a log was begun here, whatever has become of it since.
    pub fn has_audit_log(&self) -> bool {
        let Files { key, anchor, .. } = Files::of(self);
        [self.audit_log_path(), key, anchor].iter().any(|path| !is_absent(path))
    }

    /// The keys that verify this log's checkpoints and proofs.
    pub fn audit_keys(&self) -> Result<KeyHistory, AuditError> {
        let files = Files::of(self);
        Ok(read_keys(&files, files.keys()?)?.history)
    }
}

impl Ledger {
    /// Opens a data directory's log. It creates nothing.
    pub fn open(data_dir: &DataDir) -> Result<Self, AuditError> {
        let (files, path) = (Files::of(data_dir), data_dir.audit_log_path());
        files.keys()?;
        let store = if is_absent(&path) { None } else { SqliteStore::open(&path)? };
        Self::new(Box::new(store.ok_or(Tampering::Deleted)?), Box::new(files))
    }

    /// Opens a data directory's log, or starts one if it never had any.
    pub fn open_or_create(data_dir: &DataDir) -> Result<Self, AuditError> {
        let files = Files::of(data_dir);
        if is_absent(&files.key) {
            create(data_dir, &files)?;
        }
        Self::open(data_dir)
    }
}

fn create(data_dir: &DataDir, files: &Files) -> Result<(), AuditError> {
    create_private_folder(data_dir.path()).map_err(StorageError::at(data_dir.path()))?;
    let anchor = LockedFile::to_update_or_create(&files.anchor).map_err(StorageError::at(&files.anchor))?;
    // Another process may have got the lock first.
    if !is_absent(&files.key) {
        return Ok(());
    }
    let anchored = anchor.read().map_err(StorageError::at(&files.anchor))?;
    let secret = random_content_key().map_err(StorageError::at(&files.key))?;
    let (keys, tree) = (read_keys(files, secret.into())?, Frontier::default().head());
    let store = SqliteStore::open_or_create(&data_dir.audit_log_path())?;
    transaction(&store, Access::Write, |tip| {
        let has_records = |sealed: &[u8]| Head::claimed_by(sealed).is_some_and(|head| head.tree.size > 0);
        if tip.end > 0 || has_records(&tip.head) || has_records(&anchored) {
            return Err(AuditError::from(Tampering::NoKey));
        }
        Ok(store.append(&[], &keys.seal_head(Purpose::Head, Head { tree, first: 0 }))?)
    })?;
    let sealed = sealed_anchor(&keys, tree);
    let written = anchor.clear().and_then(|()| anchor.overwrite(&sealed)).and_then(|()| anchor.sync());
    written.map_err(StorageError::at(&files.anchor))?;
    Ok(write_key(&files.key, &secret).map_err(StorageError::at(&files.key))?)
}

struct Files {
    key: PathBuf,
    anchor: PathBuf,
    lock: PathBuf,
}

impl Files {
    fn of(data_dir: &DataDir) -> Self {
        let [key, anchor, lock] = ["audit.key", "audit.head", "audit.lock"].map(|name| data_dir.path().join(name));
        Self { key, anchor, lock }
    }

    fn at_anchor<T>(&self, outcome: io::Result<T>) -> Result<T, AuditError> {
        outcome.map_err(|error| failure(&self.anchor, &error, Tampering::Anchor))
    }
}

impl Custody for Files {
    fn keys(&self) -> Result<Vec<u8>, AuditError> {
        fs::read(&self.key).map_err(|error| failure(&self.key, &error, Tampering::NoKey))
    }

    fn store_keys(&self, keys: &[u8]) -> Stored<()> {
        replace_key(&self.key, keys).map_err(StorageError::at(&self.key))
    }

    fn key_failure(&self, cause: &dyn Display) -> StorageError {
        StorageError::at(&self.key)(cause)
    }

    fn anchor(&self) -> Result<Vec<u8>, AuditError> {
        self.at_anchor(LockedFile::to_read(&self.anchor).and_then(|file| file.read()))
    }

    fn update_anchor(&self, update: AnchorUpdate<'_>) -> Result<(), AuditError> {
        let file = self.at_anchor(LockedFile::to_update(&self.anchor))?;
        update(&self.at_anchor(file.read())?)?.map_or(Ok(()), |sealed| self.at_anchor(file.overwrite(&sealed)))
    }

    fn sync_anchor(&self) -> Result<(), AuditError> {
        self.at_anchor(LockedFile::to_update(&self.anchor).and_then(|file| file.sync()))
    }

    fn lock_for_upkeep(&self) -> Stored<Box<dyn Any>> {
        Ok(Box::new(LockedFile::wait_for(&self.lock).map_err(StorageError::at(&self.lock))?))
    }
}

fn failure(path: &Path, error: &io::Error, if_missing: Tampering) -> AuditError {
    if error.kind() == ErrorKind::NotFound { if_missing.into() } else { StorageError::at(path)(error).into() }
}

fn is_absent(path: &Path) -> bool {
    path.try_exists().is_ok_and(|exists| !exists)
}

//! A replica's keys and anchor. The keys are in the database, encrypted. The anchor must be somewhere else: it is in
//! memory and, if a data directory can be written, in a file.
//!
//! Another machine can rotate the keys, so the anchor is kept bare and sealed only when the ledger asks for it.

use std::any::Any;
use std::fmt::Display;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use std::{io, thread};

use safety_stack_transparency::{Frontier, TreeHead};

use super::store::PostgresStore;
use crate::StorageError;
use crate::storage::audit::custody::{AnchorUpdate, Custody, read_keys, sealed_anchor};
use crate::storage::audit::keys::{Head, Keys};
use crate::storage::audit::locked_file::LockedFile;
use crate::storage::audit::store::Stored;
use crate::storage::audit::{AuditError, Tampering};
use crate::storage::create_private_folder;
use crate::storage::postgres::Lock;

const RETRY_UPKEEP_EVERY: Duration = Duration::from_millis(200);

/// The keys as the latest transaction found them.
#[derive(Default)]
pub struct KeptKeys {
    latest: Mutex<(Vec<u8>, Option<Arc<Keys>>)>,
    /// Saves an append a round trip after its commit.
    is_recent_enough: AtomicBool,
}

impl KeptKeys {
    pub fn note(&self, sealed: Vec<u8>) {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        if latest.0 != sealed {
            *latest = (sealed, None);
        }
    }
}

impl PostgresStore {
    fn current_keys(&self) -> Result<Arc<Keys>, AuditError> {
        if !self.is_in_transaction() && !self.keys.is_recent_enough.load(Ordering::Relaxed) {
            self.keys.note(self.first("SELECT keys FROM logs WHERE log = $1", &[&self.log])?.unwrap_or_default());
        }
        let (sealed, opened) = &mut *self.keys.latest.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(keys) = opened {
            return Ok(keys.clone());
        }
        let stored = self.replica.cipher().open(&self.replica.name, sealed).ok_or(Tampering::SealedKey)?;
        Ok(opened.insert(Arc::new(read_keys(self, stored)?)).clone())
    }

    fn anchor_path(&self) -> io::Result<PathBuf> {
        let (postgres, name) = (&self.replica.postgres, &self.replica.name);
        let database =
            hex::encode(postgres.secret().derive("anchor", format!("{} {name}", postgres.shown()).as_bytes()));
        let folder = postgres.data_dir().ok_or(io::ErrorKind::NotFound)?.path().join("replicas");
        // The digest alone tells files apart, so a name from the database cannot lead out of the folder.
        let label: String = name.chars().filter(|letter| letter.is_ascii_alphanumeric() || *letter == '-').collect();
        Ok(folder.join(format!("{label:.64}.{database:.16}.head")))
    }

    /// The furthest that this machine has seen the log come, after it has seen `committed`.
    fn furthest(&self, committed: Option<TreeHead>) -> TreeHead {
        let on_file = || read_head(&LockedFile::to_read(&self.anchor_path().ok()?).ok()?);
        let mut anchors = self.replica.postgres.anchors();
        let entry = anchors.entry(self.replica.name.clone());
        let known = entry.or_insert_with(|| on_file().unwrap_or_else(|| Frontier::default().head()));
        if let Some(committed) = committed.filter(|committed| committed.size > known.size) {
            *known = committed;
        }
        *known
    }

    fn write_anchor(&self, head: TreeHead) -> io::Result<LockedFile> {
        let path = self.anchor_path()?;
        let file = LockedFile::to_update_or_create(&path).or_else(|error| {
            create_private_folder(path.parent().ok_or(error)?).and_then(|()| LockedFile::to_update_or_create(&path))
        })?;
        if read_head(&file).is_none_or(|written| written.size < head.size) {
            file.overwrite(&[head.size.to_be_bytes().as_slice(), &head.root].concat())?;
        }
        Ok(file)
    }
}

impl Custody for PostgresStore {
    fn keys(&self) -> Result<Vec<u8>, AuditError> {
        Ok(self.current_keys()?.stored().into())
    }

    fn store_keys(&self, keys: &[u8]) -> Stored<()> {
        let sealed = self.worded(self.replica.cipher().seal(&self.replica.name, keys))?;
        self.query("UPDATE logs SET keys = $2 WHERE log = $1", &[&self.log, &sealed]).map(|_| self.keys.note(sealed))
    }

    fn key_failure(&self, cause: &dyn Display) -> StorageError {
        self.replica.postgres.failure(format!("the key of replica {}: {cause}", self.replica.name))
    }

    fn anchor(&self) -> Result<Vec<u8>, AuditError> {
        Ok(sealed_anchor(&*self.current_keys()?, self.furthest(None)))
    }

    fn update_anchor(&self, update: AnchorUpdate<'_>) -> Result<(), AuditError> {
        self.keys.is_recent_enough.store(true, Ordering::Relaxed);
        let updated = self.anchor().and_then(|sealed| update(&sealed));
        self.keys.is_recent_enough.store(false, Ordering::Relaxed);
        if let Some(head) = updated?.as_deref().and_then(Head::claimed_by) {
            // A replica need not have a disk.
            let _ = self.write_anchor(self.furthest(Some(head.tree)));
        }
        Ok(())
    }

    fn sync_anchor(&self) -> Result<(), AuditError> {
        let _ = self.write_anchor(self.furthest(None)).and_then(|file| file.sync());
        Ok(())
    }

    fn lock_for_upkeep(&self) -> Stored<Box<dyn Any>> {
        let (session, lock) = (self.replica.postgres.session()?, Lock::Upkeep(self.log).key());
        while self.worded(session.query("SELECT WHERE pg_try_advisory_lock($1)", &[&lock]))?.is_empty() {
            thread::sleep(RETRY_UPKEEP_EVERY);
        }
        // Closing the connection frees the lock.
        session.retire();
        Ok(Box::new(session))
    }
}

fn read_head(file: &LockedFile) -> Option<TreeHead> {
    let bytes = file.read().ok()?;
    let (size, root) = bytes.split_first_chunk()?;
    Some(TreeHead { size: u64::from_be_bytes(*size), root: root.try_into().ok()? })
}

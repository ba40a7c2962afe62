//! What a log keeps apart from its records: its key, and its anchor.
//!
//! The anchor is the latest head again, so that putting back an older database is noticed. It moves only after a
//! commit. So the database is never behind it, if it is read first.

use std::any::Any;
use std::cell::RefCell;
use std::fmt::Display;
use std::sync::Arc;

use safety_stack_transparency::TreeHead;

use super::keys::{Head, Keys, Purpose};
use super::store::{AuditStore, Stored};
use super::{AuditError, Ledger, Tampering};
use crate::StorageError;

/// Gives what to store in place of a sealed anchor, if anything.
pub type AnchorUpdate<'a> = &'a dyn Fn(&[u8]) -> Result<Option<Vec<u8>>, AuditError>;

pub trait Custody: Send {
    /// The bytes of the [`Keys`]. In a transaction that writes, they must be the latest stored by any process.
    fn keys(&self) -> Result<Vec<u8>, AuditError>;
    /// Replaces them at once, and durably by the end of any transaction under way.
    fn store_keys(&self, keys: &[u8]) -> Stored<()>;
    /// Names the keys' place in a failure.
    fn key_failure(&self, cause: &dyn Display) -> StorageError;

    fn anchor(&self) -> Result<Vec<u8>, AuditError>;
    /// No other update may come between the read and the write.
    fn update_anchor(&self, update: AnchorUpdate<'_>) -> Result<(), AuditError>;
    fn sync_anchor(&self) -> Result<(), AuditError>;

    /// Waits for other retention, erasure or rotation, and keeps it out until the value is dropped. Appends go on.
    fn lock_for_upkeep(&self) -> Stored<Box<dyn Any>>;
}

pub fn sealed_anchor(keys: &Keys, tree: TreeHead) -> Vec<u8> {
    keys.seal_head(Purpose::Anchor, Head { tree, first: 0 })
}

pub fn read_keys(custody: &dyn Custody, stored: Vec<u8>) -> Stored<Keys> {
    Keys::read(stored).map_err(|error| custody.key_failure(&error))
}

impl Ledger {
    pub(crate) fn new(store: Box<dyn AuditStore>, custody: Box<dyn Custody>) -> Result<Self, AuditError> {
        let keys = RefCell::new(Arc::new(read_keys(&*custody, custody.keys()?)?));
        Ok(Self { store, custody, keys, written: RefCell::default() })
    }

    /// The keys as they are now. Another process may have rotated them.
    pub(super) fn keys(&self) -> Result<Arc<Keys>, AuditError> {
        let (stored, mut keys) = (self.custody.keys()?, self.keys.borrow_mut());
        if keys.stored() != stored {
            *keys = Arc::new(read_keys(&*self.custody, stored)?);
        }
        Ok(keys.clone())
    }

    pub(super) fn anchored(&self) -> Result<TreeHead, AuditError> {
        let sealed = self.custody.anchor()?;
        open_anchor(&*self.keys()?, &sealed)
    }

    /// Moves on to a committed head, unless another process has gone further.
    pub(super) fn advance_anchor(&self, head: TreeHead) -> Result<(), AuditError> {
        self.custody.update_anchor(&|sealed| {
            // Keys that were read earlier could put back a seal that a rotation has retired.
            let keys = self.keys()?;
            let size = open_anchor(&keys, sealed)?.size;
            Ok((size < head.size || (size == head.size && keys.is_rotating())).then(|| sealed_anchor(&keys, head)))
        })
    }
}

fn open_anchor(keys: &Keys, sealed: &[u8]) -> Result<TreeHead, AuditError> {
    Ok(keys.open_head(Purpose::Anchor, sealed).ok_or(Tampering::Anchor)?.tree)
}

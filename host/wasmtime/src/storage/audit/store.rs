//! What a database must do to hold the log. Hashing, sealing and checking all happen above it.

use std::ops::{ControlFlow, Range};

use safety_stack_transparency::TreeHead;

use super::labels::Labels;
use crate::StorageError;

pub type Stored<T> = Result<T, StorageError>;

/// A record as stored. None of it is trusted when read.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub index: u64,
    pub labels: Labels<'a>,
    pub leaf: &'a [u8],
    /// The hashes of the tree's nodes that this leaf completed, from its own up.
    pub nodes: &'a [u8],
    pub seal: &'a [u8],
}

#[derive(Clone, Copy)]
pub enum Access {
    /// Sees one moment of the log.
    Read,
    /// Also keeps out every other writer, in any process.
    Write,
}

pub trait AuditStore: Send {
    fn begin(&self, access: Access) -> Stored<()>;
    /// Returns once this transaction's writes, and all before them, are durable.
    fn commit(&self) -> Stored<()>;
    fn roll_back(&self);

    /// The sealed head, which is empty in a new store.
    fn head(&self) -> Stored<Vec<u8>>;
    fn set_head(&self, sealed: &[u8]) -> Stored<()>;

    fn append(&self, row: Row<'_>) -> Stored<()>;
    /// One more than the highest index.
    fn end(&self) -> Stored<u64>;
    /// Visits rows in order. It does not hold up writers, however many there are.
    fn read(&self, indexes: Range<u64>, visit: &mut dyn FnMut(Row<'_>) -> ControlFlow<()>) -> Stored<()>;
    /// The first record with this id.
    fn index_of(&self, id: &str) -> Stored<Option<u64>>;
    /// Any record whose id is this UUID, alone or with a suffix.
    fn index_of_stem(&self, stem: &str) -> Stored<Option<u64>>;
    /// In order, up to `limit` of a caller's records of one session, after the first `skip`. It reads no others.
    fn indexes_in_session(&self, caller: &str, session: &str, skip: u32, limit: u32) -> Stored<Vec<u64>>;
    /// One row's [`Row::nodes`], which are empty if there is no such row.
    fn nodes(&self, index: u64) -> Stored<Vec<u8>>;

    /// Notes a head that is about to be signed. It always writes, so that the commit syncs.
    fn add_checkpoint(&self, head: TreeHead) -> Stored<()>;
    /// The smallest noted head of at least this size.
    fn checkpoint_from(&self, size: u64) -> Stored<Option<TreeHead>>;
}

/// Commits if `work` succeeds, and otherwise leaves the store as it was.
pub fn transaction<T, E: From<StorageError>>(
    store: &dyn AuditStore,
    access: Access,
    work: impl FnOnce() -> Result<T, E>,
) -> Result<T, E> {
    store.begin(access)?;
    work().and_then(|output| Ok(store.commit().map(|()| output)?)).inspect_err(|_| store.roll_back())
}

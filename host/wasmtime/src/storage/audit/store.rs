//! What a database must do to hold the log. Hashing, sealing and checking all happen above it.
//!
//! An append is `begin`, `append` and `commit`, however many records it has. A method that is called outside a
//! transaction is one of its own.

use std::ops::{ControlFlow, Range};
use std::thread;
use std::time::{Duration, Instant};

use safety_stack_transparency::TreeHead;

use super::labels::Labels;
use crate::StorageError;

/// SQLite tries a lock again at least this often.
const LONGEST_PAUSE: Duration = Duration::from_millis(100);

pub type Stored<T> = Result<T, StorageError>;
pub type Visit<'a> = &'a mut dyn FnMut(Row<'_>) -> ControlFlow<()>;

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

/// Where a record is, among the logs that share a database.
pub struct Place {
    /// `None` for the log that was asked.
    pub replica: Option<String>,
    pub index: u64,
}

/// The end of the log, as a transaction finds it.
pub struct Tip {
    /// The sealed head, which is empty in a new store.
    pub head: Vec<u8>,
    /// One more than the highest index of a row, or 0.
    pub end: u64,
}

#[derive(Clone, Copy)]
pub enum Access {
    /// Sees one moment of the log.
    Read,
    /// Also keeps out every other writer, in any process.
    Write,
}

pub trait AuditStore: Send {
    fn begin(&self, access: Access) -> Stored<Tip>;
    /// Returns once this transaction's writes, and all before them, are durable.
    fn commit(&self) -> Stored<()>;
    fn roll_back(&self);

    /// Adds the rows, which may be none, and sets the sealed head.
    fn append(&self, rows: &[Row<'_>], head: &[u8]) -> Stored<()>;
    /// Overwrites the rows that have these indexes.
    fn replace(&self, rows: &[Row<'_>]) -> Stored<()>;
    /// Deletes rows. [`nodes`](Self::nodes) goes on answering for those in `keep_nodes`.
    fn remove(&self, indexes: Range<u64>, keep_nodes: &[u64]) -> Stored<()>;
    /// Gives back the space of removed rows, without holding up writers. It is called outside any transaction.
    fn reclaim(&self) -> Stored<()>;
    /// Like [`reclaim`](Self::reclaim), and leaves no copy of what was replaced or removed, as far as the database
    /// allows. Rows may be appended meanwhile, but none is replaced or removed.
    fn scrub(&self) -> Stored<()>;

    /// Visits rows in order. It does not hold up writers, however many there are.
    fn read(&self, indexes: Range<u64>, visit: Visit<'_>) -> Stored<()>;
    /// Visits the rows whose id is one of these UUIDs, alone or with a suffix after a dot, in any order.
    /// It covers every log in the database.
    fn read_stems(&self, stems: &[&str], visit: Visit<'_>) -> Stored<()>;
    /// The first record with this id.
    fn index_of(&self, id: &str) -> Stored<Option<u64>>;
    /// Like [`index_of`](Self::index_of), in every log in the database.
    fn place_of(&self, id: &str) -> Stored<Option<Place>> {
        Ok(self.index_of(id)?.map(|index| Place { replica: None, index }))
    }
    /// In order, up to `limit` of a caller's records of one session in any log, after the first `skip`. It reads no others.
    fn places_in_session(&self, caller: &str, session: &str, skip: u32, limit: u32) -> Stored<Vec<Place>>;
    /// One row's [`Row::nodes`], which are empty if there is no such row and they were not kept.
    fn nodes(&self, index: u64) -> Stored<Vec<u8>>;

    /// Notes a head that is about to be signed. It always writes, so that the commit syncs.
    fn add_checkpoint(&self, head: TreeHead) -> Stored<()>;
    /// The smallest noted head of at least this size.
    fn checkpoint_from(&self, size: u64) -> Stored<Option<TreeHead>>;

    /// One of a few small values that are kept with the log. It is empty until it is set.
    fn value(&self, name: &str) -> Stored<Vec<u8>>;
    fn set_value(&self, name: &str, value: &[u8]) -> Stored<()>;
}

/// Commits if `work` succeeds, and otherwise leaves the store as it was.
pub fn transaction<T, E: From<StorageError>>(
    store: &dyn AuditStore,
    access: Access,
    work: impl FnOnce(Tip) -> Result<T, E>,
) -> Result<T, E> {
    let done = store.begin(access).map_err(E::from).and_then(work);
    done.and_then(|output| Ok(store.commit().map(|()| output)?)).inspect_err(|_| store.roll_back())
}

pub fn tip(store: &dyn AuditStore) -> Stored<Tip> {
    transaction(store, Access::Read, Ok)
}

/// Runs one of many transactions, and then leaves the lock free for as long as that held it.
pub fn giving_way<T>(work: impl FnOnce() -> T) -> T {
    let started = Instant::now();
    let output = work();
    thread::sleep(started.elapsed().min(LONGEST_PAUSE));
    output
}

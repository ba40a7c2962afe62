//! Reads records as they are stored, without a key and without checking them.

use std::collections::VecDeque;
use std::ops::Range;

use super::retention::DROPPED;
use super::rows::page;
use super::sqlite::SqliteStore;
use super::store::{Access, AuditStore, Stored, tip, transaction};
use crate::{DataDir, StorageError};

/// What a reader comes to next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Entry {
    /// An index, and the record there or, if it was erased, its stand-in.
    Record(u64, Vec<u8>),
    /// These indexes were dropped by retention. The stand-in is for all that come before their end.
    Dropped(Range<u64>, Vec<u8>),
}

/// Yields the leaves that the log held when it was opened, oldest first, in constant memory.
///
/// It holds no lock between pages, so a slow consumer does not hold up the writers.
pub struct AuditReader {
    store: Box<dyn AuditStore>,
    page: VecDeque<Entry>,
    unread: Range<u64>,
    first: u64,
}

impl AuditReader {
    /// Opens an existing log. It creates nothing.
    pub fn open(data_dir: &DataDir) -> Result<Self, StorageError> {
        let path = data_dir.audit_log_path();
        Self::of(Box::new(SqliteStore::open(&path)?.ok_or("it holds no log").map_err(StorageError::at(&path))?))
    }

    pub(crate) fn of(store: Box<dyn AuditStore>) -> Stored<Self> {
        let mut reader = Self { store, page: VecDeque::new(), unread: 0..0, first: 0 };
        reader.catch_up().map(|()| reader)
    }

    /// The index of the oldest record that retention has left.
    pub fn first(&self) -> u64 {
        self.first
    }

    /// The index at which it stops.
    pub fn end(&self) -> u64 {
        self.unread.end
    }

    /// Goes on from this index.
    #[must_use]
    pub fn starting_at(mut self, index: u64) -> Self {
        self.page.clear();
        self.unread.start = index;
        self
    }

    /// Takes in what has been appended since it was opened or last caught up.
    pub fn catch_up(&mut self) -> Result<(), StorageError> {
        let tip = tip(&*self.store)?;
        (self.first, self.unread.end) = (tip.first(), tip.end);
        Ok(())
    }

    /// Yields each leaf with its index.
    pub fn indexed(mut self) -> impl Iterator<Item = Result<(u64, Vec<u8>), StorageError>> {
        std::iter::from_fn(move || self.next_indexed())
    }

    /// Like the iterator, but it also tells of what was dropped before it could be read.
    pub fn next_entry(&mut self) -> Result<Option<Entry>, StorageError> {
        if self.page.is_empty() {
            self.page = entries(&*self.store, self.unread.clone()).inspect_err(|_| self.unread.end = 0)?.into();
            self.unread.start = self.page.back().map_or(self.unread.start, Entry::end);
        }
        Ok(self.page.pop_front())
    }

    fn next_indexed(&mut self) -> Option<Result<(u64, Vec<u8>), StorageError>> {
        loop {
            match self.next_entry().transpose()? {
                Ok(Entry::Record(index, leaf)) => return Some(Ok((index, leaf))),
                Ok(Entry::Dropped(..)) => {}
                Err(error) => return Some(Err(error)),
            }
        }
    }
}

impl Entry {
    /// The index that follows it.
    pub fn end(&self) -> u64 {
        match self {
            Self::Record(index, _) => index + 1,
            Self::Dropped(indexes, _) => indexes.end,
        }
    }
}

/// The next few, as of one moment.
fn entries(store: &dyn AuditStore, unread: Range<u64>) -> Stored<Vec<Entry>> {
    if unread.is_empty() {
        return Ok(Vec::new());
    }
    transaction(store, Access::Read, |tip| {
        Ok(match tip.first() {
            first if first > unread.start => vec![Entry::Dropped(unread.start..first, store.value(DROPPED)?)],
            _ => page(store, unread)?.into_iter().map(|row| Entry::Record(row.index, row.leaf)).collect(),
        })
    })
}

impl Iterator for AuditReader {
    type Item = Result<Vec<u8>, StorageError>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.next_indexed()?.map(|(_, leaf)| leaf))
    }
}

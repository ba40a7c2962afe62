//! Reads records as they are stored, without a key and without checking them.

use std::collections::VecDeque;
use std::ops::{ControlFlow, Range};

use super::sqlite::SqliteStore;
use super::store::AuditStore;
use crate::{DataDir, StorageError};

/// How much a reader holds at once, give or take one record.
const PAGE_BYTES: usize = 1 << 20;

/// Yields the leaves that the log held when it was opened, oldest first, in constant memory.
///
/// It holds no lock between pages, so a slow consumer does not hold up the writers.
pub struct AuditReader {
    store: Box<dyn AuditStore>,
    page: VecDeque<(u64, Vec<u8>)>,
    unread: Range<u64>,
}

impl AuditReader {
    /// Opens an existing log. It creates nothing.
    pub fn open(data_dir: &DataDir) -> Result<Self, StorageError> {
        let path = data_dir.audit_log_path();
        let store = SqliteStore::open(&path)?.ok_or("it holds no log").map_err(StorageError::at(&path))?;
        Ok(Self { unread: 0..store.end()?, store: Box::new(store), page: VecDeque::new() })
    }

    /// Yields each leaf with its index.
    pub fn indexed(mut self) -> impl Iterator<Item = Result<(u64, Vec<u8>), StorageError>> {
        std::iter::from_fn(move || self.next_indexed())
    }

    fn next_indexed(&mut self) -> Option<Result<(u64, Vec<u8>), StorageError>> {
        if self.page.is_empty() {
            let mut bytes = 0;
            let read = self.store.read(self.unread.clone(), &mut |row| {
                self.page.push_back((row.index, row.leaf.to_vec()));
                self.unread.start = row.index + 1;
                bytes += row.leaf.len() + 1;
                if bytes < PAGE_BYTES { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
            if let Err(error) = read {
                self.unread.end = 0;
                return Some(Err(error));
            }
        }
        self.page.pop_front().map(Ok)
    }
}

impl Iterator for AuditReader {
    type Item = Result<Vec<u8>, StorageError>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.next_indexed()?.map(|(_, leaf)| leaf))
    }
}

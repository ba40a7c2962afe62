//! The audit log: each record's exact bytes, in order.

use std::collections::VecDeque;
use std::path::PathBuf;

use rusqlite::{Connection, OpenFlags};

use super::database::{Format, LOCK_TIMEOUT};
use super::writer::{Store, Writer};
use crate::{AuditLog, DataDir, Started, StorageError};

const FORMAT: Format = Format {
    version: 1,
    schema: "CREATE TABLE records (position INTEGER PRIMARY KEY, leaf BLOB NOT NULL)",
    synchronous: "FULL",
};

/// How much a reader holds at once, give or take one record.
const PAGE_BYTES: usize = 1 << 20;

/// The log in a data directory. Several processes may append to it at once.
pub struct SqliteAuditLog(Writer<Records>);

impl SqliteAuditLog {
    /// Opens the log, creating it if need be.
    pub fn open(data_dir: &DataDir) -> Result<Self, StorageError> {
        let path = data_dir.audit_log_path();
        let connection = FORMAT.open(&path)?;
        Ok(Self(Writer::new(Records(path), Some(connection))))
    }

    /// Like [`open`](Self::open), but it is appends that fail, for as long as the log cannot be opened.
    pub fn open_on_first_append(data_dir: &DataDir) -> Self {
        Self(Writer::new(Records(data_dir.audit_log_path()), None))
    }
}

impl AuditLog for SqliteAuditLog {
    fn append(&self, leaf: Vec<u8>) -> Started<Result<(), String>> {
        self.0.submit(leaf)
    }
}

#[derive(Clone)]
struct Records(PathBuf);

impl Store for Records {
    type Operation = Vec<u8>;
    type Output = ();
    const THREAD_NAME: &str = "audit-writer";

    fn open(&self) -> Result<Connection, String> {
        FORMAT.open(&self.0).map_err(|error| error.to_string())
    }

    fn apply(&self, transaction: &Connection, leaves: Vec<Vec<u8>>) -> rusqlite::Result<Vec<()>> {
        let mut insert = transaction.prepare_cached("INSERT INTO records (leaf) VALUES (?)")?;
        leaves.into_iter().map(|leaf| insert.execute([leaf]).map(drop)).collect()
    }
}

/// Yields the leaves that the log held when it was opened, oldest first, in constant memory.
///
/// It holds no lock between pages, so a slow consumer does not hold up the writers' checkpoints.
pub struct AuditReader {
    connection: Connection,
    path: PathBuf,
    page: VecDeque<Vec<u8>>,
    position: i64,
    last_position: i64,
}

impl AuditReader {
    /// Opens an existing log. It creates nothing.
    pub fn open(data_dir: &DataDir) -> Result<Self, StorageError> {
        let path = data_dir.audit_log_path();
        path.metadata().map_err(StorageError::at(&path))?;
        let flags = OpenFlags::default().difference(OpenFlags::SQLITE_OPEN_CREATE);
        let connection = Connection::open_with_flags(&path, flags).map_err(StorageError::at(&path))?;
        connection.busy_timeout(LOCK_TIMEOUT).map_err(StorageError::at(&path))?;
        let last_position = match FORMAT.stored_version(&connection, &path)? {
            0 => 0,
            _ => (connection.query_row("SELECT coalesce(max(position), 0) FROM records", [], |row| row.get(0)))
                .map_err(StorageError::at(&path))?,
        };
        Ok(Self { connection, path, page: VecDeque::new(), position: 0, last_position })
    }

    fn read_page(&mut self) -> rusqlite::Result<()> {
        let mut select = self.connection.prepare_cached(
            "SELECT position, CAST(leaf AS BLOB) FROM records WHERE position > ? AND position <= ? ORDER BY position",
        )?;
        let mut rows = select.query([self.position, self.last_position])?;
        let mut bytes = 0;
        while bytes < PAGE_BYTES
            && let Some(row) = rows.next()?
        {
            self.position = row.get(0)?;
            let leaf: Vec<u8> = row.get(1)?;
            bytes += leaf.len() + size_of_val(&leaf);
            self.page.push_back(leaf);
        }
        Ok(())
    }
}

impl Iterator for AuditReader {
    type Item = Result<Vec<u8>, StorageError>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.page.is_empty()
            && self.position < self.last_position
            && let Err(error) = self.read_page()
        {
            self.page.clear();
            self.position = self.last_position;
            return Some(Err(StorageError::at(&self.path)(error)));
        }
        self.page.pop_front().map(Ok)
    }
}

//! The log's store in SQLite.

use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};

use rusqlite::{Connection, OpenFlags, OptionalExtension, Params, params};
use safety_stack_transparency::TreeHead;

use super::labels::Labels;
use super::store::{Access, AuditStore, Row, Stored};
use crate::StorageError;
use crate::storage::database::{Format, LOCK_TIMEOUT};

const FORMAT: Format = Format {
    version: 3,
    schema: "
        CREATE TABLE records (
            position INTEGER PRIMARY KEY, id TEXT, caller TEXT, session TEXT, is_remote INTEGER,
            nodes BLOB, seal BLOB, leaf BLOB NOT NULL);
        CREATE INDEX records_by_id ON records (id);
        CREATE INDEX records_by_session ON records (caller, session) WHERE session IS NOT NULL;
        CREATE TABLE head (only INTEGER PRIMARY KEY CHECK (only = 0), sealed BLOB NOT NULL);
        CREATE TABLE checkpoints (size INTEGER NOT NULL UNIQUE, root BLOB NOT NULL, number INTEGER PRIMARY KEY);",
    synchronous: "FULL",
};

/// A query that stayed open would make the write-ahead log grow.
const ROWS_A_QUERY: usize = 8192;

pub struct SqliteStore {
    connection: Connection,
    path: PathBuf,
    identity: Option<(u64, u64)>,
}

impl SqliteStore {
    pub fn open_or_create(path: &Path) -> Stored<Self> {
        Self::new(FORMAT.open(path)?, path)
    }

    /// Creates nothing, and gives `None` for a file with no tables.
    pub fn open(path: &Path) -> Stored<Option<Self>> {
        path.metadata().map_err(StorageError::at(path))?;
        let flags = OpenFlags::default().difference(OpenFlags::SQLITE_OPEN_CREATE);
        let connection = Connection::open_with_flags(path, flags).map_err(StorageError::at(path))?;
        connection.busy_timeout(LOCK_TIMEOUT).map_err(StorageError::at(path))?;
        if FORMAT.stored_version(&connection, path)? == 0 {
            return Ok(None);
        }
        FORMAT.set_durability(&connection).map_err(StorageError::at(path))?;
        Self::new(connection, path).map(Some)
    }

    fn new(connection: Connection, path: &Path) -> Stored<Self> {
        if FORMAT.stored_version(&connection, path)? != FORMAT.version {
            return Err(StorageError::at(path)("its format is too old. Move it aside to start a new log"));
        }
        Ok(Self { connection, path: path.to_owned(), identity: identity(path) })
    }

    fn execute(&self, sql: &str, values: impl Params) -> Stored<()> {
        let changed = self.connection.prepare_cached(sql).and_then(|mut statement| statement.execute(values));
        changed.map(drop).map_err(StorageError::at(&self.path))
    }

    fn first<T>(
        &self,
        sql: &str,
        values: impl Params,
        read: impl FnOnce(&rusqlite::Row<'_>) -> rusqlite::Result<T>,
    ) -> Stored<Option<T>> {
        let row = self.connection.prepare_cached(sql).and_then(|mut statement| statement.query_row(values, read));
        row.optional().map_err(StorageError::at(&self.path))
    }

    /// Gives the index to go on from, if there may be more.
    fn read_some(
        &self,
        indexes: Range<u64>,
        visit: &mut dyn FnMut(Row<'_>) -> ControlFlow<()>,
    ) -> rusqlite::Result<Option<u64>> {
        let mut select = self.connection.prepare_cached(
            "SELECT position, id, caller, session, is_remote IS NOT 0, nodes, seal, leaf FROM records
                WHERE position >= ? AND position < ? ORDER BY position",
        )?;
        let mut rows = select.query([signed(indexes.start), signed(indexes.end)])?;
        let mut next = None;
        for _ in 0..ROWS_A_QUERY {
            let Some(row) = rows.next()? else { return Ok(None) };
            let index = unsigned(row, 0)?;
            let labels =
                Labels { id: bytes(row, 1)?, caller: bytes(row, 2)?, session: bytes(row, 3)?, is_remote: row.get(4)? };
            let (nodes, seal, leaf) = (bytes(row, 5)?, bytes(row, 6)?, bytes(row, 7)?);
            if visit(Row { index, labels, leaf, nodes, seal }).is_break() {
                return Ok(None);
            }
            next = Some(index + 1);
        }
        Ok(next)
    }
}

impl AuditStore for SqliteStore {
    fn begin(&self, access: Access) -> Stored<()> {
        // SQLite would go on writing to a file that nobody can open any more.
        if identity(&self.path) != self.identity {
            return Err(StorageError::at(&self.path)("it was deleted or replaced while in use"));
        }
        self.execute(if matches!(access, Access::Write) { "BEGIN IMMEDIATE" } else { "BEGIN" }, [])
    }

    fn commit(&self) -> Stored<()> {
        self.execute("COMMIT", [])
    }

    fn roll_back(&self) {
        // After some errors SQLite has done so already.
        let _ = self.execute("ROLLBACK", []);
    }

    fn head(&self) -> Stored<Vec<u8>> {
        Ok(self.first("SELECT sealed FROM head", [], |row| Ok(bytes(row, 0)?.to_vec()))?.unwrap_or_default())
    }

    fn set_head(&self, sealed: &[u8]) -> Stored<()> {
        self.execute("REPLACE INTO head VALUES (0, ?)", [sealed])
    }

    fn append(&self, row: Row<'_>) -> Stored<()> {
        let Labels { id, caller, session, is_remote } = row.labels;
        let [id, caller, session] = [id, caller, session].map(|label| str::from_utf8(label).unwrap_or_default());
        let values = params![signed(row.index), id, caller, session, is_remote, row.nodes, row.seal, row.leaf];
        self.execute("INSERT INTO records VALUES (?, ?, ?, nullif(?, ''), ?, ?, ?, ?)", values)
    }

    fn end(&self) -> Stored<u64> {
        if self.first("SELECT 1 FROM records WHERE position < 0", [], |_| Ok(()))?.is_some() {
            return Err(StorageError::at(&self.path)("a record was added or moved before the first"));
        }
        let last = self.first("SELECT position FROM records ORDER BY position DESC", [], |row| unsigned(row, 0))?;
        Ok(last.map_or(0, |last| last + 1))
    }

    fn read(&self, indexes: Range<u64>, visit: &mut dyn FnMut(Row<'_>) -> ControlFlow<()>) -> Stored<()> {
        let mut next = Some(indexes.start);
        while let Some(start) = next {
            next = self.read_some(start..indexes.end, visit).map_err(StorageError::at(&self.path))?;
        }
        Ok(())
    }

    fn index_of(&self, id: &str) -> Stored<Option<u64>> {
        self.first("SELECT position FROM records WHERE id = ? ORDER BY position", [id], |row| unsigned(row, 0))
    }

    fn index_of_stem(&self, stem: &str) -> Stored<Option<u64>> {
        // A slash sorts right after the dot that starts a suffix.
        self.first("SELECT position FROM records WHERE id >= ?1 AND id < ?1 || '/'", [stem], |row| unsigned(row, 0))
    }

    fn indexes_in_session(&self, caller: &str, session: &str, skip: u32, limit: u32) -> Stored<Vec<u64>> {
        let select = "SELECT position FROM records INDEXED BY records_by_session
            WHERE caller = ? AND session = ? ORDER BY position LIMIT ? OFFSET ?";
        let indexes = self.connection.prepare_cached(select).and_then(|mut select| {
            select.query_map(params![caller, session, limit, skip], |row| unsigned(row, 0))?.collect()
        });
        indexes.map_err(StorageError::at(&self.path))
    }

    fn nodes(&self, index: u64) -> Stored<Vec<u8>> {
        let select = "SELECT nodes FROM records WHERE position = ?";
        Ok(self.first(select, [signed(index)], |row| Ok(bytes(row, 0)?.to_vec()))?.unwrap_or_default())
    }

    fn add_checkpoint(&self, head: TreeHead) -> Stored<()> {
        self.execute("REPLACE INTO checkpoints (size, root) VALUES (?, ?)", params![signed(head.size), head.root])
    }

    fn checkpoint_from(&self, size: u64) -> Stored<Option<TreeHead>> {
        let select = "SELECT size, root FROM checkpoints WHERE size >= ? ORDER BY size";
        self.first(select, [signed(size)], |row| Ok(TreeHead { size: unsigned(row, 0)?, root: row.get(1)? }))
    }
}

fn signed(number: u64) -> i64 {
    i64::try_from(number).unwrap_or(i64::MAX)
}

fn unsigned(row: &rusqlite::Row<'_>, column: usize) -> rusqlite::Result<u64> {
    let number: i64 = row.get(column)?;
    u64::try_from(number).map_err(|_| rusqlite::Error::IntegralValueOutOfRange(column, number))
}

/// An edit can change a value's type. It is then reported as the edit that it is.
fn bytes<'a>(row: &'a rusqlite::Row<'_>, column: usize) -> rusqlite::Result<&'a [u8]> {
    Ok(row.get_ref(column)?.as_bytes().unwrap_or_default())
}

fn identity(path: &Path) -> Option<(u64, u64)> {
    path.metadata().ok().map(|_metadata| {
        #[cfg(unix)]
        return (std::os::unix::fs::MetadataExt::dev(&_metadata), std::os::unix::fs::MetadataExt::ino(&_metadata));
        #[cfg(not(unix))]
        (0, 0)
    })
}

//! The log's store in SQLite.

use std::ops::Range;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, OpenFlags, OptionalExtension, Params, params};
use safety_stack_transparency::TreeHead;

use super::labels::Labels;
use super::sqlite_space::{free_pages, rebuild_records};
use super::store::{Access, AuditStore, Place, Row, Stored, Tip, Visit};
use crate::StorageError;
use crate::storage::sqlite_file::{Format, LOCK_TIMEOUT, empty_write_ahead_log};

macro_rules! records_table {
    () => {
        "CREATE TABLE records (
            position INTEGER PRIMARY KEY, id TEXT, caller TEXT, session TEXT, is_remote INTEGER,
            nodes BLOB, seal BLOB, leaf BLOB NOT NULL);
        CREATE INDEX records_by_id ON records (id);
        CREATE INDEX records_by_session ON records (caller, session) WHERE session IS NOT NULL;"
    };
}

/// An erasure makes this table afresh, and its indexes then have other names.
pub const RECORDS_TABLE: &str = records_table!();

const FORMAT: Format = Format {
    version: 4,
    schema: concat!(
        records_table!(),
        "CREATE TABLE kept_nodes (position INTEGER PRIMARY KEY, nodes BLOB);
        CREATE TABLE head (only INTEGER PRIMARY KEY CHECK (only = 0), sealed BLOB NOT NULL);
        CREATE TABLE checkpoints (size INTEGER NOT NULL UNIQUE, root BLOB NOT NULL, number INTEGER PRIMARY KEY);
        CREATE TABLE named_values (name TEXT PRIMARY KEY, value BLOB NOT NULL);"
    ),
    synchronous: "FULL",
};

const SELECT_ROWS: &str = "SELECT position, id, caller, session, is_remote IS NOT 0, nodes, seal, leaf FROM records";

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
        connection.pragma_update(None, "secure_delete", true).map_err(StorageError::at(path))?;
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

    fn blob(&self, sql: &str, values: impl Params) -> Stored<Vec<u8>> {
        Ok(self.first(sql, values, |row| Ok(bytes(row, 0)?.to_vec()))?.unwrap_or_default())
    }

    fn write_rows(&self, sql: &str, rows: &[Row<'_>]) -> Stored<()> {
        rows.iter().try_for_each(|row| {
            let Labels { id, caller, session, is_remote } = row.labels;
            let [id, caller, session] = [id, caller, session].map(|label| str::from_utf8(label).unwrap_or_default());
            self.execute(sql, params![signed(row.index), id, caller, session, is_remote, row.nodes, row.seal, row.leaf])
        })
    }

    fn end(&self) -> Stored<u64> {
        if self.first("SELECT 1 FROM records WHERE position < 0", [], |_| Ok(()))?.is_some() {
            return Err(StorageError::at(&self.path)("a record was added or moved before the first"));
        }
        let last = self.first("SELECT position FROM records ORDER BY position DESC", [], |row| unsigned(row, 0))?;
        Ok(last.map_or(0, |last| last + 1))
    }

    /// Gives the index to go on from, if there may be more.
    fn read_some(&self, indexes: Range<u64>, visit: Visit<'_>) -> rusqlite::Result<Option<u64>> {
        let select = format!("{SELECT_ROWS} WHERE position >= ? AND position < ? ORDER BY position");
        let mut select = self.connection.prepare_cached(&select)?;
        let mut rows = select.query([signed(indexes.start), signed(indexes.end)])?;
        let mut next = None;
        for _ in 0..ROWS_A_QUERY {
            let Some(row) = rows.next()?.map(stored_row).transpose()? else { return Ok(None) };
            if visit(row).is_break() {
                return Ok(None);
            }
            next = Some(row.index + 1);
        }
        Ok(next)
    }

    fn visit_stems(&self, stems: &[&str], visit: Visit<'_>) -> rusqlite::Result<()> {
        // A slash sorts right after the dot that starts a suffix.
        let mut select = self.connection.prepare_cached(&format!("{SELECT_ROWS} WHERE id >= ?1 AND id < ?1 || '/'"))?;
        for stem in stems {
            let mut rows = select.query([*stem])?;
            while let Some(row) = rows.next()? {
                if visit(stored_row(row)?).is_break() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }
}

impl AuditStore for SqliteStore {
    fn begin(&self, access: Access) -> Stored<Tip> {
        // SQLite would go on writing to a file that nobody can open any more.
        if identity(&self.path) != self.identity {
            return Err(StorageError::at(&self.path)("it was deleted or replaced while in use"));
        }
        self.execute(if matches!(access, Access::Write) { "BEGIN IMMEDIATE" } else { "BEGIN" }, [])?;
        Ok(Tip { head: self.blob("SELECT sealed FROM head", [])?, end: self.end()? })
    }

    fn commit(&self) -> Stored<()> {
        self.execute("COMMIT", [])
    }

    fn roll_back(&self) {
        // After some errors SQLite has done so already.
        let _ = self.execute("ROLLBACK", []);
    }

    fn append(&self, rows: &[Row<'_>], head: &[u8]) -> Stored<()> {
        self.write_rows("INSERT INTO records VALUES (?, ?, ?, nullif(?, ''), ?, ?, ?, ?)", rows)?;
        self.execute("REPLACE INTO head VALUES (0, ?)", [head])
    }

    fn replace(&self, rows: &[Row<'_>]) -> Stored<()> {
        let update = "UPDATE records SET (id, caller, session, is_remote, nodes, seal, leaf) =
            (?2, ?3, nullif(?4, ''), ?5, ?6, ?7, ?8) WHERE position = ?1";
        self.write_rows(update, rows)
    }

    fn remove(&self, indexes: Range<u64>, keep_nodes: &[u64]) -> Stored<()> {
        let keep = "REPLACE INTO kept_nodes SELECT position, nodes FROM records WHERE position = ?";
        keep_nodes.iter().try_for_each(|index| self.execute(keep, [signed(*index)]))?;
        let delete = "DELETE FROM records WHERE position >= ? AND position < ?";
        self.execute(delete, [signed(indexes.start), signed(indexes.end)])
    }

    fn reclaim(&self) -> Stored<()> {
        let freed = free_pages(&self.connection).and_then(|()| empty_write_ahead_log(&self.connection));
        freed.map_err(StorageError::at(&self.path))
    }

    fn scrub(&self) -> Stored<()> {
        let rebuilt = free_pages(&self.connection).and_then(|()| rebuild_records(&self.connection));
        // A copy that filled the disk must go too, or appends would fail from then on.
        let reclaimed = self.reclaim();
        rebuilt.map_err(StorageError::at(&self.path)).and(reclaimed)
    }

    fn read(&self, indexes: Range<u64>, visit: Visit<'_>) -> Stored<()> {
        let mut next = Some(indexes.start);
        while let Some(start) = next {
            next = self.read_some(start..indexes.end, visit).map_err(StorageError::at(&self.path))?;
        }
        Ok(())
    }

    fn read_stems(&self, stems: &[&str], visit: Visit<'_>) -> Stored<()> {
        self.visit_stems(stems, visit).map_err(StorageError::at(&self.path))
    }

    fn index_of(&self, id: &str) -> Stored<Option<u64>> {
        self.first("SELECT position FROM records WHERE id = ? ORDER BY position", [id], |row| unsigned(row, 0))
    }

    fn places_in_session(&self, caller: &str, session: &str, skip: u32, limit: u32) -> Stored<Vec<Place>> {
        let select = "SELECT position FROM records WHERE caller = ? AND session = ? ORDER BY position LIMIT ? OFFSET ?";
        let indexes = self.connection.prepare_cached(select).and_then(|mut select| {
            select
                .query_map(params![caller, session, limit, skip], |row| {
                    Ok(Place { replica: None, index: unsigned(row, 0)? })
                })?
                .collect()
        });
        indexes.map_err(StorageError::at(&self.path))
    }

    fn nodes(&self, index: u64) -> Stored<Vec<u8>> {
        let select =
            "SELECT nodes FROM records WHERE position = ?1 UNION ALL SELECT nodes FROM kept_nodes WHERE position = ?1";
        self.blob(select, [signed(index)])
    }

    fn add_checkpoint(&self, head: TreeHead) -> Stored<()> {
        self.execute("REPLACE INTO checkpoints (size, root) VALUES (?, ?)", params![signed(head.size), head.root])
    }

    fn checkpoint_from(&self, size: u64) -> Stored<Option<TreeHead>> {
        let select = "SELECT size, root FROM checkpoints WHERE size >= ? ORDER BY size";
        self.first(select, [signed(size)], |row| Ok(TreeHead { size: unsigned(row, 0)?, root: row.get(1)? }))
    }

    fn value(&self, name: &str) -> Stored<Vec<u8>> {
        self.blob("SELECT value FROM named_values WHERE name = ?", [name])
    }

    fn set_value(&self, name: &str, value: &[u8]) -> Stored<()> {
        self.execute("REPLACE INTO named_values VALUES (?, ?)", params![name, value])
    }
}

fn stored_row<'a>(row: &'a rusqlite::Row<'_>) -> rusqlite::Result<Row<'a>> {
    let labels = Labels { id: bytes(row, 1)?, caller: bytes(row, 2)?, session: bytes(row, 3)?, is_remote: row.get(4)? };
    Ok(Row { index: unsigned(row, 0)?, labels, nodes: bytes(row, 5)?, seal: bytes(row, 6)?, leaf: bytes(row, 7)? })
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

//! Opens a SQLite file that several processes may be using, or creating, at once.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode, TransactionBehavior, ffi};

use super::create_private_folder;
use crate::StorageError;

/// How long another process may keep the database locked.
pub const LOCK_TIMEOUT: Duration = Duration::from_secs(15);

const CHECKPOINT_WAIT: Duration = Duration::from_millis(25);

pub struct Format {
    /// Stored as `user_version`, which is zero in a new file.
    pub version: u32,
    pub schema: &'static str,
    /// The value of `PRAGMA synchronous`.
    pub synchronous: &'static str,
}

impl Format {
    pub fn open(&self, path: &Path) -> Result<Connection, StorageError> {
        self.open_with_journal(path, "WAL")
    }

    pub fn open_with_journal(&self, path: &Path, mode: &str) -> Result<Connection, StorageError> {
        if let Some(folder) = path.parent() {
            create_private_folder(folder).map_err(StorageError::at(folder))?;
        }
        let mut connection = Connection::open(path).map_err(StorageError::at(path))?;
        connection.busy_timeout(LOCK_TIMEOUT).map_err(StorageError::at(path))?;
        let is_new = self.stored_version(&connection, path)? == 0;
        #[cfg(unix)]
        if is_new {
            // Best effort: some file systems have no modes. The journal files copy this one's.
            let _ = std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o600));
        }
        self.set_durability(&connection).map_err(StorageError::at(path))?;
        if is_new {
            // It lets a file shrink a little at a time, and can be chosen only before the first write.
            let shrinkable = || connection.pragma_update(None, "auto_vacuum", "INCREMENTAL");
            retry_while_busy(shrinkable).map_err(StorageError::at(path))?;
        }
        retry_while_busy(|| connection.pragma_update(None, "journal_mode", mode)).map_err(StorageError::at(path))?;
        if is_new {
            self.create_schema(&mut connection).map_err(StorageError::at(path))?;
        }
        Ok(connection)
    }

    pub fn set_durability(&self, connection: &Connection) -> rusqlite::Result<()> {
        retry_while_busy(|| connection.pragma_update(None, "synchronous", self.synchronous))?;
        // On macOS a plain fsync stops at the drive's cache.
        connection.pragma_update(None, "fullfsync", true)
    }

    pub fn open_in_memory(&self) -> rusqlite::Result<Connection> {
        let mut connection = Connection::open_in_memory()?;
        self.create_schema(&mut connection)?;
        Ok(connection)
    }

    /// Refuses a file from another release.
    pub fn stored_version(&self, connection: &Connection, path: &Path) -> Result<u32, StorageError> {
        match retry_while_busy(|| user_version(connection)).map_err(StorageError::at(path))? {
            version if version > self.version => Err(StorageError::NewerFormat { path: path.to_owned(), version }),
            version if (1..self.version).contains(&version) => {
                Err(StorageError::at(path)("its format is too old. Move it aside to start a new one"))
            }
            version => Ok(version),
        }
    }

    fn create_schema(&self, connection: &mut Connection) -> rusqlite::Result<()> {
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        // Another process may have got the lock first.
        if user_version(&transaction)? == 0 {
            transaction.execute_batch(self.schema)?;
            transaction.pragma_update(None, "user_version", self.version)?;
        }
        transaction.commit()
    }
}

/// Leaves no copy of a deleted row in the files of a small database, if it has any. Other writers wait meanwhile.
pub async fn wipe(path: Option<PathBuf>) -> Result<(), String> {
    let Some(path) = path else { return Ok(()) };
    let wiped = tokio::task::spawn_blocking(move || {
        let connection = Connection::open(path)?;
        connection.busy_timeout(LOCK_TIMEOUT)?;
        connection.execute_batch("PRAGMA temp_store = MEMORY; VACUUM")?;
        empty_write_ahead_log(&connection)
    });
    wiped.await.map_err(|error| error.to_string())?.map_err(|error| error.to_string())
}

/// Writers are kept out while this waits for readers, so it waits briefly and often.
pub fn empty_write_ahead_log(connection: &Connection) -> rusqlite::Result<()> {
    let is_blocked =
        |mode: &str| connection.query_row(&format!("PRAGMA wal_checkpoint({mode})"), [], |row| row.get::<_, bool>(0));
    connection.busy_timeout(CHECKPOINT_WAIT)?;
    let emptied = retry_while_busy(|| {
        if is_blocked("PASSIVE")? || is_blocked("TRUNCATE")? {
            thread::sleep(CHECKPOINT_WAIT * 4);
            let cause = "another process is reading it, so its write-ahead log cannot be emptied";
            return Err(rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_BUSY), Some(cause.into())));
        }
        Ok(())
    });
    connection.busy_timeout(LOCK_TIMEOUT).and(emptied)
}

fn user_version(connection: &Connection) -> rusqlite::Result<u32> {
    connection.pragma_query_value(None, "user_version", |row| row.get(0))
}

/// While a file is being switched to WAL, SQLite reports a lock without waiting for it.
fn retry_while_busy<T>(operation: impl Fn() -> rusqlite::Result<T>) -> rusqlite::Result<T> {
    let deadline = Instant::now() + LOCK_TIMEOUT;
    loop {
        match operation() {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) && Instant::now() < deadline => {
                thread::sleep(Duration::from_millis(2));
            }
            result => return result,
        }
    }
}

//! Where a stack keeps its log, state, reviews and keys.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Database, DatabaseAuditLog, DatabaseKeys, DatabaseReviews, DatabaseState, Postgres};
use crate::{AuditLog, BuildError, DataDir, KeyStore, ReviewQueue, State, StateBounds, StorageError};

/// A data directory, or a database that replicas share.
#[derive(Clone)]
pub enum Storage {
    /// SQLite, in files.
    Folder(DataDir),
    /// PostgreSQL.
    Postgres(Postgres),
}

impl Storage {
    /// The database if one is given, and otherwise the data directory. Either is set up when first used.
    pub fn locate(data_dir: Option<PathBuf>, database: Option<&Database>) -> Result<Self, BuildError> {
        let data_dir = DataDir::locate(data_dir);
        Ok(match database {
            Some(database) => Self::Postgres(Postgres::new(database, data_dir.ok(), true)?),
            None => Self::Folder(data_dir?),
        })
    }

    /// Like [`locate`](Self::locate), but it must be there already: a mistyped place must not look like an empty one.
    pub fn existing(data_dir: Option<PathBuf>, database: Option<&Database>) -> Result<Self, BuildError> {
        let Some(database) = database else {
            let data_dir = DataDir::locate(data_dir)?;
            data_dir.path().read_dir().map_err(StorageError::at(data_dir.path()))?;
            return Ok(Self::Folder(data_dir));
        };
        let postgres = Postgres::new(database, DataDir::locate(data_dir).ok(), false)?;
        postgres.session()?;
        Ok(Self::Postgres(postgres))
    }

    /// This process's log, begun if need be. One whose end was tampered with is refused.
    pub fn audit_log(&self) -> Result<Arc<dyn AuditLog>, StorageError> {
        Ok(Arc::new(DatabaseAuditLog::opened(self.own_log())?))
    }

    /// Like [`audit_log`](Self::audit_log), but it is appends that fail, for as long as the log cannot be opened.
    pub fn audit_log_on_first_append(&self) -> Arc<dyn AuditLog> {
        Arc::new(DatabaseAuditLog::unopened(self.own_log()))
    }

    /// The API keys.
    pub fn keys(&self) -> Arc<dyn KeyStore> {
        Arc::new(match self {
            Self::Folder(data_dir) => DatabaseKeys::in_data_dir(data_dir),
            Self::Postgres(postgres) => DatabaseKeys::in_postgres(postgres),
        })
    }

    /// The review queue.
    pub fn reviews(&self) -> Arc<dyn ReviewQueue> {
        Arc::new(match self {
            Self::Folder(data_dir) => DatabaseReviews::in_data_dir(data_dir),
            Self::Postgres(postgres) => DatabaseReviews::in_postgres(postgres),
        })
    }

    /// Sessions, tokens and cached verdicts.
    pub fn state(&self, bounds: StateBounds) -> Arc<dyn State> {
        Arc::new(match self {
            Self::Folder(data_dir) => DatabaseState::in_data_dir(data_dir, bounds),
            Self::Postgres(postgres) => DatabaseState::in_postgres(postgres, bounds),
        })
    }

    /// The key for the digests of content in audit records. It creates nothing.
    pub fn stored_content_key(&self) -> Result<[u8; 32], StorageError> {
        match self {
            Self::Folder(data_dir) => data_dir.stored_content_key(),
            Self::Postgres(postgres) => Ok(postgres.secret().derive("content", &[])),
        }
    }

    pub(crate) fn content_key(&self) -> Result<[u8; 32], StorageError> {
        if let Self::Folder(data_dir) = self { data_dir.content_key() } else { self.stored_content_key() }
    }

    /// Where this machine keeps files of its own.
    pub(crate) fn data_dir(&self) -> Option<&DataDir> {
        match self {
            Self::Folder(data_dir) => Some(data_dir),
            Self::Postgres(postgres) => postgres.data_dir(),
        }
    }
}

/// The folder, or the database's URL without its credentials.
impl fmt::Display for Storage {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(data_dir) => write!(formatter, "{}", data_dir.path().display()),
            Self::Postgres(postgres) => formatter.write_str(postgres.shown()),
        }
    }
}

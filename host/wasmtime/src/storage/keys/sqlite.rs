//! API keys in SQLite.

use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, Row, params};

use super::{ApiKey, KeyStore};
use crate::clock::now;
use crate::storage::database::Format;
use crate::{DataDir, Started, StorageError};

const FORMAT: Format = Format {
    version: 1,
    schema: "
        CREATE TABLE keys (
            id TEXT NOT NULL UNIQUE, name TEXT NOT NULL, digest BLOB NOT NULL UNIQUE, scopes TEXT NOT NULL,
            profile TEXT, rate_limit INTEGER, created INTEGER NOT NULL, expires INTEGER, revoked INTEGER
        );",
    synchronous: "FULL",
};

/// The keys in a data directory. No file is made until the first key.
pub struct SqliteKeys(PathBuf);

impl SqliteKeys {
    /// Keys that all processes with this data directory share.
    pub fn in_data_dir(data_dir: &DataDir) -> Self {
        Self(data_dir.path().join("keys.db"))
    }

    /// Opens the file each time, so that one put in its place is seen.
    fn run<T: Default + Send + 'static>(
        &self,
        creates: bool,
        operation: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Started<Result<T, String>> {
        let path = self.0.clone();
        let run = move |path: &Path| {
            if !creates && !path.try_exists().map_err(StorageError::at(path))? {
                return Ok(T::default());
            }
            // With a rollback journal, reading writes nothing and so works on a full disk.
            operation(&FORMAT.open_with_journal(path, "DELETE")?).map_err(StorageError::at(path))
        };
        Box::pin(async move {
            let outcome = tokio::task::spawn_blocking(move || run(&path)).await;
            outcome.map_err(|error| error.to_string())?.map_err(|error| error.to_string())
        })
    }
}

impl KeyStore for SqliteKeys {
    fn add(&self, key: ApiKey) -> Started<Result<(), String>> {
        self.run(true, move |database| {
            let ApiKey { id, name, digest, scopes, profile, rate_limit, created, expires, revoked } = key;
            let scopes = scopes.iter().map(|scope| scope.as_str()).collect::<Vec<_>>().join(" ");
            let rate_limit = rate_limit.map(NonZeroU32::get);
            let values = params![id, name, digest, scopes, profile, rate_limit, created, expires, revoked];
            database.execute("INSERT INTO keys VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", values).map(drop)
        })
    }

    fn list(&self) -> Started<Result<Vec<ApiKey>, String>> {
        self.run(false, |database| {
            database.prepare("SELECT * FROM keys ORDER BY rowid")?.query_map([], read)?.collect()
        })
    }

    fn revoke(&self, id: &str) -> Started<Result<bool, String>> {
        let id = id.to_owned();
        self.run(false, move |database| {
            let revoke = "UPDATE keys SET revoked = coalesce(revoked, ?) WHERE id = ?";
            database.execute(revoke, params![now() as u32, id]).map(|changed| changed > 0)
        })
    }
}

fn read(row: &Row<'_>) -> rusqlite::Result<ApiKey> {
    Ok(ApiKey {
        id: row.get("id")?,
        name: row.get("name")?,
        digest: row.get("digest")?,
        // A scope from a later release grants nothing here.
        scopes: row.get::<_, String>("scopes")?.split(' ').filter_map(|scope| scope.parse().ok()).collect(),
        profile: row.get("profile")?,
        rate_limit: row.get::<_, Option<u32>>("rate_limit")?.and_then(NonZeroU32::new),
        created: row.get("created")?,
        expires: row.get("expires")?,
        revoked: row.get("revoked")?,
    })
}

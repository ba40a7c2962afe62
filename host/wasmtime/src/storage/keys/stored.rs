//! API keys in a database.

use std::num::NonZeroU32;
use std::path::PathBuf;

use super::{ApiKey, KeyStore};
use crate::clock::now;
use crate::storage::postgres::Postgres;
use crate::storage::sql::{Result, Row, Sql, cause, values};
use crate::storage::sqlite_file::Format;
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
const COLUMNS: &str = "id, name, digest, scopes, profile, rate_limit, created, expires, revoked";

/// Keys in a database. In a data directory, no file is made until the first key.
pub struct DatabaseKeys(Place);

#[derive(Clone)]
enum Place {
    File(PathBuf),
    Postgres(Postgres),
}

impl DatabaseKeys {
    /// Keys that all processes with this data directory share.
    pub fn in_data_dir(data_dir: &DataDir) -> Self {
        Self(Place::File(data_dir.path().join("keys.db")))
    }

    pub(in crate::storage) fn in_postgres(postgres: &Postgres) -> Self {
        Self(Place::Postgres(postgres.clone()))
    }

    /// Opens a file each time, so that one put in its place is seen.
    fn run<T: Default + Send + 'static>(
        &self,
        creates: bool,
        operation: impl FnOnce(&dyn Sql) -> Result<T> + Send + 'static,
    ) -> Started<Result<T>> {
        let place = self.0.clone();
        let run = move || match &place {
            Place::File(path) if !creates && !path.try_exists().map_err(StorageError::at(path))? => Ok(T::default()),
            // With a rollback journal, reading writes nothing and so works on a full disk.
            Place::File(path) => operation(&FORMAT.open_with_journal(path, "DELETE")?).map_err(StorageError::at(path)),
            Place::Postgres(postgres) => postgres.run(operation),
        };
        Box::pin(async move { tokio::task::spawn_blocking(run).await.map_err(cause)?.map_err(cause) })
    }
}

impl KeyStore for DatabaseKeys {
    fn add(&self, key: ApiKey) -> Started<Result<()>> {
        self.run(true, move |sql| {
            let ApiKey { id, name, digest, scopes, profile, rate_limit, created, expires, revoked } = key;
            let scopes = scopes.iter().map(|scope| scope.as_str()).collect::<Vec<_>>().join(" ");
            let rate_limit = rate_limit.map(NonZeroU32::get);
            let values = values![id, name, digest.as_slice(), scopes, profile, rate_limit, created, expires, revoked];
            sql.run(&format!("INSERT INTO keys ({COLUMNS}) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)"), values)
        })
    }

    fn list(&self) -> Started<Result<Vec<ApiKey>>> {
        let select = format!("SELECT {COLUMNS} FROM keys ORDER BY rowid");
        self.run(false, move |sql| sql.rows(&select, Vec::new())?.into_iter().map(read).collect())
    }

    fn revoke(&self, id: &str) -> Started<Result<bool>> {
        let id = id.to_owned();
        self.run(false, move |sql| {
            let revoke = "UPDATE keys SET revoked = coalesce(revoked, $1) WHERE id = $2 RETURNING id";
            Ok(!sql.rows(revoke, values![now() as u32, id])?.is_empty())
        })
    }
}

fn read(mut row: Row) -> Result<ApiKey> {
    Ok(ApiKey {
        id: row.take()?,
        name: row.take()?,
        digest: row.take()?,
        // A scope from a later release grants nothing here.
        scopes: row.take::<String>()?.split(' ').filter_map(|scope| scope.parse().ok()).collect(),
        profile: row.take()?,
        rate_limit: row.take::<Option<u32>>()?.and_then(NonZeroU32::new),
        created: row.take()?,
        expires: row.take()?,
        revoked: row.take()?,
    })
}

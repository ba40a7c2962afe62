//! Replicas' logs in PostgreSQL. Each has its own tree and key, and its own row to lock.

mod custody;
mod store;

use safety_stack_transparency::Frontier;
use store::PostgresStore;

use super::keys::{Head, Keys, Purpose};
use super::store::Stored;
use super::{AuditError, AuditReader, Ledger, Tampering};
use crate::storage::postgres::{Cipher, Lock, Postgres};
use crate::storage::random_content_key;
use crate::storage::sql::{self, Row, Sql, Transact, cause, values};

#[derive(Clone)]
pub struct Replica {
    pub postgres: Postgres,
    pub name: String,
}

impl Replica {
    pub fn new(postgres: &Postgres, name: &str) -> Self {
        Self { postgres: postgres.clone(), name: name.into() }
    }

    pub fn all(postgres: &Postgres) -> Stored<Vec<Self>> {
        let names = postgres.run(|sql| names(sql.rows("SELECT replica FROM logs ORDER BY replica", Vec::new())?))?;
        Ok(names.iter().map(|name| Self::new(postgres, name)).collect())
    }

    /// The list has a line for each log that was ever begun. So one that was removed and begun again is there twice.
    pub fn verify_list(postgres: &Postgres) -> Result<(), AuditError> {
        let listed = postgres.run(|sql| postgres.log_list(sql))?.ok_or(Tampering::LogList)?;
        let mut present = Self::all(postgres)?;
        for name in listed.lines() {
            let found = present.iter().position(|replica| replica.name == name);
            present.swap_remove(found.ok_or_else(|| Tampering::LogRemoved { replica: name.into() })?);
        }
        Ok(())
    }

    pub fn named_in(&self, note: &str) -> Stored<Option<Self>> {
        let origin = note.lines().map(|line| line.trim_start_matches('\u{feff}').trim()).find(|line| is_origin(line));
        let select = |sql: &dyn Sql| names(sql.rows("SELECT replica FROM logs WHERE origin = $1", values![origin])?);
        Ok(self.postgres.run(select)?.pop().map(|name| Self::new(&self.postgres, &name)))
    }

    pub fn ledger(&self) -> Result<Ledger, AuditError> {
        ledger(self.existing_store()?)
    }

    pub fn ledger_or_create(&self) -> Result<Ledger, AuditError> {
        if let Some(store) = PostgresStore::open(self)? {
            return ledger(store);
        }
        let created = self.postgres.transactions(Some(Lock::Logs)).transaction(|sql| self.create(sql));
        created.map_err(AuditError::Unavailable)?;
        self.ledger()
    }

    pub fn reader(&self) -> Stored<AuditReader> {
        AuditReader::of(Box::new(self.existing_store()?))
    }

    fn existing_store(&self) -> Stored<PostgresStore> {
        PostgresStore::open(self)?.ok_or_else(|| self.postgres.failure(format!("replica {} has no log", self.name)))
    }

    /// A log's own secret is random, so one that is begun again never signs with the same key.
    fn create(&self, sql: &dyn Sql) -> sql::Result<()> {
        let keys = Keys::read(random_content_key().map_err(cause)?.into()).map_err(cause)?;
        let head = keys.seal_head(Purpose::Head, Head { tree: Frontier::default().head(), first: 0 });
        let sealed = self.cipher().seal(&self.name, keys.stored())?;
        let insert = "INSERT INTO logs (replica, origin, keys, head) VALUES ($1, $2, $3, $4)
            ON CONFLICT (replica) DO NOTHING RETURNING replica";
        let is_new = !sql.rows(insert, values![&self.name, keys.history.current().name(), sealed, head])?.is_empty();
        // A list that was tampered with stays so, for `verify` to find.
        match self.postgres.log_list(sql)? {
            Some(listed) if is_new => self.postgres.set_log_list(sql, &format!("{listed}{}\n", self.name)),
            _ => Ok(()),
        }
    }

    fn cipher(&self) -> Cipher {
        self.postgres.secret().cipher("log keys")
    }
}

fn ledger(store: PostgresStore) -> Result<Ledger, AuditError> {
    Ledger::new(Box::new(store.clone()), Box::new(store))
}

fn names(rows: Vec<Row>) -> sql::Result<Vec<String>> {
    rows.into_iter().map(|mut row| row.take()).collect()
}

/// No other line of a note can start so, since base64 has no hyphen.
fn is_origin(line: &str) -> bool {
    line.starts_with("safety-stack/")
}

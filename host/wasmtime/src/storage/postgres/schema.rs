//! Readies each new connection: its settings, the tables, their format and the secret that they belong to.

use super::session::{Session, TIMEOUT};
use super::{Cipher, Lock, Postgres};
use crate::StorageError;
use crate::storage::sql::{Result, Sql, values};

const VERSION: u32 = 1;

impl Postgres {
    pub(super) fn prepare(&self, session: &Session) -> std::result::Result<(), StorageError> {
        let fingerprint = self.secret().derive("fingerprint", &[]);
        let format = configure(session).and_then(|()| match read_format(session)? {
            None if self.0.creates => create(session, &fingerprint, &self.log_list_cipher().seal("", b"")?),
            format => Ok(format),
        });
        match format.map_err(|cause| self.failure(cause))? {
            None => Err(self.failure("safety-stack has stored nothing there")),
            Some((version, _)) if version > VERSION => {
                Err(StorageError::NewerFormat { path: self.shown().into(), version })
            }
            Some((_, stored)) if stored != fingerprint => Err(self.failure("it was set up with another secret")),
            Some(_) => Ok(()),
        }
    }

    /// The names of the logs that were begun, a line each. `None` if the list was changed without the secret.
    pub(in crate::storage) fn log_list(&self, sql: &dyn Sql) -> Result<Option<String>> {
        let Some(mut row) = sql.rows("SELECT log_list FROM format", Vec::new())?.pop() else { return Ok(None) };
        Ok(self.log_list_cipher().open("", &row.take::<Vec<u8>>()?).and_then(|list| String::from_utf8(list).ok()))
    }

    pub(in crate::storage) fn set_log_list(&self, sql: &dyn Sql, list: &str) -> Result<()> {
        sql.run("UPDATE format SET log_list = $1", values![self.log_list_cipher().seal("", list.as_bytes())?])
    }

    fn log_list_cipher(&self) -> Cipher {
        self.secret().cipher("log list")
    }
}

/// The timeouts free the locks of a replica that has hung. Every query is meant to walk an index, and a plan that was
/// made while a table was small would otherwise go on scanning it.
fn configure(session: &Session) -> Result<()> {
    let timeout = TIMEOUT.as_millis();
    session.script(&format!(
        "SET search_path = safety_stack; SET default_transaction_isolation = 'read committed';
        SET statement_timeout = {timeout}; SET idle_in_transaction_session_timeout = {timeout};
        SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off; SET client_min_messages = error;
        SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'"
    ))
}

fn read_format(session: &Session) -> Result<Option<(u32, Vec<u8>)>> {
    let table = "SELECT tablename::text FROM pg_tables WHERE schemaname = 'safety_stack' AND tablename = 'format'";
    if session.rows(table, Vec::new())?.is_empty() {
        return Ok(None);
    }
    let row = session.rows("SELECT version, fingerprint FROM safety_stack.format", Vec::new())?.pop();
    let mut row = row.ok_or("its table `format` was emptied")?;
    Ok(Some((row.take()?, row.take()?)))
}

fn create(session: &Session, fingerprint: &[u8], log_list: &[u8]) -> Result<Option<(u32, Vec<u8>)>> {
    // Taken before the transaction begins, so that it sees all that the last holder made.
    session.script(&format!("SELECT pg_advisory_lock({})", Lock::Schema.key()))?;
    session.begin("BEGIN")?;
    if read_format(session)?.is_none() {
        let encoding =
            "SELECT setting FROM pg_settings WHERE name = 'server_encoding' AND setting IN ('UTF8', 'SQL_ASCII')";
        if session.rows(encoding, Vec::new())?.is_empty() {
            return Err("its encoding must be UTF8".into());
        }
        // A role that was given the schema need not be allowed to make one.
        if session.rows("SELECT nspname::text FROM pg_namespace WHERE nspname = 'safety_stack'", Vec::new())?.is_empty()
        {
            session.script("CREATE SCHEMA safety_stack")?;
        }
        session.script(include_str!("schema.sql"))?;
        session.run("INSERT INTO format VALUES ($1, $2, $3)", values![VERSION, fingerprint, log_list])?;
    }
    session.commit()?;
    session.script("SELECT pg_advisory_unlock_all()")?;
    read_format(session)
}

//! What outlives a request: sessions and cached verdicts.

use std::future::ready;
use std::path::PathBuf;
use std::time::{SystemTime, UNIX_EPOCH};

use rusqlite::{Connection, params};
use safety_stack_engine::StateCall;

use super::database::Format;
use super::writer::{Store, Writer};
use crate::{DataDir, Started, State};

// Triggers keep each caller's totals, so that checking the bounds costs one look-up.
const FORMAT: Format = Format {
    version: 1,
    schema: "
        CREATE TABLE keys (
            id INTEGER PRIMARY KEY, caller TEXT NOT NULL, name TEXT NOT NULL,
            expires_ms INTEGER NOT NULL, bytes INTEGER NOT NULL, UNIQUE (caller, name));
        CREATE INDEX keys_by_expiry ON keys (expires_ms);
        CREATE INDEX keys_by_caller_and_expiry ON keys (caller, expires_ms);
        CREATE TABLE items (key INTEGER, position INTEGER, value BLOB NOT NULL, PRIMARY KEY (key, position));
        CREATE TABLE totals (caller TEXT PRIMARY KEY, keys INTEGER NOT NULL, bytes INTEGER NOT NULL);
        CREATE TRIGGER key_added AFTER INSERT ON keys BEGIN
            INSERT INTO totals VALUES (new.caller, 1, new.bytes)
                ON CONFLICT (caller) DO UPDATE SET keys = keys + 1, bytes = bytes + new.bytes;
        END;
        CREATE TRIGGER key_removed AFTER DELETE ON keys BEGIN
            DELETE FROM items WHERE key = old.id;
            UPDATE totals SET keys = keys - 1, bytes = bytes - old.bytes WHERE caller = old.caller;
            DELETE FROM totals WHERE caller = old.caller AND keys = 0;
        END;",
    // Commits are not synced. A power cut can lose the last ones, but cannot damage the file.
    synchronous: "NORMAL",
};

/// How much each caller may keep. Past either bound, its keys that are nearest to expiry go.
#[derive(Clone, Copy, Debug)]
pub struct StateBounds {
    /// The number of keys.
    pub keys: u32,
    /// The size of all names and values.
    pub bytes: u32,
}

impl Default for StateBounds {
    fn default() -> Self {
        Self { keys: 100_000, bytes: 64 << 20 }
    }
}

/// State in SQLite. Nothing is opened until the first operation.
pub struct SqliteState {
    writer: Writer<Keys>,
    bounds: StateBounds,
}

impl SqliteState {
    /// State that all processes with this data directory share.
    pub fn in_data_dir(data_dir: &DataDir, bounds: StateBounds) -> Self {
        Self { writer: Writer::new(Keys { path: Some(data_dir.state_path()), bounds }, None), bounds }
    }

    /// State that ends with this value.
    pub fn in_memory(bounds: StateBounds) -> Self {
        Self { writer: Writer::new(Keys { path: None, bounds }, None), bounds }
    }
}

impl State for SqliteState {
    fn apply(&self, caller: &str, call: StateCall) -> Started<Result<Values, String>> {
        if matches!(&call, StateCall::Push { key, value, .. } if key.len() + value.len() > self.bounds.bytes as usize) {
            return Box::pin(ready(Err(format!("a value is over the state's bound of {} bytes", self.bounds.bytes))));
        }
        self.writer.submit((caller.to_owned(), call))
    }
}

type Values = Vec<Vec<u8>>;

#[derive(Clone)]
struct Keys {
    path: Option<PathBuf>,
    bounds: StateBounds,
}

impl Store for Keys {
    type Operation = (String, StateCall);
    type Output = Values;
    const THREAD_NAME: &str = "state-writer";

    fn open(&self) -> Result<Connection, String> {
        match &self.path {
            Some(path) => FORMAT.open(path).map_err(|error| error.to_string()),
            None => FORMAT.open_in_memory().map_err(|error| error.to_string()),
        }
    }

    fn apply(&self, database: &Connection, group: Vec<Self::Operation>) -> rusqlite::Result<Vec<Values>> {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let now_ms = i64::try_from(now.as_millis()).unwrap_or(i64::MAX);
        database.prepare_cached("DELETE FROM keys WHERE expires_ms <= ?")?.execute([now_ms])?;

        let apply_one = |(caller, call): Self::Operation| match call {
            StateCall::Get(name) => Key { database, caller, name }.get(),
            StateCall::Take(name) => Key { database, caller, name }.take(),
            StateCall::Push { key: name, value, keep, lifetime_seconds } => {
                let key = Key { database, caller, name };
                let before = key.take()?;
                if lifetime_seconds > 0 {
                    let newest_first = before.iter().chain([&value]).rev().take(keep as usize);
                    key.put(newest_first, now_ms.saturating_add(i64::from(lifetime_seconds) * 1000), self.bounds)?;
                }
                Ok(before)
            }
        };
        group.into_iter().map(apply_one).collect()
    }
}

struct Key<'a> {
    database: &'a Connection,
    caller: String,
    name: String,
}

impl Key<'_> {
    fn get(&self) -> rusqlite::Result<Values> {
        let mut select = self.database.prepare_cached(
            "SELECT value FROM keys JOIN items ON key = id WHERE caller = ? AND name = ? ORDER BY position DESC",
        )?;
        select.query_map([&self.caller, &self.name], |row| row.get(0))?.collect()
    }

    fn take(&self) -> rusqlite::Result<Values> {
        let values = self.get()?;
        let mut delete = self.database.prepare_cached("DELETE FROM keys WHERE caller = ? AND name = ?")?;
        delete.execute([&self.caller, &self.name])?;
        Ok(values)
    }

    /// Stores, under a key that does not exist, as many of the values as the bounds allow.
    fn put<'v>(
        &self,
        newest_first: impl Iterator<Item = &'v Vec<u8>>,
        expires_ms: i64,
        bounds: StateBounds,
    ) -> rusqlite::Result<()> {
        let mut bytes = self.name.len() as i64;
        let mut kept = Vec::new();
        for value in newest_first {
            if bytes + value.len() as i64 > bounds.bytes.into() {
                break;
            }
            bytes += value.len() as i64;
            kept.push(value);
        }
        if kept.is_empty() {
            return Ok(());
        }

        let mut evict = self.database.prepare_cached(
            "DELETE FROM keys WHERE id = (SELECT id FROM keys WHERE caller = ?1 ORDER BY expires_ms, id LIMIT 1)
                AND EXISTS (SELECT 1 FROM totals WHERE caller = ?1 AND (totals.keys >= ?2 OR totals.bytes + ?3 > ?4))",
        )?;
        while evict.execute(params![self.caller, bounds.keys, bytes, bounds.bytes])? > 0 {}

        let id = (self.database.prepare_cached("INSERT INTO keys VALUES (NULL, ?, ?, ?, ?)")?).insert(params![
            self.caller,
            self.name,
            expires_ms,
            bytes
        ])?;
        let mut insert = self.database.prepare_cached("INSERT INTO items VALUES (?, ?, ?)")?;
        (0u32..).zip(kept).try_for_each(|(position, value)| insert.execute(params![id, position, value]).map(drop))
    }
}

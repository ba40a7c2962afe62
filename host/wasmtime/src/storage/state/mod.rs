//! What outlives a request: sessions and cached verdicts.

mod group;

use std::future::ready;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};

use group::{Key, Sweeper, Values};
use safety_stack_engine::StateCall;

use super::postgres::Postgres;
use super::sql::{Result, Sql, Transact, cause, values};
use super::sqlite::Sqlite;
use super::sqlite_file::{Format, wipe};
use super::writer::GroupCommit;
use crate::{DataDir, KeyFilter, Started, State};

const FORMAT: Format = Format {
    version: 2,
    schema: "
        CREATE TABLE state (
            id BLOB PRIMARY KEY, owner BLOB NOT NULL, caller TEXT NOT NULL, name TEXT NOT NULL,
            expires_us INTEGER NOT NULL, bytes INTEGER NOT NULL, items BLOB NOT NULL);
        CREATE INDEX state_by_expiry ON state (expires_us);
        CREATE INDEX state_by_owner ON state (owner, expires_us);
        CREATE TABLE state_totals (owner BLOB PRIMARY KEY, keys INTEGER NOT NULL, bytes INTEGER NOT NULL);",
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

/// State in a database. Nothing is opened until the first operation.
pub struct DatabaseState {
    writer: Arc<GroupCommit<Operation, Values>>,
    bounds: StateBounds,
    file: Option<PathBuf>,
}

enum Operation {
    Call(Key, StateCall),
    /// Sends a page of the keys whose ids come after this one.
    List(Vec<u8>, mpsc::Sender<Vec<Key>>),
}

impl DatabaseState {
    /// State that all processes with this data directory share.
    pub fn in_data_dir(data_dir: &DataDir, bounds: StateBounds) -> Self {
        let path = data_dir.state_path();
        Self { file: Some(path.clone()), ..Self::new(Sqlite::new(move || FORMAT.open(&path).map_err(cause)), bounds) }
    }

    /// State that ends with this value.
    pub fn in_memory(bounds: StateBounds) -> Self {
        Self::new(Sqlite::new(|| FORMAT.open_in_memory().map_err(cause)), bounds)
    }

    pub(super) fn in_postgres(postgres: &Postgres, bounds: StateBounds) -> Self {
        Self::new(postgres.transactions(None), bounds)
    }

    fn new(mut database: impl Transact, bounds: StateBounds) -> Self {
        let mut sweeper = Sweeper::default();
        let commit = move |group| database.transaction(|sql| commit(sql, group, bounds, &mut sweeper));
        Self { writer: Arc::new(GroupCommit::new("state-writer", commit)), bounds, file: None }
    }
}

impl State for DatabaseState {
    fn apply(&self, caller: &str, call: StateCall) -> Started<Result<Values>> {
        if matches!(&call, StateCall::Push { key, value, .. } if key.len() + value.len() > self.bounds.bytes as usize) {
            return Box::pin(ready(Err(format!("a value is over the state's bound of {} bytes", self.bounds.bytes))));
        }
        let (StateCall::Get(name) | StateCall::Take(name) | StateCall::Push { key: name, .. }) = &call;
        self.writer.submit(Operation::Call(Key::new(caller.into(), name.clone()), call))
    }

    fn erase(&self, is_erased: KeyFilter) -> Started<Result<u64>> {
        let (writer, file) = (self.writer.clone(), self.file.clone());
        Box::pin(async move {
            let (mut after, mut count) = (Vec::new(), 0);
            loop {
                let (reply, page) = mpsc::channel();
                writer.submit(Operation::List(after, reply)).await?;
                let page = page.try_recv().map_err(cause)?;
                let Some(last) = page.last() else { return wipe(file).await.map(|()| count) };
                after = last.id.into();
                let erased = page.into_iter().filter(|key| is_erased(&key.caller, &key.name));
                let take = |key: Key| writer.submit(Operation::Call(key.clone(), StateCall::Take(key.name)));
                for taken in Vec::from_iter(erased.map(take)) {
                    taken.await?;
                    count += 1;
                }
            }
        })
    }
}

fn commit(sql: &dyn Sql, group: Vec<Operation>, bounds: StateBounds, sweeper: &mut Sweeper) -> Result<Vec<Values>> {
    let calls = group.iter().filter_map(|operation| match operation {
        Operation::Call(key, call) => Some((key, call)),
        Operation::List(..) => None,
    });
    let mut outputs = group::apply(sql, &Vec::from_iter(calls), bounds, sweeper)?.into_iter();
    let finish = |operation| match operation {
        Operation::Call(..) => Ok(outputs.next().unwrap_or_default()),
        Operation::List(after, reply) => {
            let page =
                sql.rows("SELECT caller, name FROM state WHERE id > $1 ORDER BY id LIMIT 2048", values![after])?;
            drop(reply.send(page.into_iter().map(Key::read).collect::<Result<_>>()?));
            Ok(Values::new())
        }
    };
    group.into_iter().map(finish).collect()
}

//! The review queue in a database.

mod table;

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use rusqlite::Connection;
use safety_stack_engine::{Held, ReviewCall};
use table::Table;

use super::postgres::{Cipher, Lock, Postgres};
use super::sql::{Result, Transact, cause};
use super::sqlite::Sqlite;
use super::sqlite_file::{Format, wipe};
use super::writer::GroupCommit;
use crate::clock::now;
use crate::{DataDir, Review, ReviewQueue, Settlement, Started};

// `secure_delete` zeroes freed pages, but not the copies of a row that moving it leaves on the pages of a tree.
// The padding is more than such a page holds, so a view lies wholly on overflow pages, which never move.
const FORMAT: Format = Format {
    version: 2,
    schema: "
        CREATE TABLE reviews (
            id TEXT PRIMARY KEY, caller TEXT NOT NULL, request TEXT NOT NULL, grounds TEXT NOT NULL,
            decision_id TEXT NOT NULL, latest_decision_id TEXT NOT NULL, repeats INTEGER NOT NULL DEFAULT 0,
            status TEXT NOT NULL, created REAL NOT NULL, lifetime REAL NOT NULL, expires REAL NOT NULL,
            reserved_by TEXT, reserved_until REAL NOT NULL DEFAULT 0, ruling TEXT, used_by TEXT);
        CREATE INDEX reviews_by_request ON reviews (caller, request, status);
        CREATE INDEX reviews_by_status ON reviews (status, caller);
        CREATE INDEX reviews_by_expiry ON reviews (status, expires);
        CREATE INDEX reviews_by_use ON reviews (used_by) WHERE used_by IS NOT NULL;
        CREATE TABLE views (
            review TEXT PRIMARY KEY, padding BLOB NOT NULL DEFAULT (zeroblob(4096)), view BLOB NOT NULL);",
    // A power cut must not bring back an approval that was used.
    synchronous: "EXTRA",
};

/// How long an expired view can outlast its review while nothing uses the queue.
const SWEEP_EVERY: Duration = Duration::from_secs(10);

type Operation = Box<dyn FnOnce(Table<'_>) -> Result<()> + Send>;

/// Reviews in a database. Nothing is made until the first operation.
pub struct DatabaseReviews {
    writer: Arc<GroupCommit<Operation, ()>>,
    file: Option<PathBuf>,
    /// Dropping it ends the thread that sweeps.
    _sweeping: Option<Sender<()>>,
}

impl DatabaseReviews {
    /// A queue that all processes with this data directory share. It erases expired views now and while it lives.
    pub fn in_data_dir(data_dir: &DataDir) -> Self {
        let path = data_dir.path().join("reviews.db");
        let file = path.clone();
        Self { file: Some(path.clone()), ..Self::new(Sqlite::new(move || open(Some(&file))), None) }
            .sweeping(move || path.exists())
    }

    /// A queue that ends with this value.
    pub fn in_memory() -> Self {
        Self::new(Sqlite::new(|| open(None)), None)
    }

    pub(super) fn in_postgres(postgres: &Postgres) -> Self {
        let (transactions, postgres) = (postgres.transactions(Some(Lock::Reviews)), postgres.clone());
        Self::new(transactions, Some(postgres.secret().cipher("views"))).sweeping(move || postgres.has_answered())
    }

    fn new(mut database: impl Transact, cipher: Option<Cipher>) -> Self {
        let commit = move |group: Vec<Operation>| {
            database.transaction(|sql| {
                let table = Table { sql, cipher: cipher.as_ref(), now: now() };
                table.sweep()?;
                group.into_iter().map(|operation| operation(table)).collect()
            })
        };
        Self { writer: Arc::new(GroupCommit::new("review-writer", commit)), file: None, _sweeping: None }
    }

    fn sweeping(self, exists: impl Fn() -> bool + Send + 'static) -> Self {
        let weak = Arc::downgrade(&self.writer);
        let sweep = move || {
            if let Some(writer) = Weak::upgrade(&weak).filter(|_| exists()) {
                // Every transaction starts with a sweep. One that fails is tried again by the next.
                drop(writer.submit(Box::new(|_| Ok(()))));
            }
        };
        sweep();
        let (alive, ended) = mpsc::channel();
        let sweeper = thread::Builder::new().name("review-sweeper".into()).spawn(move || {
            while ended.recv_timeout(SWEEP_EVERY) == Err(RecvTimeoutError::Timeout) {
                sweep();
            }
        });
        Self { _sweeping: sweeper.is_ok().then_some(alive), ..self }
    }

    fn run<T: Send + 'static>(
        &self,
        operation: impl FnOnce(Table<'_>) -> Result<T> + Send + 'static,
    ) -> Started<Result<T>> {
        let (reply, output) = mpsc::channel();
        let committed =
            self.writer.submit(Box::new(move |table| operation(table).map(|value| drop(reply.send(value)))));
        Box::pin(async move { committed.await.and_then(|()| output.try_recv().map_err(cause)) })
    }
}

impl ReviewQueue for DatabaseReviews {
    fn apply(&self, caller: &str, call: ReviewCall) -> Started<Result<Held>> {
        let caller = caller.to_owned();
        self.run(move |table| match call {
            ReviewCall::Hold(escalation) => table.hold(&caller, &escalation),
            ReviewCall::Retract(decision_id) => table.retract(&caller, &decision_id).map(|()| Held::Retracted),
        })
    }

    fn pending(&self, after: &str, limit: u32) -> Started<Result<Vec<Review>>> {
        let after = after.to_owned();
        self.run(move |table| table.pending(&after, limit))
    }

    fn get(&self, id: &str) -> Started<Result<Option<Review>>> {
        let id = id.to_owned();
        self.run(move |table| table.get(&id))
    }

    fn settle(&self, id: &str, record_id: &str, step: Settlement) -> Started<Result<bool>> {
        let (id, record_id) = (id.to_owned(), record_id.to_owned());
        self.run(move |table| table.settle(&id, &record_id, &step))
    }

    fn erase(&self, ids: Vec<String>) -> Started<Result<u64>> {
        let (erased, file) = (self.run(move |table| table.erase(&ids)), self.file.clone());
        Box::pin(async move {
            let count = erased.await?;
            wipe(file).await.map(|()| count)
        })
    }
}

fn open(path: Option<&Path>) -> Result<Connection> {
    let connection = match path {
        // A write-ahead log would keep old pages. A rollback journal is removed at each commit.
        Some(path) => FORMAT.open_with_journal(path, "DELETE").map_err(cause)?,
        None => FORMAT.open_in_memory().map_err(cause)?,
    };
    connection.execute_batch("PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY").map_err(cause)?;
    Ok(connection)
}

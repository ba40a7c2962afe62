//! The review queue in SQLite.

mod table;

use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use rusqlite::Connection;
use safety_stack_engine::{Held, ReviewCall};
use table::{FORMAT, Table};

use super::writer::{Store, Writer};
use crate::clock::now;
use crate::{DataDir, Review, ReviewQueue, Settlement, Started};

/// How long an expired view can outlast its review while nothing uses the queue.
const SWEEP_EVERY: Duration = Duration::from_secs(10);

/// Reviews in SQLite. No file is made until the first operation.
pub struct SqliteReviews {
    writer: Arc<Writer<Database>>,
    /// Dropping it ends the thread that sweeps.
    _sweeping: Option<Sender<()>>,
}

impl SqliteReviews {
    /// A queue that all processes with this data directory share. It erases expired views now and while it lives.
    pub fn in_data_dir(data_dir: &DataDir) -> Self {
        let path = data_dir.path().join("reviews.db");
        let writer = Arc::new(Writer::new(Database(Some(path.clone())), None));
        let weak = Arc::downgrade(&writer);
        let sweep = move || {
            if let Some(writer) = Weak::upgrade(&weak).filter(|_| path.exists()) {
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
        Self { writer, _sweeping: sweeper.is_ok().then_some(alive) }
    }

    /// A queue that ends with this value.
    pub fn in_memory() -> Self {
        Self { writer: Arc::new(Writer::new(Database(None), None)), _sweeping: None }
    }

    fn run<T: Send + 'static>(
        &self,
        operation: impl FnOnce(Table<'_>) -> rusqlite::Result<T> + Send + 'static,
    ) -> Started<Result<T, String>> {
        let (reply, output) = mpsc::channel();
        let committed =
            self.writer.submit(Box::new(move |table| operation(table).map(|value| drop(reply.send(value)))));
        Box::pin(async move { committed.await.and_then(|()| output.try_recv().map_err(|error| error.to_string())) })
    }
}

impl ReviewQueue for SqliteReviews {
    fn apply(&self, caller: &str, call: ReviewCall) -> Started<Result<Held, String>> {
        let caller = caller.to_owned();
        self.run(move |table| match call {
            ReviewCall::Hold(escalation) => table.hold(&caller, &escalation),
            ReviewCall::Retract(decision_id) => table.retract(&caller, &decision_id).map(|()| Held::Retracted),
        })
    }

    fn pending(&self, after: &str, limit: u32) -> Started<Result<Vec<Review>, String>> {
        let after = after.to_owned();
        self.run(move |table| table.pending(&after, limit))
    }

    fn get(&self, id: &str) -> Started<Result<Option<Review>, String>> {
        let id = id.to_owned();
        self.run(move |table| table.get(&id))
    }

    fn settle(&self, id: &str, record_id: &str, step: Settlement) -> Started<Result<bool, String>> {
        let (id, record_id) = (id.to_owned(), record_id.to_owned());
        self.run(move |table| table.settle(&id, &record_id, &step))
    }
}

#[derive(Clone)]
struct Database(Option<PathBuf>);

impl Store for Database {
    type Operation = Box<dyn FnOnce(Table<'_>) -> rusqlite::Result<()> + Send>;
    type Output = ();
    const THREAD_NAME: &str = "review-writer";

    fn open(&self) -> Result<Connection, String> {
        let connection = match &self.0 {
            // A write-ahead log would keep old pages. A rollback journal is removed at each commit.
            Some(path) => FORMAT.open_with_journal(path, "DELETE").map_err(|error| error.to_string())?,
            None => FORMAT.open_in_memory().map_err(|error| error.to_string())?,
        };
        connection
            .execute_batch("PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY")
            .map_err(|error| error.to_string())?;
        Ok(connection)
    }

    fn apply(&self, database: &Connection, group: Vec<Self::Operation>) -> rusqlite::Result<Vec<()>> {
        let table = Table { database, now: now() };
        table.sweep()?;
        group.into_iter().map(|operation| operation(table)).collect()
    }
}

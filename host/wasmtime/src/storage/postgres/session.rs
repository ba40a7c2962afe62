//! One connection, for code that blocks. Every call has a deadline.

use std::borrow::Cow;
use std::cell::Cell;
use std::error::Error;
use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use deadpool_postgres::Object;
use futures_util::future::{try_join_all, try_join3};
use tokio_postgres::types::{ToSql, Type};

use crate::storage::sql::{Result, Row, Sql, Value};

pub const TIMEOUT: Duration = Duration::from_secs(5);

/// The connection is used again only if its last call succeeded, and it is in no transaction.
pub struct Session {
    connection: Option<Object>,
    has_failed: Cell<bool>,
    is_in_transaction: Cell<bool>,
    skips_sync: Cell<bool>,
}

impl Session {
    pub(super) fn new(connection: Object) -> Self {
        let [has_failed, is_in_transaction, skips_sync] = [false; 3].map(Cell::new);
        Self { connection: Some(connection), has_failed, is_in_transaction, skips_sync }
    }

    /// `script` starts with `BEGIN`.
    pub fn begin(&self, script: &str) -> Result<()> {
        self.is_in_transaction.set(true);
        self.script(script)
    }

    /// Also runs two queries, in order and in the same round trip.
    pub fn begin_with(
        &self,
        script: &str,
        [first, second]: [&str; 2],
        values: &[&(dyn ToSql + Sync)],
    ) -> Result<(Vec<tokio_postgres::Row>, Vec<tokio_postgres::Row>)> {
        self.is_in_transaction.set(true);
        let begun = self.call(TIMEOUT, async |client| {
            let (first, second) = (client.prepare_cached(first).await?, client.prepare_cached(second).await?);
            try_join3(client.batch_execute(script), client.query(&first, values), client.query(&second, values)).await
        });
        begun.map(|((), first, second)| (first, second))
    }

    pub fn commit(&self) -> Result<()> {
        let commit = if self.skips_sync.take() { "SET LOCAL synchronous_commit = off; COMMIT" } else { "COMMIT" };
        self.script(commit).map(|()| self.is_in_transaction.set(false))
    }

    pub fn roll_back(&self) {
        // If this fails, closing the connection does as much.
        self.is_in_transaction.set(self.script("ROLLBACK").is_err());
    }

    pub fn script(&self, statements: &str) -> Result<()> {
        self.script_within(TIMEOUT, statements)
    }

    pub fn script_within(&self, timeout: Duration, statements: &str) -> Result<()> {
        self.call(timeout, async |client| client.batch_execute(statements).await)
    }

    pub fn query(&self, statement: &str, values: &[&(dyn ToSql + Sync)]) -> Result<Vec<tokio_postgres::Row>> {
        self.call(TIMEOUT, async |client| client.query(&client.prepare_cached(statement).await?, values).await)
    }

    /// Keeps the connection from being used again.
    pub fn retire(&self) {
        self.has_failed.set(true);
    }

    fn call<T>(
        &self,
        timeout: Duration,
        work: impl AsyncFnOnce(&Object) -> std::result::Result<T, tokio_postgres::Error>,
    ) -> Result<T> {
        // After a failure, `COMMIT` would report success and roll back.
        let connection = self.connection.as_ref().filter(|_| !self.has_failed.get()).ok_or("an earlier call failed")?;
        let outcome = wait(timeout, work(connection)).inspect_err(|_| {
            // The idle ones lead the same way, and each would cost another wait.
            if let Some(pool) = Object::pool(connection) {
                pool.retain(|_, _| false);
            }
        });
        outcome.and_then(|outcome| outcome.map_err(|error| cause(&error))).inspect_err(|_| self.retire())
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        if self.has_failed.get() || self.is_in_transaction.get() {
            drop(self.connection.take().map(Object::take));
        }
    }
}

impl Sql for Session {
    fn skip_sync(&self) {
        self.skips_sync.set(true);
    }

    fn each(&self, statement: &str, lists: &[Vec<Value<'_>>]) -> Result<Vec<Vec<Row>>> {
        if lists.is_empty() {
            return Ok(Vec::new());
        }
        self.call(TIMEOUT, async |client| {
            let statement = &client.prepare_cached(statement).await?;
            let run = async |values: &Vec<Value<'_>>| -> std::result::Result<Vec<Row>, tokio_postgres::Error> {
                let values = Vec::from_iter(values.iter().zip(statement.params()).map(parameter));
                let values = Vec::from_iter(values.iter().map(|value| &**value as &(dyn ToSql + Sync)));
                client.query(statement, &values).await?.iter().map(read).collect()
            };
            // All are sent, in order, before the first is answered.
            try_join_all(lists.iter().map(&run)).await
        })
    }
}

fn parameter<'a>((value, wanted): (&'a Value<'_>, &Type)) -> Box<dyn ToSql + Sync + 'a> {
    match value {
        Value::Integer(number) => Box::new(*number),
        Value::Real(number) => Box::new(*number),
        Value::Text(text) => Box::new(escaped(text)),
        Value::Bytes(bytes) => Box::new(&**bytes),
        Value::Null if *wanted == Type::INT8 => Box::new(None::<i64>),
        Value::Null if *wanted == Type::FLOAT8 => Box::new(None::<f64>),
        Value::Null if *wanted == Type::BYTEA => Box::new(None::<&[u8]>),
        Value::Null => Box::new(None::<&str>),
    }
}

fn read(row: &tokio_postgres::Row) -> std::result::Result<Row, tokio_postgres::Error> {
    let value = |(index, column): (usize, &tokio_postgres::Column)| match *column.type_() {
        Type::INT8 => row.try_get::<_, Option<i64>>(index).map(Value::from),
        Type::FLOAT8 => row.try_get::<_, Option<f64>>(index).map(Value::from),
        Type::BYTEA => row.try_get::<_, Option<Vec<u8>>>(index).map(Value::from),
        _ => row.try_get::<_, Option<&str>>(index).map(|text| text.map(unescaped).into()),
    };
    row.columns().iter().enumerate().map(value).collect::<std::result::Result<_, _>>().map(Row::new)
}

/// PostgreSQL refuses a zero byte in text, which would fail everyone who shares the transaction.
fn escaped(text: &str) -> Cow<'_, str> {
    if text.contains(['\0', '\u{1}']) {
        text.replace('\u{1}', "\u{1}1").replace('\0', "\u{1}0").into()
    } else {
        text.into()
    }
}

fn unescaped(text: &str) -> String {
    text.replace("\u{1}0", "\0").replace("\u{1}1", "\u{1}")
}

/// The innermost cause. A server's detail is left out, since it can quote a row.
pub fn cause(error: &(dyn Error + 'static)) -> String {
    match (error.downcast_ref::<tokio_postgres::error::DbError>(), error.source()) {
        (Some(refusal), _) => refusal.message().into(),
        (None, Some(inner)) => cause(inner),
        (None, None) => error.to_string(),
    }
}

/// Unlike a runtime's `block_on`, this may be called on a runtime's thread. Another thread drives the sockets.
pub fn wait<T>(timeout: Duration, work: impl Future<Output = T>) -> Result<T> {
    let (deadline, waker) = (Instant::now() + timeout, Waker::from(Arc::new(Unpark(thread::current()))));
    let mut work = pin!(tokio::task::unconstrained(work));
    loop {
        if let Poll::Ready(output) = work.as_mut().poll(&mut Context::from_waker(&waker)) {
            return Ok(output);
        }
        let left = deadline.checked_duration_since(Instant::now());
        thread::park_timeout(left.ok_or_else(|| format!("it did not answer within {} s", timeout.as_secs()))?);
    }
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

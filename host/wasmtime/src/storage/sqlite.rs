//! Runs the shared SQL on SQLite.

use rusqlite::types::ValueRef;
use rusqlite::{Connection, TransactionBehavior, params_from_iter};

use super::sql::{Result, Row, Sql, Transact, Value, cause};

/// A database that each transaction tries to open, until that succeeds. A transaction keeps out all others.
pub struct Sqlite {
    open: Box<dyn Fn() -> Result<Connection> + Send>,
    connection: Option<Connection>,
}

impl Sqlite {
    pub fn new(open: impl Fn() -> Result<Connection> + Send + 'static) -> Self {
        Self { open: Box::new(open), connection: None }
    }
}

impl Transact for Sqlite {
    fn transaction<T>(&mut self, work: impl FnOnce(&dyn Sql) -> Result<T>) -> Result<T> {
        let connection = match &mut self.connection {
            Some(connection) => connection,
            closed => closed.insert((self.open)()?),
        };
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate).map_err(cause)?;
        let output = work(&*transaction)?;
        transaction.commit().map(|()| output).map_err(cause)
    }
}

impl Sql for Connection {
    fn each(&self, statement: &str, lists: &[Vec<Value<'_>>]) -> Result<Vec<Vec<Row>>> {
        if lists.is_empty() {
            return Ok(Vec::new());
        }
        // SQLite would take `$2` for a name, and number it by where it first stands.
        let mut statement = self.prepare_cached(&statement.replace('$', "?")).map_err(cause)?;
        let columns = statement.column_count();
        let read = |row: &rusqlite::Row<'_>| {
            (0..columns).map(|column| row.get_ref(column).map(owned)).collect::<rusqlite::Result<_>>().map(Row::new)
        };
        let run = |values: &Vec<Value<'_>>| -> rusqlite::Result<Vec<Row>> {
            statement.query_map(params_from_iter(values.iter().map(borrowed)), read)?.collect()
        };
        lists.iter().map(run).collect::<rusqlite::Result<_>>().map_err(cause)
    }
}

fn borrowed<'a>(value: &'a Value<'_>) -> ValueRef<'a> {
    match value {
        Value::Null => ValueRef::Null,
        Value::Integer(number) => ValueRef::Integer(*number),
        Value::Real(number) => ValueRef::Real(*number),
        Value::Text(text) => ValueRef::Text(text.as_bytes()),
        Value::Bytes(bytes) => ValueRef::Blob(bytes),
    }
}

fn owned(value: ValueRef<'_>) -> Value<'static> {
    match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) => number.into(),
        ValueRef::Text(text) => String::from_utf8_lossy(text).into_owned().into(),
        ValueRef::Blob(bytes) => bytes.to_vec().into(),
    }
}

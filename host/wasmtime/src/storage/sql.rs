//! The SQL that SQLite and PostgreSQL both speak, so that state, reviews and keys are each written once.

use std::borrow::Cow;

/// The cause of a failure. It quotes no stored value.
pub type Result<T> = std::result::Result<T, String>;

pub fn cause(error: impl ToString) -> String {
    error.to_string()
}

/// Where statements can be run in transactions.
pub trait Transact: Send + 'static {
    /// Commits if `work` succeeds, and otherwise changes nothing.
    fn transaction<T>(&mut self, work: impl FnOnce(&dyn Sql) -> Result<T>) -> Result<T>;
}

/// Parameters are `$1`, `$2` and so on.
pub trait Sql {
    /// Runs a statement with each list of values in turn, in one round trip, and gives each run's rows.
    fn each(&self, statement: &str, lists: &[Vec<Value<'_>>]) -> Result<Vec<Vec<Row>>>;

    /// Lets this transaction's commit return before it is on disk. It is there once any later synced commit is.
    fn skip_sync(&self) {}

    fn rows(&self, statement: &str, values: Vec<Value<'_>>) -> Result<Vec<Row>> {
        Ok(self.each(statement, &[values])?.pop().unwrap_or_default())
    }

    fn run(&self, statement: &str, values: Vec<Value<'_>>) -> Result<()> {
        self.rows(statement, values).map(drop)
    }
}

#[derive(Clone)]
pub enum Value<'a> {
    Null,
    Integer(i64),
    Real(f64),
    Text(Cow<'a, str>),
    Bytes(Cow<'a, [u8]>),
}

macro_rules! values {
    ($($value:expr),*) => { vec![$($crate::storage::sql::Value::from($value)),*] };
}
pub(super) use values;

macro_rules! value_from {
    ($($type:ty => $variant:ident),*) => {$(
        impl<'a> From<$type> for Value<'a> {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
value_from!(i64 => Integer, u32 => Integer, f64 => Real, String => Text, &'a String => Text, &'a str => Text);
value_from!(Vec<u8> => Bytes, &'a [u8] => Bytes);

impl<T: Into<Self>> From<Option<T>> for Value<'_> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, T::into)
    }
}

/// A row, whose columns are taken from left to right.
pub struct Row(std::vec::IntoIter<Value<'static>>);

impl Row {
    pub fn new(values: Vec<Value<'static>>) -> Self {
        Self(values.into_iter())
    }

    pub fn take<T: Column>(&mut self) -> Result<T> {
        self.0.next().and_then(T::read).ok_or_else(|| "a stored value is damaged".into())
    }
}

pub trait Column: Sized {
    fn read(value: Value<'static>) -> Option<Self>;
}

macro_rules! column_from {
    ($($type:ty: $pattern:pat => $read:expr),*) => {$(
        impl Column for $type {
            fn read(value: Value<'static>) -> Option<Self> {
                if let $pattern = value { $read } else { None }
            }
        }
    )*};
}
column_from!(
    i64: Value::Integer(number) => Some(number),
    u32: Value::Integer(number) => number.try_into().ok(),
    f64: Value::Real(number) => Some(number),
    String: Value::Text(text) => Some(text.into_owned()),
    Vec<u8>: Value::Bytes(bytes) => Some(bytes.into_owned()),
    [u8; 32]: Value::Bytes(bytes) => <[u8; 32]>::try_from(&*bytes).ok()
);

impl<T: Column> Column for Option<T> {
    fn read(value: Value<'static>) -> Option<Self> {
        if let Value::Null = value { Some(None) } else { T::read(value).map(Some) }
    }
}

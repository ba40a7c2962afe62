//! One suite for the log, the state, the reviews and the keys, on SQLite and on PostgreSQL, and what only replicas do.
#![cfg(test)]
#![cfg(unix)]

/// Runs each of these functions of a [`Place`] on both databases.
macro_rules! on_both {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[tokio::test]
            async fn sqlite() {
                super::$test(&crate::Place::sqlite()).await;
            }

            #[tokio::test]
            async fn postgres() {
                super::$test(&crate::Place::postgres()).await;
            }
        }
    )*};
}

mod connecting;
mod keys;
mod log;
mod postgres_server;
mod replicas;
mod reviews;
mod state;

use postgres_server::{PostgresServer, SECRET};
use safety_stack_host::{Database, Storage};
use tempfile::TempDir;

struct Place {
    home: TempDir,
    server: Option<PostgresServer>,
}

impl Place {
    fn sqlite() -> Self {
        Self { home: tempfile::tempdir().unwrap(), server: None }
    }

    fn postgres() -> Self {
        Self { server: Some(PostgresServer::start().unwrap()), ..Self::sqlite() }
    }

    /// As another process would open it.
    fn open(&self) -> Storage {
        self.replica("one")
    }

    /// Each replica has a data directory of its own.
    fn replica(&self, name: &str) -> Storage {
        let database = self.server.as_ref().map(|server| database(&server.url(), name));
        Storage::locate(Some(self.home.path().join(name)), database.as_ref()).unwrap()
    }

    fn sql(&self, statements: &str) -> String {
        self.server.as_ref().unwrap().sql(statements).unwrap()
    }
}

fn database(url: &str, replica: &str) -> Database {
    Database { url: url.into(), secret: SECRET.into(), replica: Some(replica.into()) }
}

/// Too long for an index, and with bytes that PostgreSQL's text cannot hold.
fn awkward_text() -> String {
    (0..4000u32)
        .map(|number| format!("{:x}", number.wrapping_mul(2_654_435_761)))
        .chain(["\0\u{1}0'; --é".into()])
        .collect()
}

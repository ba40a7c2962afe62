//! The PostgreSQL database that replicas share.

mod address;
mod schema;
mod secret;
mod session;

use std::collections::HashMap;
use std::fmt::Display;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fs, thread};

use address::Address;
use deadpool_postgres::{Manager, Pool};
use safety_stack_engine::SetupError;
use safety_stack_transparency::TreeHead;
pub(super) use secret::{Cipher, Secret};
pub(super) use session::Session;
use session::{TIMEOUT, cause, wait};
use tokio::runtime::Handle;
use tokio::sync::oneshot;

use super::sql::{self, Sql, Transact};
use crate::{DataDir, StorageError};

/// One each for the log, the state, the reviews and the keys, and some for readers and upkeep.
const MAX_CONNECTIONS: usize = 12;
const MAX_NAME_BYTES: usize = 64;

/// How to reach the database that replicas share.
#[derive(Clone)]
pub struct Database {
    /// Such as `postgres://user:password@host/name`.
    pub url: String,
    /// At least 32 random characters, the same for every replica. It is never sent to the database.
    pub secret: String,
    /// Names this replica's log. By default it is the machine's name. Processes with one name take turns at one log.
    pub replica: Option<String>,
}

/// Connections to a [`Database`], which are made when needed and again after a failure. Clones share them.
#[derive(Clone)]
pub struct Postgres(Arc<Shared>);

struct Shared {
    pool: Pool,
    sockets: Handle,
    /// Dropping it ends the thread that drives the sockets.
    _running: oneshot::Sender<()>,
    shown: String,
    secret: Secret,
    replica: String,
    data_dir: Option<DataDir>,
    creates: bool,
    has_answered: AtomicBool,
    anchors: Mutex<HashMap<String, TreeHead>>,
}

/// What a transaction can keep to itself, among all replicas.
#[derive(Clone, Copy)]
pub(super) enum Lock {
    Schema,
    Reviews,
    Logs,
    /// Of the log with this number.
    Upkeep(i32),
}

impl Lock {
    /// Other programs may use the database's advisory locks too.
    pub fn key(self) -> i64 {
        let number = match self {
            Self::Schema => 0,
            Self::Reviews => 1,
            Self::Logs => 2,
            Self::Upkeep(log) => 3 + i64::from(log),
        };
        i64::from_be_bytes(*b"sstk\0\0\0\0") + number
    }
}

impl Postgres {
    /// It connects to nothing yet. Unless it `creates`, a database without the tables is refused.
    pub(super) fn new(database: &Database, data_dir: Option<DataDir>, creates: bool) -> Result<Self, SetupError> {
        let Address { config, tls, shown } = Address::parse(&database.url).map_err(SetupError)?;
        let secret = Secret::new(&database.secret).map_err(SetupError)?;
        let replica = replica_name(database.replica.as_deref())?;
        let failed = |error: &dyn Display| SetupError(format!("cannot start the database's client: {error}"));
        let pool = Pool::builder(Manager::new(config, tls)).max_size(MAX_CONNECTIONS).build();
        let pool = pool.map_err(|error| failed(&error))?;

        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| failed(&error))?;
        let (sockets, (_running, dropped)) = (runtime.handle().clone(), oneshot::channel());
        let driver = thread::Builder::new().name("postgres".into()).spawn(move || drop(runtime.block_on(dropped)));
        driver.map_err(|error| failed(&error))?;
        let (has_answered, anchors) = (AtomicBool::new(false), Mutex::default());
        Ok(Self(Arc::new(Shared {
            pool,
            sockets,
            _running,
            shown,
            secret,
            replica,
            data_dir,
            creates,
            has_answered,
            anchors,
        })))
    }

    /// The URL without its user, password and options.
    pub fn shown(&self) -> &str {
        &self.0.shown
    }

    /// The name of the log that this process appends to.
    pub fn replica(&self) -> &str {
        &self.0.replica
    }

    pub(super) fn secret(&self) -> &Secret {
        &self.0.secret
    }

    /// Where this machine can remember how far the logs have come.
    pub(super) fn data_dir(&self) -> Option<&DataDir> {
        self.0.data_dir.as_ref()
    }

    /// How far this process has seen each replica's log come.
    pub(super) fn anchors(&self) -> MutexGuard<'_, HashMap<String, TreeHead>> {
        self.0.anchors.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn has_answered(&self) -> bool {
        self.0.has_answered.load(Ordering::Relaxed)
    }

    pub(super) fn failure(&self, cause: impl Display) -> StorageError {
        StorageError::at(Path::new(self.shown()))(cause)
    }

    pub(super) fn session(&self) -> Result<Session, StorageError> {
        let connected = {
            let _sockets = self.0.sockets.enter();
            wait(TIMEOUT, self.0.pool.get()).map_err(|cause| self.failure(cause))?
        };
        let connection = connected.map_err(|error| self.failure(cause(&error)))?;
        // Preparing a connection leaves statements in its cache.
        let is_new = connection.statement_cache.size() == 0;
        let session = Session::new(connection);
        if is_new {
            self.prepare(&session).inspect_err(|_| session.retire())?;
            self.0.has_answered.store(true, Ordering::Relaxed);
        }
        Ok(session)
    }

    /// Each statement is a transaction of its own.
    pub(super) fn run<T>(&self, work: impl FnOnce(&dyn Sql) -> sql::Result<T>) -> Result<T, StorageError> {
        work(&self.session()?).map_err(|cause| self.failure(cause))
    }

    /// Transactions that each hold `lock` throughout.
    pub(super) fn transactions(&self, lock: Option<Lock>) -> Transactions {
        let lock = lock.map(|lock| format!("; SELECT pg_advisory_xact_lock({})", lock.key()));
        Transactions { postgres: self.clone(), begin: format!("BEGIN{}", lock.unwrap_or_default()) }
    }
}

pub(super) struct Transactions {
    postgres: Postgres,
    begin: String,
}

impl Transact for Transactions {
    fn transaction<T>(&mut self, work: impl FnOnce(&dyn Sql) -> sql::Result<T>) -> sql::Result<T> {
        let session = self.postgres.session().map_err(|error| error.to_string())?;
        let output = session.begin(&self.begin).and_then(|()| work(&session));
        let committed = output.and_then(|output| session.commit().map(|()| output));
        committed.map_err(|cause| self.postgres.failure(cause).to_string())
    }
}

fn replica_name(given: Option<&str>) -> Result<String, SetupError> {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    let tidy = |name: &str| {
        let name = name.trim().to_ascii_lowercase();
        ((1..=MAX_NAME_BYTES).contains(&name.len()) && name.bytes().all(is_allowed)).then_some(name)
    };
    let Some(given) = given else {
        let variable = |name| std::env::var(name).ok();
        let names =
            [fs::read_to_string("/proc/sys/kernel/hostname").ok(), variable("HOSTNAME"), variable("COMPUTERNAME")];
        return Ok(names.iter().flatten().find_map(|name| tidy(name)).unwrap_or_else(|| "default".into()));
    };
    let refusal = || format!("a replica's name must be 1 to {MAX_NAME_BYTES} letters, digits, `-`, `_` or `.`");
    tidy(given).ok_or_else(|| SetupError(refusal()))
}

//! Where one log is: in a data directory, or under a replica's name in a database.

use safety_stack_transparency::KeyHistory;

use super::replica::Replica;
use super::{AuditError, AuditReader, Ledger};
use crate::{DataDir, Storage, StorageError};

/// One log of a [`Storage`]. Its methods block.
#[derive(Clone)]
pub struct Log(Home);

#[derive(Clone)]
enum Home {
    Folder(DataDir),
    Replica(Replica),
}

impl Storage {
    /// The log that this process appends to, which may not have been begun.
    pub fn own_log(&self) -> Log {
        Log(match self {
            Self::Folder(data_dir) => Home::Folder(data_dir.clone()),
            Self::Postgres(postgres) => Home::Replica(Replica::new(postgres, postgres.replica())),
        })
    }

    /// The logs that have been begun: a data directory's one, or every replica's in order of name.
    pub fn logs(&self) -> Result<Vec<Log>, StorageError> {
        match self {
            Self::Folder(data_dir) => Ok(Vec::from_iter(data_dir.has_audit_log().then(|| self.own_log()))),
            Self::Postgres(postgres) => Ok(Replica::all(postgres)?.into_iter().map(Home::Replica).map(Log).collect()),
        }
    }

    /// Checks that no replica's log was removed whole, which verifying the others would not show.
    pub fn verify_list_of_logs(&self) -> Result<(), AuditError> {
        if let Self::Postgres(postgres) = self { Replica::verify_list(postgres) } else { Ok(()) }
    }
}

impl Log {
    /// The name of the replica that it belongs to. A data directory's log has none.
    pub fn replica(&self) -> Option<&str> {
        if let Home::Replica(replica) = &self.0 { Some(&replica.name) } else { None }
    }

    /// Opens it with its key. It creates nothing.
    pub fn ledger(&self) -> Result<Ledger, AuditError> {
        match &self.0 {
            Home::Folder(data_dir) => Ledger::open(data_dir),
            Home::Replica(replica) => replica.ledger(),
        }
    }

    /// Opens it with its key, or begins it.
    pub fn ledger_or_create(&self) -> Result<Ledger, AuditError> {
        match &self.0 {
            Home::Folder(data_dir) => Ledger::open_or_create(data_dir),
            Home::Replica(replica) => replica.ledger_or_create(),
        }
    }

    /// Opens it to read the records unchecked.
    pub fn reader(&self) -> Result<AuditReader, StorageError> {
        match &self.0 {
            Home::Folder(data_dir) => AuditReader::open(data_dir),
            Home::Replica(replica) => replica.reader(),
        }
    }

    /// The keys that verify its checkpoints and proofs.
    pub fn public_keys(&self) -> Result<KeyHistory, AuditError> {
        match &self.0 {
            Home::Folder(data_dir) => data_dir.audit_keys(),
            Home::Replica(replica) => replica.ledger()?.public_keys(),
        }
    }

    /// The log beside it that this checkpoint or proof names, or else itself. Nothing is verified.
    pub fn named_in(&self, note: &str) -> Result<Self, StorageError> {
        let Home::Replica(replica) = &self.0 else { return Ok(self.clone()) };
        Ok(replica.named_in(note)?.map_or_else(|| self.clone(), |named| Self(Home::Replica(named))))
    }

    /// The log beside it that has the record with this id, or else itself.
    pub fn holding(&self, id: &str) -> Result<Self, AuditError> {
        if self.replica().is_none() {
            return Ok(self.clone());
        }
        let place = self.ledger()?.store.place_of(id)?;
        Ok(self.beside(place.and_then(|place| place.replica).as_deref()))
    }

    /// That replica's log, or else itself.
    pub(super) fn beside(&self, name: Option<&str>) -> Self {
        match (&self.0, name) {
            (Home::Replica(replica), Some(name)) => Self(Home::Replica(Replica::new(&replica.postgres, name))),
            _ => self.clone(),
        }
    }

    /// Itself and those beside it.
    pub(super) fn all(&self) -> Result<Vec<Self>, StorageError> {
        if self.replica().is_none() { Ok(vec![self.clone()]) } else { self.storage().logs() }
    }

    pub(super) fn storage(&self) -> Storage {
        match &self.0 {
            Home::Folder(data_dir) => Storage::Folder(data_dir.clone()),
            Home::Replica(replica) => Storage::Postgres(replica.postgres.clone()),
        }
    }

    /// Words a writer's failure for the operator.
    pub(super) fn describe(&self, error: AuditError) -> StorageError {
        match (&self.0, error) {
            (Home::Folder(data_dir), error) => error.in_log_of(data_dir),
            (Home::Replica(_), AuditError::Storage(error)) => error,
            (Home::Replica(Replica { postgres, name }), error) => postgres.failure(format!(
                "replica {name}: {error}. Restore the database, or give the replica a new name to start a new log"
            )),
        }
    }
}

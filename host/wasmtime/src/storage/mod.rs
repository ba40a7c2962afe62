//! What is kept in the data directory, or in the database that replicas share.

mod audit;
mod data_dir;
mod keys;
mod place;
mod postgres;
mod reviews;
mod sql;
mod sqlite;
mod sqlite_file;
mod state;
mod writer;

pub use audit::{
    AppendError, Archive, AuditError, AuditLog, AuditReader, DatabaseAuditLog, Ledger, RunPage, RunQuery, RunRecord,
    Tampering,
};
pub(crate) use audit::{Bond, Traces};
pub use audit::{Entry, Escalated, Escalations, Log, RUN_PREFIX, StoredRecord, Verified};
pub(crate) use audit::{Gaps, is_record_id};
pub use data_dir::DataDir;
pub(crate) use data_dir::{ContentKey, create_private_folder, random_content_key};
pub use keys::{ApiKey, DatabaseKeys, KeyStore, Scope};
pub use place::Storage;
pub use postgres::{Database, Postgres};
pub use reviews::DatabaseReviews;
pub use state::{DatabaseState, StateBounds};

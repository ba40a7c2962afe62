//! What is kept in the data directory.

mod audit;
mod data_dir;
mod database;
mod keys;
mod reviews;
mod state;
mod writer;

pub(crate) use audit::{Gaps, is_record_id};
pub use audit::{
    AppendError, Archive, AuditError, AuditReader, Ledger, RunPage, RunQuery, RunRecord, SqliteAuditLog, Tampering,
};
pub use data_dir::DataDir;
pub(crate) use data_dir::{ContentKey, create_private_folder, random_content_key};
pub use keys::{ApiKey, KeyStore, Scope, SqliteKeys};
pub use reviews::SqliteReviews;
pub use state::{SqliteState, StateBounds};

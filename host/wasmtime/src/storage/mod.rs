//! What is kept in the data directory.

mod audit;
mod data_dir;
mod database;
mod reviews;
mod state;
mod writer;

pub(crate) use audit::Gaps;
pub use audit::{AuditError, AuditReader, Ledger, SqliteAuditLog, Tampering};
pub use data_dir::DataDir;
pub(crate) use data_dir::{ContentKey, create_private_folder, random_content_key};
pub use reviews::SqliteReviews;
pub use state::{SqliteState, StateBounds};

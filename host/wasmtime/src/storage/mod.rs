//! What is kept in the data directory.

mod audit;
mod data_dir;
mod database;
mod state;
mod writer;

pub use audit::{AuditReader, SqliteAuditLog};
pub use data_dir::DataDir;
pub(crate) use data_dir::{ContentKey, create_private_folder, random_content_key};
pub use state::{SqliteState, StateBounds};

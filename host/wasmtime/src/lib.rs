//! Runs the engine as a WebAssembly component and supplies its capabilities.
//!
//! ```
//! use safety_stack_host::{Input, Settings, Stack, Verdict};
//!
//! #[tokio::main]
//! async fn main() -> Result<(), Box<dyn std::error::Error>> {
//!     let (settings, data) = (Settings { offline: true, ..Settings::default() }, tempfile::tempdir()?);
//!     let stack = Stack::builder(settings).data_dir(data.path()).build()?;
//!     let decided = stack.check(Input::Text("Mail me at ana@example.com".into())).await?;
//!     assert_eq!(decided.verdict, Verdict::Modify); // `decided.json` has the masked text, and says why.
//!     Ok(())
//! }
//! ```

mod builder;
mod capabilities;
mod catalog;
mod clock;
mod code_cache;
mod config;
mod dispatch;
mod epoch;
mod erasure;
mod error;
mod evaluation;
mod family;
mod fetch;
mod http_client;
mod model_bounds;
mod model_load;
mod models;
mod plugins;
mod rehearsal;
mod relay;
mod review;
mod sandbox;
mod settling;
mod stack;
mod stopwatch;
mod storage;
mod tls;
mod webhook;

pub use builder::StackBuilder;
pub use capabilities::{KeyFilter, Models, Plugin, Started, State};
pub use capabilities::{Review, ReviewQueue, ReviewStatus, ReviewSummary, Settlement};
pub use catalog::{Catalog, Installed};
pub use clock::{DATED_SECONDS, now, rfc3339};
pub use config::{load_settings, read_text};
pub use erasure::{Erased, Eraser, ErasureError, Subjects};
pub use error::{BuildError, StorageError};
pub use family::Rejections;
pub use fetch::{Network, SystemNetwork};
pub use http_client::header_pairs;
pub use models::HttpModels;
pub use plugins::{LinkedPlugin, PluginCode, PluginDescription, SandboxedPlugin, shipped_plugins};
pub use rehearsal::Rehearsal;
pub use review::{ReviewError, Reviews};
pub use safety_stack_engine::settings::is_within_rule;
pub use safety_stack_engine::{ClientRequest, Delivery, Head};
pub use safety_stack_engine::{Decided, Input, Rejected, ReviewOutcome, Ruling, Settings, Verdict};
pub use safety_stack_engine::{FetchOutcome, FetchRequest, FetchResponse, Fetched};
pub use sandbox::{ENGINE_COMPONENT, ENGINE_DIGEST, InstanceLoad};
pub use stack::Stack;
pub use stopwatch::{TimedCall, Times};
pub use storage::{ApiKey, DatabaseKeys, KeyStore, Scope};
pub use storage::{AppendError, Archive, AuditLog, RunPage, RunQuery, RunRecord};
pub use storage::{
    AuditError, AuditReader, DataDir, DatabaseAuditLog, DatabaseReviews, DatabaseState, Ledger, StateBounds, Tampering,
};
pub use storage::{Database, Log, Postgres, Storage};
pub use storage::{Entry, Escalated, Escalations, RUN_PREFIX, StoredRecord, Verified};
pub use webhook::Webhook;

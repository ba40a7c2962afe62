//! Runs the engine as a WebAssembly component and supplies its capabilities.
//!
//! ```no_run
//! use safety_stack_host::{Input, Settings, Stack};
//!
//! # async fn example() -> Result<(), Box<dyn std::error::Error>> {
//! let stack = Stack::builder(Settings::default()).data_dir("/var/lib/safety-stack").build()?;
//! let decided = stack.check(Input::Text(b"Mail me at ana@example.com".to_vec())).await?;
//! println!("{}", decided.verdict.as_str());
//! # Ok(())
//! # }
//! ```

mod builder;
mod capabilities;
mod catalog;
mod clock;
mod config;
mod erasure;
mod error;
mod evaluation;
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
pub use capabilities::{AuditLog, KeyFilter, Models, Plugin, Started, State};
pub use catalog::{Catalog, Installed};
pub use clock::now;
pub use config::load_settings;
pub use erasure::{Erased, Eraser, ErasureError, Subjects};
pub use error::{BuildError, StorageError};
pub use fetch::{Network, SystemNetwork};
pub use models::HttpModels;
pub use plugins::{LinkedPlugin, PluginCode, PluginDescription, SandboxedPlugin, shipped_plugins};
pub use rehearsal::Rehearsal;
pub use relay::header_pairs;
pub use review::{Review, ReviewError, ReviewQueue, ReviewStatus, ReviewSummary, Reviews, Settlement};
pub use safety_stack_engine::{ClientRequest, Delivery, Head};
pub use safety_stack_engine::{Decided, Input, Rejected, ReviewOutcome, Ruling, Settings, Verdict};
pub use safety_stack_engine::{FetchOutcome, FetchRequest, FetchResponse, Fetched};
pub use sandbox::{ENGINE_COMPONENT, ENGINE_DIGEST, InstanceLoad};
pub use stack::{Rejections, Stack};
pub use stopwatch::{TimedCall, Times};
pub use storage::{ApiKey, DatabaseKeys, KeyStore, Scope};
pub use storage::{AppendError, Archive, RunPage, RunQuery, RunRecord};
pub use storage::{
    AuditError, AuditReader, DataDir, DatabaseAuditLog, DatabaseReviews, DatabaseState, Ledger, StateBounds, Tampering,
};
pub use storage::{Database, Log, Postgres, Storage};
pub use storage::{Entry, Escalated, Escalations, RUN_PREFIX, Verified};
pub use storage::{StoredRecord, is_within_rule};
pub use webhook::Webhook;

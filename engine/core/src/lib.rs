//! Everything that decides, with no I/O: the engine reads no clock, socket, file or randomness.
//!
//! [`Engine::evaluate`] is the whole pipeline, as `async` code over [`Capabilities`]. A host that
//! cannot await drives the same code through [`Evaluations`].

mod audit;
mod bundle;
mod capabilities;
mod combiner;
mod conversation;
mod decimal;
mod decision;
mod digest;
mod document;
mod edits;
mod egress;
mod engine;
mod gather;
mod hex_json;
mod influence;
mod job;
mod library;
mod models;
mod pattern_set;
mod pipeline;
pub mod plugin;
mod policy;
mod prebuilt;
mod proxy;
mod pseudonyms;
mod request;
mod resumable;
mod review;
mod seal;
pub mod settings;
mod signal;
mod wefa;

pub use bundle::Bundle;
pub use capabilities::{
    Backend, Call, Capabilities, Credential, ModelCall, ModelLayer, ModelOutcome, ModelReply, Reply, StateCall,
    StateValue,
};
pub use decision::{
    Coverage, Decision, Dysfunction, Finding, Layer, ModelVerdict, NormCitation, Opinion, ReasonCode, Shadow, Verdict,
    Violation,
};
pub use document::Document;
pub use egress::{FetchCall, FetchOutcome, FetchRequest, FetchResponse, Fetched, Inbound, Outbound, PUBLIC_SUFFIXES};
pub use engine::Engine;
pub use job::{Decided, Input, Job, Mode, Rejected, Setup};
pub use models::{Address, MAX_RESPONSE_BYTES, ModelTarget, model_layers};
pub use proxy::{ClientRequest, Delivery, Forward, Head, RelayCall, RelayReply, error_body};
pub use pseudonyms::{recorded_session, recorded_user, state_suffix};
pub use resumable::{Evaluations, Host, Step, Ticket};
pub use review::{Escalation, Ground, Held, ReviewCall, ReviewOutcome, ReviewPart, ReviewRecord, ReviewView, Ruling};
use safety_stack_constitution::{self as constitution, suggest};
pub use safety_stack_constitution::{Diagnostic, Example, Inspection, NormSummary, SHIPPED, Severity};
pub use safety_stack_filter::Role;
pub use settings::{Settings, SetupError};
pub use wefa::{Wefa, Weighing};

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

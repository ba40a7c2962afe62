//! Everything that decides, with no I/O: the engine reads no clock, socket, file or randomness.
//!
//! [`Engine::evaluate`] is the whole pipeline, as `async` code over [`Capabilities`]. A host that
//! cannot await drives the same code through [`Evaluations`].

mod audit;
mod bundle;
mod capabilities;
mod case;
mod combiner;
mod conversation;
mod decimal;
mod decision;
mod destinations;
mod digest;
mod dispatch;
mod document;
mod edits;
mod egress;
mod engine;
mod fetch;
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
mod screening;
mod seal;
pub mod settings;
mod signal;
mod wefa;

pub use bundle::Bundle;
pub use capabilities::{
    Backend, Call, Capabilities, Credential, Escalation, FetchCall, Ground, Held, Inbound, ModelCall, ModelLayer,
    ModelOutcome, ModelReply, Outbound, Reply, ReviewCall, StateCall, StateValue,
};
pub use capabilities::{ClientRequest, Delivery, Forward, Head, RelayCall, RelayReply};
pub use decision::{
    Coverage, Decision, Dysfunction, Finding, Layer, ModelVerdict, NormCitation, Opinion, ReasonCode, Shadow, Verdict,
    Violation,
};
pub use destinations::PUBLIC_SUFFIXES;
pub use document::Document;
pub use engine::Engine;
pub use fetch::{FetchOutcome, FetchRequest, FetchResponse, Fetched};
pub use job::{Decided, Input, Job, Mode, Rejected, Setup};
pub use models::{Address, MAX_RESPONSE_BYTES, ModelTarget, model_layers};
pub use proxy::error_body;
pub use pseudonyms::{recorded_session, recorded_user, state_suffix};
pub use resumable::{Evaluations, Host, Step, Ticket};
pub use review::{ReviewOutcome, ReviewPart, ReviewRecord, ReviewView, Ruling};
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

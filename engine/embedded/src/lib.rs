//! The engine for hosts that link it in and have little more than HTTP and a clock: Envoy, JavaScript and wasi:http.
//!
//! A host starts a [`Runtime`] from a bundle, and then works each [`Evaluation`] off, one [`Need`] at a time. Model
//! calls arrive as plain HTTP requests. So do records, state and reviews, which a `safety-stack serve` keeps.

mod decisions_route;
mod evaluation;
mod http_call;
mod models;
mod needs;
mod plugins;
mod responses;
mod runtime;
mod server;
mod shared;
mod stamps;
mod support;

pub use evaluation::{Answer, Evaluation, Need, Next};
pub use http_call::{HttpOutcome, HttpRequest, Service};
pub use plugins::{LinkedPlugin, SHIPPED_PLUGINS};
pub use responses::error_response;
pub use runtime::{Host, Runtime};
pub use safety_stack_engine as engine;
pub use shared::Keeps;
pub use support::{check_support, unsupported};

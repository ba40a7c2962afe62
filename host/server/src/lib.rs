//! The HTTP service and the guarding proxy.

mod admission;
mod api;
mod body;
mod browser;
mod caller;
mod connections;
mod console;
mod error;
mod exchange;
mod generation;
mod keys;
mod load;
mod loader;
mod logging;
mod metrics;
mod openapi;
mod operations;
mod proxy;
mod rate;
mod reload;
mod routes;
mod server;
mod service;
mod settings;
mod shutdown;
mod signals;
mod stall;
mod tls;
mod upkeep;
mod watched;
mod webhook;

pub use api::serve_mcp;
pub use generation::Source;
pub use logging::log_to_standard_error;
use safety_stack_host::Scope;
pub use server::Server;

use crate::caller::Caller;
use crate::error::ApiError;
use crate::service::Service;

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
mod logging;
mod metrics;
mod openapi;
mod operations;
mod proxy;
mod rate;
mod reload;
mod server;
mod service;
mod settings;
mod shutdown;
mod signals;
mod stall;
mod tls;
mod upkeep;
mod watched;

pub use api::serve_mcp;
use axum::Router;
use axum::http::StatusCode;
use axum::routing::any;
pub use generation::Source;
pub use logging::log_to_standard_error;
use safety_stack_host::Scope;
pub use server::Server;

use crate::caller::Caller;
use crate::error::ApiError;
use crate::service::Service;

fn router(service: Service) -> Router {
    let router = openapi::with_document(api::routes().merge(console::routes()).merge(operations::routes()));
    // These are never the provider's, so a mistyped one must not reach the proxy.
    let unknown = any(async || ApiError::not_found("there is no such route; /openapi.json lists them"));
    let router = router.route("/api/v1/{*rest}", unknown.clone()).route("/api/safety/{*rest}", unknown);
    let wrong_method = async || {
        ApiError::new(StatusCode::METHOD_NOT_ALLOWED, "method_not_allowed", "`Allow` lists this route's methods")
    };
    router.method_not_allowed_fallback(wrong_method).fallback(proxy::handle).with_state(service)
}

//! Puts all routes together.

use axum::Router;
use axum::http::StatusCode;
use axum::routing::any;

use crate::{ApiError, Service, api, console, openapi, operations, proxy};

pub(crate) fn router(service: Service) -> Router {
    let router = openapi::with_document(api::routes().merge(console::routes()).merge(operations::routes()));
    // These are never the provider's, so a mistyped one must not reach the proxy.
    let unknown = any(async || ApiError::not_found("there is no such route; /openapi.json lists them"));
    let router = router.route("/api/v1/{*rest}", unknown.clone()).route("/api/safety/{*rest}", unknown);
    let wrong_method = async || {
        ApiError::new(StatusCode::METHOD_NOT_ALLOWED, "method_not_allowed", "`Allow` lists this route's methods")
    };
    router.method_not_allowed_fallback(wrong_method).fallback(proxy::handle).with_state(service)
}

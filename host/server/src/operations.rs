//! The routes for those who run the service. None takes a place in the queue, so they answer under overload.

use std::time::Duration;

use axum::Json;
use axum::extract::{FromRequestParts, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use axum::response::IntoResponse;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::error::ErrorBody;
use crate::{ApiError, Caller, Scope, Service};

/// With no traffic, nothing would show that the log works again. So a failure is forgotten.
const UNREADY_AFTER_A_REJECTION: Duration = Duration::from_secs(5);

pub(crate) fn routes() -> OpenApiRouter<Service> {
    OpenApiRouter::new().routes(routes!(health)).routes(routes!(ready)).routes(routes!(metrics)).routes(routes!(reload))
}

struct Operator(Caller);

impl FromRequestParts<Service> for Operator {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, service: &Service) -> Result<Self, ApiError> {
        Caller::identify(parts, service).await.map(Self)
    }
}

#[derive(Serialize, ToSchema)]
struct Health {
    /// `healthy` or `ready`.
    status: &'static str,
}

#[derive(Serialize, ToSchema)]
struct Reloaded {
    /// 1 at the start, and one more for each reload.
    generation: u64,
}

/// Whether the process is alive
#[utoipa::path(get, path = "/health", tag = "operation", security(()), responses(
    (status = 200, description = "It is", body = Health),
))]
async fn health() -> Json<Health> {
    Json(Health { status: "healthy" })
}

/// Whether this server should be sent requests
#[utoipa::path(get, path = "/ready", tag = "operation", security(()), responses(
    (status = 200, description = "It should", body = Health),
    (status = 503, description = "It is shutting down, or its storage fails", body = ErrorBody),
))]
async fn ready(State(service): State<Service>) -> Result<Json<Health>, ApiError> {
    let rejection = service.generation().default.stack.rejections().latest;
    let obstacles = [
        (service.shutdown().has_begun(), "the server is shutting down"),
        (service.keys().are_stale(), "the API keys cannot be read"),
        (rejection.is_some_and(|at| at.elapsed() < UNREADY_AFTER_A_REJECTION), "decisions cannot be recorded"),
    ];
    match obstacles.into_iter().find(|(applies, _)| *applies) {
        Some((_, obstacle)) => Err(ApiError::unavailable(obstacle)),
        None => Ok(Json(Health { status: "ready" })),
    }
}

/// Metrics for Prometheus
///
/// Needs the scope `safety:metrics`.
#[utoipa::path(get, path = "/metrics", tag = "operation", responses(
    (status = 200, description = "The metrics", body = String, content_type = "application/openmetrics-text"),
))]
async fn metrics(State(service): State<Service>, Operator(caller): Operator) -> Result<impl IntoResponse, ApiError> {
    caller.require(Scope::Metrics)?;
    let page = service.metrics().encode(service.load(), &service.generation());
    let page = page.map_err(|_| ApiError::internal("the metrics cannot be encoded"))?;
    Ok(([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], page))
}

/// Read the settings, constitutions and plugins again
///
/// Needs the scope `settings:reload`.
#[utoipa::path(post, path = "/api/v1/reload", tag = "operation", responses(
    (status = 200, description = "The new ones are in force", body = Reloaded),
    (status = 422, description = "The old ones stay, for this reason", body = ErrorBody),
))]
async fn reload(State(service): State<Service>, Operator(caller): Operator) -> Result<Json<Reloaded>, ApiError> {
    caller.require(Scope::Reload)?;
    let failed = |cause| ApiError::new(StatusCode::UNPROCESSABLE_ENTITY, "reload_failed", cause);
    Ok(Json(Reloaded { generation: service.reload("a request").await.map_err(failed)? }))
}

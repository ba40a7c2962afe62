//! State and reviews for hosts that have no disk.

use axum::Json;
use axum::body::Body;
use safety_stack_engine::{Held, ReviewCall, StateCall, StateValue};
use safety_stack_host::Scope;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::input::read_json;
use crate::{ApiError, Caller, Service};

/// Apart from what this service remembers for the same key, so that a host cannot plant a verdict there.
const SPACE: &str = "remote host";

pub(super) fn routes() -> OpenApiRouter<Service> {
    OpenApiRouter::default().routes(routes!(apply_state)).routes(routes!(apply_review))
}

/// Read or change another host's state
///
/// Always needs a key with the scope `audit:append`. Each key has its own state.
#[utoipa::path(post, path = "/api/v1/hosts/state", tag = "hosts", request_body = StateCall, responses(
    (status = 200, description = "The key's values from before the operation, oldest first", body = Vec<StateValue>),
))]
async fn apply_state(caller: Caller, body: Body) -> Result<Json<Vec<StateValue>>, ApiError> {
    caller.require(Scope::AuditAppend)?;
    let call = read_json(&caller, body).await?;
    let values = caller.stack().state(SPACE, call).await.map_err(ApiError::unavailable)?;
    Ok(Json(values.into_iter().map(StateValue).collect()))
}

/// Hold a request that another host escalated
///
/// Always needs a key with the scope `audit:append`. The review is that key's.
#[utoipa::path(post, path = "/api/v1/hosts/reviews", tag = "hosts", request_body = ReviewCall, responses(
    (status = 200, description = "What the queue did", body = Held),
))]
async fn apply_review(caller: Caller, body: Body) -> Result<Json<Held>, ApiError> {
    caller.require(Scope::AuditAppend)?;
    let call = read_json(&caller, body).await?;
    Ok(Json(caller.stack().hold_for_host(call).await?))
}

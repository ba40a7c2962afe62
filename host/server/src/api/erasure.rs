//! Erasing users and sessions.

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use safety_stack_host::{Erased, ErasureError, Scope, Subjects};
use serde::Deserialize;
use utoipa::ToSchema;

use super::input::read_json;
use crate::{ApiError, Caller, Service, logging};

/// The ids are in the body, since URLs end up in logs.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ErasureRequest {
    /// Each exactly as it was sent in `user_id`.
    #[serde(default)]
    user_ids: Vec<String>,
    /// Each exactly as it was sent in `session_id` or `run_id`.
    #[serde(default)]
    session_ids: Vec<String>,
    /// Only where the API key with this id sent them.
    caller: Option<String>,
}

/// Erase users and sessions
///
/// Always needs a key with the scope `audit:erase`. It rewrites the log, so it can take minutes, and it goes on if the
/// client leaves. Asking again is safe.
#[utoipa::path(post, path = "/api/v1/audit/erase", tag = "audit", request_body = ErasureRequest, responses(
    (status = 200, description = "Nothing in the log, the state or the reviews leads to them any more", body = Erased),
))]
pub(super) async fn erase(
    State(service): State<Service>,
    caller: Caller,
    body: Body,
) -> Result<Json<Erased>, ApiError> {
    caller.require(Scope::AuditErase)?;
    let ErasureRequest { user_ids, session_ids, caller: only } = read_json(&caller, body).await?;
    let subjects = Subjects { users: user_ids, sessions: session_ids, caller: only };
    let eraser =
        caller.stack().eraser().ok_or_else(|| ApiError::unavailable("this service cannot read its audit log"))?;
    let erased = service.spawn(async move { eraser.erase(&subjects, caller.name()).await });
    match erased.await.map_err(|_| ApiError::unavailable("the erasure was interrupted"))? {
        Ok(erased) => Ok(Json(erased)),
        Err(error @ ErasureError::Nobody) => Err(ApiError::invalid(error.to_string())),
        Err(ErasureError::Log(error)) => Err(error.into()),
        Err(error @ ErasureError::Key(_)) => Err(ApiError::unavailable(error.to_string())),
        Err(ErasureError::Unavailable(cause)) => {
            Err(ApiError::unavailable(ErasureError::Unavailable(logging::concealed(cause)).to_string()))
        }
    }
}

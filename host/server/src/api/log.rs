//! The audit log: its key, checkpoints and proofs, and appends from hosts that have no disk.

use axum::Json;
use axum::body::Body;
use axum::extract::Query;
use axum::extract::rejection::QueryRejection;
use axum::http::StatusCode;
use safety_stack_host::{AppendError, Archive, AuditError, Scope};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::input::Id;
use crate::{ApiError, Caller, Service, logging};

pub(super) fn routes() -> OpenApiRouter<Service> {
    OpenApiRouter::default()
        .routes(routes!(audit_logs))
        .routes(routes!(audit_key))
        .routes(routes!(audit_key_rotations))
        .routes(routes!(audit_checkpoint))
        .routes(routes!(prove_record))
        .routes(routes!(prove_consistency))
        .routes(routes!(append_records))
}

#[derive(Serialize, ToSchema)]
struct Appended {
    /// How many of the records were new. The log already held the others.
    appended: usize,
}

#[derive(Serialize, ToSchema)]
struct AuditLogs {
    logs: Vec<ListedLog>,
}

#[derive(Serialize, ToSchema)]
struct ListedLog {
    /// Whose it is, if the service is one of several replicas.
    #[serde(skip_serializing_if = "Option::is_none")]
    replica: Option<String>,
    /// Its public key.
    key: String,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct WhichLog {
    /// By default, the replica that answers.
    replica: Option<String>,
}

type Asked = Result<Query<WhichLog>, QueryRejection>;

/// List the logs, one for each replica
///
/// Any key may ask.
#[utoipa::path(get, path = "/api/v1/audit/logs", tag = "audit", responses(
    (status = 200, description = "In order of name", body = AuditLogs),
))]
async fn audit_logs(caller: Caller) -> Result<Json<AuditLogs>, ApiError> {
    let mut logs = Vec::new();
    for log in archive(&caller)?.all().await? {
        let key = log.public_keys().await?.current().to_string();
        logs.push(ListedLog { replica: log.replica().map(String::from), key });
    }
    Ok(Json(AuditLogs { logs }))
}

/// Get the log's public key
///
/// Any key may ask.
#[utoipa::path(get, path = "/api/v1/audit/key", tag = "audit", params(WhichLog), responses(
    (status = 200, description = "A verifier key of c2sp.org/signed-note", body = String),
))]
async fn audit_key(caller: Caller, which: Asked) -> Result<String, ApiError> {
    Ok(format!("{}\n", asked_for(&caller, which).await?.public_keys().await?.current()))
}

/// Get the rotations of the log's key
///
/// Any key may ask. Whoever trusts one of the log's keys can learn the others from these.
#[utoipa::path(get, path = "/api/v1/audit/key/rotations", tag = "audit", params(WhichLog), responses(
    (status = 200, description = "Notes that the old and the new key signed, oldest first. There may be none", body = String),
))]
async fn audit_key_rotations(caller: Caller, which: Asked) -> Result<String, ApiError> {
    Ok(asked_for(&caller, which).await?.public_keys().await?.to_string())
}

/// Sign the log as it stands
///
/// Any key may ask.
#[utoipa::path(get, path = "/api/v1/audit/checkpoint", tag = "audit", params(WhichLog), responses(
    (status = 200, description = "A note of c2sp.org/tlog-checkpoint", body = String),
))]
async fn audit_checkpoint(caller: Caller, which: Asked) -> Result<String, ApiError> {
    Ok(asked_for(&caller, which).await?.checkpoint().await?.to_string())
}

/// Prove that the log holds a record
///
/// Another key's record is not found, unless this key has the scope `audit:read`.
#[utoipa::path(get, path = "/api/v1/audit/records/{id}/proof", tag = "audit",
    params(("id" = String, Path, description = "A decision's or a record's `id`")),
    responses((status = 200, description = "A proof of c2sp.org/tlog-proof, with the record in it", body = String)),
)]
async fn prove_record(caller: Caller, Id(id): Id) -> Result<String, ApiError> {
    let owner = (!caller.has(Scope::AuditRead)).then(|| caller.name());
    let proof = archive(&caller)?.prove_id(owner, &id.to_ascii_lowercase()).await?.to_string();
    caller.place.hold_bytes(proof.len())?;
    Ok(proof)
}

/// Prove that the log has only grown
///
/// Any key may ask.
#[utoipa::path(post, path = "/api/v1/audit/consistency", tag = "audit",
    request_body(content = String, content_type = "text/plain", description = "An earlier checkpoint"),
    responses((status = 200, description = "A proof, with the new checkpoint in it", body = String)),
)]
async fn prove_consistency(caller: Caller, body: Body) -> Result<String, ApiError> {
    let note = String::from_utf8(caller.read_body(body).await?);
    let note = note.map_err(|_| ApiError::invalid("the checkpoint is not UTF-8"))?;
    let archive = archive(&caller)?.named_in(&note).await?;
    let earlier = archive.public_keys().await?.checkpoint(&note);
    let earlier = earlier.map_err(|error| ApiError::invalid(error.to_string()))?;
    Ok(archive.prove_consistency(earlier).await?.to_string())
}

/// Append records that another host made
///
/// Always needs a key with the scope `audit:append`. All of the records are appended, or none. Sending the same bytes
/// again adds nothing, so retry until the status is 200 or a 4xx other than 408 and 429.
#[utoipa::path(post, path = "/api/v1/audit/append", tag = "audit",
    request_body(content = String, content_type = "application/x-ndjson", description = "Each leaf's exact bytes, a line each"),
    responses((status = 200, description = "Every record is durable", body = Appended)),
)]
async fn append_records(caller: Caller, body: Body) -> Result<Json<Appended>, ApiError> {
    caller.require(Scope::AuditAppend)?;
    let lines = caller.read_body(body).await?;
    match archive(&caller)?.append_remote(caller.name(), &lines).await {
        Ok(appended) => Ok(Json(Appended { appended })),
        Err(AppendError::Invalid(cause)) => Err(ApiError::invalid(cause)),
        Err(taken @ AppendError::IdTaken(_)) => Err(ApiError::new(StatusCode::CONFLICT, "id_taken", taken.to_string())),
        Err(AppendError::Unavailable(cause)) => Err(AuditError::Unavailable(cause).into()),
    }
}

pub(crate) fn archive(caller: &Caller) -> Result<Archive, ApiError> {
    caller.stack().archive().ok_or_else(|| ApiError::unavailable("this service has no audit log that it can read"))
}

async fn asked_for(caller: &Caller, which: Asked) -> Result<Archive, ApiError> {
    let Query(WhichLog { replica }) = which.map_err(|_| ApiError::invalid("the query takes only `replica`"))?;
    let own = archive(caller)?;
    let Some(name) = replica else { return Ok(own) };
    let is_meant = |log: &Archive| log.replica().is_some_and(|replica| replica.eq_ignore_ascii_case(&name));
    own.all().await?.into_iter().find(is_meant).ok_or_else(|| ApiError::not_found("no replica of this name has a log"))
}

impl From<AuditError> for ApiError {
    fn from(error: AuditError) -> Self {
        let message = error.to_string();
        match error {
            AuditError::NoSuchRecord(_) => Self::not_found(message),
            AuditError::Tampered(_) => {
                logging::failure("the audit log failed", &message);
                Self::new(StatusCode::INTERNAL_SERVER_ERROR, "log_tampered", message)
            }
            AuditError::Storage(_) | AuditError::Unavailable(_) => Self::unavailable(logging::concealed(message)),
        }
    }
}

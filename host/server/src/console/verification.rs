//! Verifies every log in the background, and keeps the latest result.

use std::sync::Arc;
use std::thread;

use axum::body::Body;
use axum::{Extension, Json};
use safety_stack_host::{Archive, AuditError};
use serde::Serialize;
use utoipa::ToSchema;

use super::{Console, lock, now};
use crate::api::archive;
use crate::{ApiError, Caller, Scope};

/// What this process has verified since it started. Times are in Unix seconds.
#[derive(Clone, Default, Serialize, ToSchema)]
pub(super) struct Verification {
    /// When the run that is under way began.
    #[serde(skip_serializing_if = "Option::is_none")]
    running_since: Option<f64>,
    /// When the latest run ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    finished: Option<f64>,
    /// How long it took.
    seconds: f64,
    /// What it found.
    logs: Vec<LogReport>,
}

#[derive(Clone, Default, Serialize, ToSchema)]
struct LogReport {
    /// The log's name. Empty if the logs could not be listed.
    log: String,
    /// `verified`, `tampered` or `unreadable`.
    state: &'static str,
    /// Unless it is verified: what is wrong.
    #[serde(skip_serializing_if = "Option::is_none")]
    fault: Option<String>,
    /// How many records it has ever taken.
    size: u64,
    /// How many of the oldest were dropped by retention.
    dropped: u64,
    /// How many of the others were erased.
    erased: u64,
    /// Signed as the run reached this log, and checked by it.
    #[serde(skip_serializing_if = "Option::is_none")]
    checkpoint: Option<String>,
    /// The public key that signed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    key: Option<String>,
}

/// Read the latest verification of the logs
///
/// Needs the scope `audit:read`.
#[utoipa::path(get, path = "/api/v1/console/verification", tag = "console", responses(
    (status = 200, description = "The latest result, and whether a run is under way", body = Verification),
))]
pub(super) async fn console_verification(
    Extension(console): Extension<Arc<Console>>,
    caller: Caller,
) -> Result<Json<Verification>, ApiError> {
    caller.require(Scope::AuditRead)?;
    Ok(Json(lock(&console.verification).clone()))
}

/// Start verifying every record of every log
///
/// Needs the scope `audit:read`. While a run is under way, no other starts.
#[utoipa::path(post, path = "/api/v1/console/verification", tag = "console", responses(
    (status = 200, description = "The result before this run", body = Verification),
))]
pub(super) async fn console_verify(
    Extension(console): Extension<Arc<Console>>,
    caller: Caller,
    body: Body,
) -> Result<Json<Verification>, ApiError> {
    caller.require(Scope::AuditRead)?;
    caller.read_body(body).await?;
    let (archive, mut latest) = (archive(&caller)?, lock(&console.verification));
    if latest.running_since.is_none() {
        let (console, began) = (console.clone(), now());
        let run = move || {
            let (logs, finished) = (verify_all(&archive), now());
            *lock(&console.verification) =
                Verification { running_since: None, finished: Some(finished), seconds: finished - began, logs };
        };
        let started = thread::Builder::new().name("console-verify".into()).spawn(run);
        started.map_err(|error| ApiError::unavailable(format!("the verification cannot start: {error}")))?;
        latest.running_since = Some(began);
    }
    Ok(Json(latest.clone()))
}

fn verify_all(archive: &Archive) -> Vec<LogReport> {
    let report = |log: String| LogReport { log: log.clone(), ..verify(archive, &log).unwrap_or_else(failed) };
    match archive.log_names() {
        Ok(names) => {
            archive.verify_list_of_logs().err().map(failed).into_iter().chain(names.into_iter().map(report)).collect()
        }
        Err(error) => vec![failed(error)],
    }
}

fn verify(archive: &Archive, name: &str) -> Result<LogReport, AuditError> {
    let ledger = archive.open_log(name)?;
    // If the log cannot be signed, verifying it names the cause more exactly.
    let checkpoint = ledger.checkpoint();
    let verified = ledger.verify(checkpoint.as_ref().ok())?;
    Ok(LogReport {
        state: "verified",
        size: verified.size,
        dropped: verified.dropped,
        erased: verified.erased,
        checkpoint: Some(checkpoint?.to_string()),
        key: Some(ledger.public_keys()?.current().to_string()),
        ..LogReport::default()
    })
}

fn failed(error: AuditError) -> LogReport {
    let state = if matches!(error, AuditError::Tampered(_)) { "tampered" } else { "unreadable" };
    LogReport { state, fault: Some(ApiError::from(error).message.into()), ..LogReport::default() }
}

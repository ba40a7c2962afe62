//! A run's audit trail, in the shape that `creed-sdk` reads.

use axum::body::Body;
use axum::response::Response;
use safety_stack_host::{RUN_PREFIX, RunQuery, RunRecord, Scope, rfc3339};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::input::read_json;
use super::json_in_flight;
use super::log::archive;
use crate::{ApiError, Caller};

const DEFAULT_LIMIT: u32 = 50;
const MAX_LIMIT: u32 = 1000;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct TrailRequest {
    /// A decision's `run_id`, or any request's `context.session_id`.
    run_id: String,
    /// Keeps only this decision.
    action_id: Option<String>,
    /// By default 50, and at most 1,000.
    limit: Option<u32>,
    /// How many events to skip.
    offset: Option<u32>,
}

#[derive(Serialize, ToSchema)]
struct Trail {
    run_id: String,
    action_id: Option<String>,
    /// How many events this reply has.
    event_count: usize,
    /// Oldest first.
    events: Vec<TrailEvent>,
    /// Whether the run goes on after them.
    has_more: bool,
    integrity: Integrity,
}

#[derive(Serialize, ToSchema)]
struct TrailEvent {
    /// Counts the events that match, from 0.
    seq: u64,
    /// `decision_made`, or the record's own `type`.
    r#type: String,
    /// In RFC 3339.
    timestamp: String,
    /// The audit record.
    #[schema(value_type = Object)]
    data: Map<String, Value>,
    /// Its leaf hash, in hex.
    hash: String,
    /// Whether another host wrote it, and this key appended it.
    remote: bool,
}

#[derive(Serialize, ToSchema)]
struct Integrity {
    /// Always `sha256_merkle`.
    chain: &'static str,
    /// Whether each of these events is as it was written, and in the log's tree.
    verified: bool,
}

/// Read the records of one of your runs
///
/// Needs the scope `pdp:adjudicate`. A run that is unknown, or another key's, has no events.
#[utoipa::path(post, path = "/v1/audit", tag = "tools", request_body = TrailRequest, responses(
    (status = 200, description = "One page of the run", body = Trail),
))]
pub(super) async fn audit_run(caller: Caller, body: Body) -> Result<Response, ApiError> {
    caller.require(Scope::Adjudicate)?;
    let TrailRequest { run_id, action_id, limit, offset } = read_json(&caller, body).await?;
    if run_id.is_empty() {
        return Err(ApiError::invalid("`run_id` must not be empty"));
    }
    let offset = offset.unwrap_or_default();
    let query = RunQuery {
        session: caller.stack().recorded_session(&run_id).map_err(|error| ApiError::internal(error.0))?,
        opened_by: run_id.strip_prefix(RUN_PREFIX).map(String::from),
        only: action_id.as_deref().map(str::to_ascii_lowercase),
        offset,
        limit: limit.unwrap_or(DEFAULT_LIMIT).min(MAX_LIMIT),
    };
    let page = archive(&caller)?.run(caller.name(), query).await?;
    let events: Vec<_> = (offset.into()..).zip(page.records).map(|(seq, record)| event(seq, record)).collect();
    let integrity = Integrity { chain: "sha256_merkle", verified: page.is_verified };
    let trail = Trail { run_id, action_id, event_count: events.len(), events, has_more: page.has_more, integrity };
    json_in_flight(&caller, &trail)
}

fn event(seq: u64, RunRecord { leaf, hash, is_remote }: RunRecord) -> TrailEvent {
    // A leaf that is not an object was edited, and the page then says that it is not verified.
    let data: Map<String, Value> = serde_json::from_slice(&leaf).unwrap_or_default();
    TrailEvent {
        seq,
        r#type: data.get("type").and_then(Value::as_str).unwrap_or("decision_made").into(),
        timestamp: rfc3339(data.get("timestamp").and_then(Value::as_f64).unwrap_or_default()),
        data,
        hash: hex::encode(hash),
        remote: is_remote,
    }
}

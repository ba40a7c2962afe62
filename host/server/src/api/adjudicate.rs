//! The whole stack on one request. The body goes to the engine as it came, and so does the decision to the client.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use memchr::memmem::Finder;
use safety_stack_engine::{Decision, ReasonCode};
use safety_stack_host::{Decided, Input, Scope, Verdict};
use serde::Deserialize;
use serde_json::Value;
use utoipa::ToSchema;

use super::input::without_bom;
use super::{json_bytes, mistake};
use crate::body::BodyError;
use crate::error::ErrorBody;
use crate::{ApiError, Caller, Service};

/// What is judged. One of `message` and `messages` is required. Strings in any other field are judged too.
#[derive(ToSchema)]
#[expect(dead_code, reason = "it describes the request, which only the engine reads")]
pub(super) struct AdjudicationRequest {
    /// One user message, after any `messages`.
    message: Option<String>,
    /// Chat messages in OpenAI's shape.
    messages: Option<Vec<BTreeMap<String, Value>>>,
    /// Tool definitions.
    tools: Option<Vec<Value>>,
    /// Texts that an answer may rely on.
    evidence: Option<Vec<Value>>,
    /// Ids of installed constitutions to add.
    constitutions: Option<Vec<String>>,
    /// A level under the operator's minimum is raised to it.
    #[schema(minimum = 1, maximum = 5)]
    adherence_level: Option<f64>,
    /// `advise_only`, `compare_options` or `motivate_with_disclosure`.
    influence_scope: Option<String>,
    /// Whether a flagged tool result or earlier turn is replaced by a notice.
    withhold: Option<bool>,
    /// A name, for the record.
    #[schema(pattern = "^[A-Za-z0-9_-]{1,50}$")]
    persona: Option<String>,
    /// `session_id`, `user_id`, `domain` and `risk`.
    context: Option<BTreeMap<String, Value>>,
    /// Given back in the reply.
    nonce: Option<String>,
}

/// A decision.
#[derive(ToSchema)]
#[expect(dead_code, reason = "it describes the reply, which the engine writes")]
struct Adjudication {
    #[serde(flatten)]
    decision: Decision,
    /// The request's own.
    nonce: Option<String>,
    /// With the status 400 or 413: `validation_error` or `input_too_large`.
    error: Option<String>,
    /// With `error`: the cause.
    message: Option<String>,
    /// With `error`, as in every failure.
    details: Option<BTreeMap<String, Value>>,
}

/// Judge a prompt, an answer or a conversation
///
/// Needs the scope `pdp:adjudicate`. The decision is recorded before it is sent.
#[utoipa::path(post, path = "/api/v1/pdp/adjudicate", tag = "decisions", request_body = AdjudicationRequest, responses(
    (status = 200, description = "Any verdict, `block` included", body = Adjudication),
    (status = 400, description = "A recorded `block` of a malformed request", body = Adjudication),
    (status = 413, description = "A recorded `block` of a request that is past a limit", body = Adjudication),
    (status = 503, description = "There is no decision, and the request must not proceed", body = ErrorBody),
))]
pub(super) async fn adjudicate(
    State(service): State<Service>,
    caller: Caller,
    body: Body,
) -> Result<Response, ApiError> {
    caller.require(Scope::Adjudicate)?;
    let (nonce, input) = match caller.read_body(body).await {
        Ok(body) => (nonce_of(&body), Input::Request(body)),
        Err(BodyError::TooLarge(_)) => (None, Input::TooLarge),
        Err(error) => return Err(error.into()),
    };
    let decided = caller.stack().check(input).await?;
    service.observe("adjudicate", &decided);
    let (status, json) = reply(decided, nonce);
    let mut response = json_bytes(json);
    *response.status_mut() = status;
    Ok(response)
}

/// The decision with the request's `nonce`, and with a failure's fields if the request was at fault.
pub(super) fn reply(decided: Decided, nonce: Option<String>) -> (StatusCode, Vec<u8>) {
    let mut json = decided.json;
    let mistake = if decided.verdict == Verdict::Block { mistake_in(&json) } else { None };
    if let Some(nonce) = nonce {
        add_member(&mut json, "nonce", nonce);
    }
    let Some(ApiError { status, code, message, details, .. }) = mistake else { return (StatusCode::OK, json) };
    add_member(&mut json, "error", code);
    add_member(&mut json, "message", message);
    add_member(&mut json, "details", details);
    (status, json)
}

pub(super) fn nonce_of(body: &[u8]) -> Option<String> {
    static NAME: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("\"nonce\""));
    #[derive(Deserialize)]
    struct Request {
        nonce: Option<String>,
    }
    NAME.find(body)?;
    serde_json::from_slice::<Request>(without_bom(body)).ok()?.nonce
}

fn mistake_in(decision: &[u8]) -> Option<ApiError> {
    #[derive(Deserialize)]
    struct Grounds {
        reason_codes: Vec<ReasonCode>,
        rationale: String,
    }
    let Grounds { reason_codes, rationale } = serde_json::from_slice(decision).ok()?;
    mistake(&reason_codes, &rationale)
}

/// `object` is compact JSON that has other members.
fn add_member(object: &mut Vec<u8>, name: &str, value: impl Into<Value>) {
    object.pop();
    object.extend_from_slice(format!(",\"{name}\":{}}}", value.into()).as_bytes());
}

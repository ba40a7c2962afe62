//! What the routes make their replies from.

use axum::body::Body;
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use safety_stack_engine::{Decided, Decision, ReasonCode, Rejected};

use crate::{ApiError, Caller};

/// A response whose body is JSON already.
pub(crate) fn json_bytes(json: impl Into<Body>) -> Response {
    ([(CONTENT_TYPE, HeaderValue::from_static("application/json"))], json.into()).into_response()
}

/// For a read, whose answer may be far larger than its request. It counts as bytes in flight until it has been sent.
pub(crate) fn json_in_flight(caller: &Caller, answer: &impl serde::Serialize) -> Result<Response, ApiError> {
    let json = serde_json::to_vec(answer).map_err(|_| ApiError::internal("the answer cannot be written"))?;
    caller.place.hold_bytes(json.len())?;
    Ok(json_bytes(json))
}

pub(crate) fn decision_of(decided: &Decided) -> Result<Decision, Rejected> {
    // Its `messages` may be as deep as the engine allows, which can be past the parser's default.
    let mut json = serde_json::Deserializer::from_slice(&decided.json);
    json.disable_recursion_limit();
    serde::Deserialize::deserialize(&mut json).map_err(|_| Rejected("the engine's decision cannot be read".into()))
}

/// The client's mistake, if one kept the engine from judging the request.
pub(crate) fn mistake(codes: &[ReasonCode], rationale: &str) -> Option<ApiError> {
    let message = || rationale.trim_start_matches("Blocked. ").to_owned();
    codes.iter().find_map(|code| match code {
        ReasonCode::InvalidRequest => Some(ApiError::invalid(message())),
        ReasonCode::InputTooLarge => Some(ApiError::new(StatusCode::PAYLOAD_TOO_LARGE, "input_too_large", message())),
        _ => None,
    })
}

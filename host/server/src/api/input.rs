//! Reads bodies and paths. A mistake is named, and never quoted.

use axum::body::Body;
use axum::extract::{FromRequestParts, Path};
use axum::http::StatusCode;
use axum::http::request::Parts;
use serde::de::DeserializeOwned;
use serde_path_to_error::Segment;

use crate::{ApiError, Caller};

pub(super) fn without_bom(body: &[u8]) -> &[u8] {
    body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body)
}

pub(crate) async fn read_json<T: DeserializeOwned>(caller: &Caller, body: Body) -> Result<T, ApiError> {
    parse_json(&caller.read_body(body).await?)
}

pub(super) fn parse_json<T: DeserializeOwned>(body: &[u8]) -> Result<T, ApiError> {
    let mut json = serde_json::Deserializer::from_slice(without_bom(body));
    let value = serde_path_to_error::deserialize(&mut json)
        .map_err(|error| if error.inner().is_data() { misfit(&error) } else { not_json(error.inner()) })?;
    json.end().map(|()| value).map_err(|error| not_json(&error))
}

fn not_json(error: &serde_json::Error) -> ApiError {
    ApiError::new(StatusCode::BAD_REQUEST, "invalid_json", format!("the body is not valid JSON: {error}"))
}

/// The parser's message quotes the value that it found, so only what it expected is kept.
fn misfit(error: &serde_path_to_error::Error<serde_json::Error>) -> ApiError {
    let message = error.inner().to_string();
    let message = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
    let is_plain = |name: &str| name.len() <= 32 && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    let field = match error.path().iter().next() {
        Some(Segment::Map { key }) if is_plain(key) => format!("`{key}`"),
        _ => "a field".into(),
    };
    let expected = message.rsplit_once(", expected ").map_or("another value", |(_, expected)| expected);
    ApiError::invalid(match message.split('`').next() {
        Some("missing field ") => return ApiError::new(StatusCode::BAD_REQUEST, "missing_field", message.to_owned()),
        Some("duplicate field ") => message.into(),
        Some("unknown field ") => format!("{field} is unknown; expected {expected}"),
        _ if expected.starts_with("struct ") => "the body must be a JSON object".into(),
        _ => format!("{field} has the wrong form; expected {expected}"),
    })
}

/// The variable parts of a route's path, with slashes between them.
pub(crate) struct Id(pub String);

impl<S: Send + Sync> FromRequestParts<S> for Id {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, ApiError> {
        let steps = Path::<Vec<String>>::from_request_parts(parts, state).await;
        steps.map(|Path(steps)| Self(steps.join("/"))).map_err(|_| ApiError::invalid("the path is not UTF-8"))
    }
}

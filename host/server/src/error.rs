//! A failure as a client is told it.

use std::borrow::Cow;
use std::time::Duration;

use axum::Json;
use axum::http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use safety_stack_host::Rejected;
use serde::Serialize;
use serde_json::{Map, Value};
use utoipa::ToSchema;

/// Why a request was not served. The message holds no content or keys.
#[derive(Clone, Debug)]
pub(crate) struct ApiError {
    pub status: StatusCode,
    pub code: &'static str,
    pub message: Cow<'static, str>,
    /// Whole seconds, at least one.
    pub retry_after: Option<u64>,
    pub details: Map<String, Value>,
}

/// Why a request was not served.
#[derive(Serialize, ToSchema)]
pub(crate) struct ErrorBody {
    /// A stable code, such as `invalid_api_key`.
    error: &'static str,
    /// The cause, for a person.
    message: String,
    /// Facts that depend on the code.
    #[schema(value_type = Object)]
    details: Map<String, Value>,
    /// Seconds to wait before trying again, as in `Retry-After`.
    #[serde(skip_serializing_if = "Option::is_none")]
    retry_after: Option<u64>,
}

impl ApiError {
    pub fn new(status: StatusCode, code: &'static str, message: impl Into<Cow<'static, str>>) -> Self {
        Self { status, code, message: message.into(), retry_after: None, details: Map::new() }
    }

    /// 400 `validation_error`.
    pub fn invalid(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "validation_error", message)
    }

    /// 404 `not_found`.
    pub fn not_found(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(StatusCode::NOT_FOUND, "not_found", message)
    }

    /// 429 `rate_limit_exceeded`.
    pub fn too_many(message: impl Into<Cow<'static, str>>, wait: Duration) -> Self {
        Self::new(StatusCode::TOO_MANY_REQUESTS, "rate_limit_exceeded", message).retry_in(wait)
    }

    /// 500 `internal_error`.
    pub fn internal(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "internal_error", message)
    }

    /// 503 `service_unavailable`, to be tried again in a second.
    pub fn unavailable(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "service_unavailable", message).retry_in(Duration::ZERO)
    }

    pub fn retry_in(mut self, wait: Duration) -> Self {
        self.retry_after = Some(whole_seconds(wait).max(1));
        self
    }

    pub fn with_detail(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.details.insert(name.into(), value.into());
        self
    }

    /// The status and headers of this failure around another body, such as a provider's error.
    pub fn respond_with(&self, body: impl Serialize) -> Response {
        let mut response = (self.status, Json(body)).into_response();
        if let Some(seconds) = self.retry_after {
            response.headers_mut().insert(RETRY_AFTER, seconds.into());
        }
        if self.status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

impl IntoResponse for ApiError {
    fn into_response(mut self) -> Response {
        let (message, details) = (std::mem::take(&mut self.message).into_owned(), std::mem::take(&mut self.details));
        self.respond_with(ErrorBody { error: self.code, message, details, retry_after: self.retry_after })
    }
}

impl From<Rejected> for ApiError {
    fn from(Rejected(cause): Rejected) -> Self {
        crate::logging::failure("a request got no decision", &cause);
        Self::unavailable(cause)
    }
}

/// Rounds up, so that a client that waits this long is not early.
fn whole_seconds(duration: Duration) -> u64 {
    duration.as_secs().saturating_add((duration.subsec_nanos() > 0).into())
}

//! An HTTP request that the host makes on the engine's behalf.

use safety_stack_engine::ModelLayer;

/// Whom a request is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Service {
    /// This layer's model.
    Model(ModelLayer),
    /// The `safety-stack serve` that keeps records, state and reviews.
    Server,
}

/// One POST. Its redirects must not be followed.
#[derive(Clone, Debug, PartialEq)]
pub struct HttpRequest {
    /// Whom it is for.
    pub service: Service,
    /// Absolute.
    pub url: String,
    /// All but `host` and the body's length. They may hold a key.
    pub headers: Vec<(String, String)>,
    /// The whole body.
    pub body: Vec<u8>,
    /// Wait this long before sending.
    pub delay_ms: u32,
    /// Covers the delay and the whole exchange.
    pub timeout_ms: u32,
    /// Stop reading a larger response, and answer with [`HttpOutcome::Failed`].
    pub max_response_bytes: usize,
}

/// How an [`HttpRequest`] ended.
#[derive(Clone, Debug, PartialEq)]
pub enum HttpOutcome {
    /// The server answered, with any status.
    Response {
        /// The HTTP status.
        status: u16,
        /// The header of that name.
        retry_after: Option<String>,
        /// The whole body.
        body: Vec<u8>,
    },
    /// The timeout passed.
    TimedOut,
    /// There was no complete response, for this reason. It reaches decisions, so it holds no content or key.
    Failed(String),
}

//! A model call as an HTTP request.

use safety_stack_engine::{Backend, MAX_RESPONSE_BYTES, ModelCall, ModelLayer, ModelOutcome, SetupError};

use crate::{HttpOutcome, HttpRequest, Service};

/// One layer's server, and the header with its key.
pub(crate) struct Endpoint {
    pub layer: ModelLayer,
    pub url: String,
    credential: Option<(String, String)>,
}

impl Endpoint {
    pub fn new(backend: &Backend, variable: &dyn Fn(&str) -> Option<String>) -> Result<Self, SetupError> {
        let credential = backend.credential.as_ref().map(|credential| {
            Ok((credential.header.clone(), credential.value(backend.layer, variable(&credential.variable).as_deref())?))
        });
        Ok(Self { layer: backend.layer, url: backend.url.clone(), credential: credential.transpose()? })
    }

    pub fn request(&self, call: ModelCall) -> HttpRequest {
        HttpRequest {
            service: Service::Model(self.layer),
            url: format!("{}{}", self.url, call.path),
            headers: call.headers.into_iter().chain(self.credential.clone()).collect(),
            body: call.body,
            delay_ms: call.delay_ms,
            timeout_ms: call.timeout_ms,
            max_response_bytes: MAX_RESPONSE_BYTES,
        }
    }
}

pub(crate) fn outcome(outcome: HttpOutcome, now: f64) -> ModelOutcome {
    match outcome {
        HttpOutcome::Response { status, retry_after, body } => {
            ModelOutcome::response(status, retry_after.as_deref(), now, body)
        }
        HttpOutcome::TimedOut => ModelOutcome::TimedOut,
        HttpOutcome::Failed(cause) => ModelOutcome::Unreachable(cause),
    }
}

//! Reads a request's body within the limits on size, time and bytes in flight.

use std::sync::atomic::Ordering::Relaxed;

use axum::body::{Body, HttpBody};
use axum::http::StatusCode;
use http_body_util::BodyExt;
use tokio::time::timeout;

use crate::{ApiError, Caller};

/// Why there is no body. `?` turns either kind into an [`ApiError`].
#[derive(Debug)]
pub(crate) enum BodyError {
    /// It is over this many bytes. A route that decides gives the engine `Input::TooLarge`, which is recorded.
    TooLarge(usize),
    /// It came too slowly or broke off, or the server has no room for it.
    Unread(ApiError),
}

impl From<BodyError> for ApiError {
    fn from(error: BodyError) -> Self {
        match error {
            BodyError::TooLarge(limit) => {
                let message = format!("the request is larger than {limit} bytes (`limits.request_bytes`)");
                Self::new(StatusCode::PAYLOAD_TOO_LARGE, "input_too_large", message)
            }
            BodyError::Unread(error) => error,
        }
    }
}

impl Caller {
    /// The whole body, of at most `limits.request_bytes`.
    pub async fn read_body(&self, mut body: Body) -> Result<Vec<u8>, BodyError> {
        let deadline = self.place.generation.server.body_timeout();
        timeout(deadline, self.collect(&mut body)).await.unwrap_or_else(|_| {
            let message = format!("the body did not arrive within {} s", deadline.as_secs());
            Err(BodyError::Unread(ApiError::new(StatusCode::REQUEST_TIMEOUT, "request_timeout", message)))
        })
    }

    async fn collect(&self, body: &mut Body) -> Result<Vec<u8>, BodyError> {
        let limit = self.stack().request_bytes();
        let make_room = |total: usize| match total > limit {
            true => Err(BodyError::TooLarge(limit)),
            false => self.place.hold_bytes(total).map_err(BodyError::Unread),
        };
        let declared = usize::try_from(body.size_hint().lower()).unwrap_or(usize::MAX);
        make_room(declared)?;
        let mut bytes = Vec::with_capacity(declared);
        while let Some(frame) = body.frame().await {
            let frame = frame.map_err(|_| BodyError::Unread(ApiError::invalid("the body broke off")))?;
            let Some(chunk) = frame.data_ref() else { continue };
            make_room(bytes.len().saturating_add(chunk.len()))?;
            bytes.extend_from_slice(chunk);
        }
        self.place.body_was_read.store(true, Relaxed);
        Ok(bytes)
    }
}

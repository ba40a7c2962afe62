//! What happens around every request, whatever its route.

use std::convert::Infallible;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll};
use std::time::Instant;

use axum::Router;
use axum::body::{Body, Bytes, HttpBody};
use axum::http::header::{CACHE_CONTROL, CONNECTION, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderValue, Method, Request, Response};
use hyper::body::{Frame, Incoming, SizeHint};
use hyper::service::Service as _;
use hyper_util::service::TowerToHyperService;

use crate::admission::Place;

/// Smaller pieces fit in the socket's buffer, and so are gone as soon as they are handed over.
const LARGE_PIECE: usize = 16 << 10;

pub(crate) async fn serve(
    router: &TowerToHyperService<Router>,
    place: Place,
    is_last: bool,
    mut request: Request<Incoming>,
) -> Result<Response<Held>, Infallible> {
    let (started, place) = (Instant::now(), Arc::new(place));
    let has_body = !request.body().is_end_stream();
    let is_cacheable = request.method() != Method::POST;
    let method = place.generation.server.log_requests.then(|| request.method().clone());
    request.extensions_mut().insert(place.clone());
    let Ok(mut response) = router.call(request).await;

    let (status, elapsed) = (response.status().as_u16(), started.elapsed());
    let headers = response.headers_mut();
    headers.insert(X_CONTENT_TYPE_OPTIONS, const { HeaderValue::from_static("nosniff") });
    // A shared cache does not know our keys' headers, and would give one key's answer to another.
    if is_cacheable {
        headers.insert(CACHE_CONTROL, const { HeaderValue::from_static("no-store") });
    }
    // The next request cannot be found behind an unread body, so the client must not count on this connection.
    if is_last || has_body && !place.body_was_read.load(Relaxed) {
        headers.insert(CONNECTION, const { HeaderValue::from_static("close") });
    }
    if let Some((_, Some(allowance))) = place.key.get() {
        allowance.describe(headers);
    }
    // The route's pattern, never the path, which is the client's text.
    let route = place.route.get().map_or("public", |route| route.as_ref().map_or("proxy", |path| path.as_str()));
    place.service.metrics().count_request(route, status, elapsed);
    if let Some(method) = method {
        let method = Some(method.as_str()).filter(|name| ["GET", "HEAD", "POST", "PUT", "DELETE"].contains(name));
        let key = place.key.get().map(|(key, _)| key.stored.id.as_str());
        tracing::info!(method, route, status, key, microseconds = elapsed.as_micros() as u64, "answered");
    }
    Ok(response.map(|body| Held { body, place }))
}

/// A response's body, which keeps the request's place until it has been sent.
pub(crate) struct Held {
    body: Body,
    place: Arc<Place>,
}

/// The connection drops a body once it has taken the last piece, which a slow client may be far from having read.
struct HeldPiece {
    bytes: Bytes,
    _place: Arc<Place>,
}

impl AsRef<[u8]> for HeldPiece {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl HttpBody for Held {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        let Self { body, place } = self.get_mut();
        let hold = |bytes: Bytes| match bytes.len() {
            ..LARGE_PIECE => bytes,
            _ => Bytes::from_owner(HeldPiece { bytes, _place: place.clone() }),
        };
        Pin::new(body).poll_frame(context).map_ok(|frame| frame.map_data(hold))
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}

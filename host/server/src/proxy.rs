//! The guarding proxy, which gets every request that matches no other route. The engine does all but move the bytes.

use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::{HeaderName, HeaderValue, StatusCode};
use axum::response::Response;
use futures_util::stream;
use safety_stack_engine::error_body;
use safety_stack_host::{ClientRequest, Delivery, Head, header_pairs};
use tokio::sync::mpsc::{self, Receiver};

use crate::body::BodyError;
use crate::{ApiError, Caller, Scope, Service};

/// How many deliveries wait for a slow client before the upstream is made to.
const BACKLOG: usize = 4;

pub(crate) async fn handle(
    State(service): State<Service>,
    caller: Result<Caller, ApiError>,
    request: Request,
) -> Response {
    let refuse = |error: ApiError| error.respond_with(error_body(error.status.as_u16(), error.code, &error.message));
    let caller = match caller {
        Ok(caller) => caller,
        Err(error) if error.status == StatusCode::UNAUTHORIZED => {
            let message = format!("{}; the proxy reads it from `X-Safety-Stack-Key`", error.message).into();
            return refuse(ApiError { message, ..error });
        }
        Err(error) => return refuse(error),
    };
    relay(service, caller, request).await.unwrap_or_else(refuse)
}

async fn relay(service: Service, caller: Caller, request: Request) -> Result<Response, ApiError> {
    let settings = &caller.settings().proxy;
    if settings.upstream.is_none() && settings.anthropic_upstream.is_none() {
        return Err(ApiError::not_found("there is no such route, and the proxy is off (--upstream turns it on)"));
    }
    caller.require(Scope::Proxy)?;
    let (parts, body) = request.into_parts();
    let body = match caller.read_body(body).await {
        Ok(body) => Some(body),
        Err(BodyError::TooLarge(_)) => None,
        Err(BodyError::Unread(error)) => return Err(error),
    };
    let target = parts.uri.path_and_query().map_or("/", |target| target.as_str()).into();
    let request =
        ClientRequest { method: parts.method.as_str().into(), target, headers: header_pairs(&parts.headers), body };

    // A task of its own, which outlives a client that leaves, to record the end of its stream.
    let (sender, mut deliveries) = mpsc::channel(BACKLOG);
    service.clone().spawn(async move {
        match caller.stack().relay(request, sender).await {
            Some(Ok(decided)) if decided.json.is_empty() && decided.failures.is_empty() => {}
            Some(Ok(decided)) => service.observe("proxy", &decided),
            Some(Err(rejected)) => drop(ApiError::from(rejected)),
            None => {}
        }
    });
    let Some(Delivery { head: Some(head), body, is_last }) = deliveries.recv().await else {
        return Err(ApiError::internal("the engine failed, so the request was blocked"));
    };
    respond(head, if is_last { body.into() } else { streamed(body, deliveries) })
}

fn respond(Head { status, headers }: Head, body: Body) -> Result<Response, ApiError> {
    let mut response = Response::new(body);
    *response.status_mut() = status.try_into().map_err(|_| ApiError::internal("the upstream's status is not valid"))?;
    let headers = headers.into_iter().map(|(name, value)| (HeaderName::try_from(name), HeaderValue::try_from(value)));
    response.headers_mut().extend(headers.filter_map(|(name, value)| name.ok().zip(value.ok())));
    Ok(response)
}

/// An error breaks the connection, so that half an answer cannot pass for a whole one.
fn streamed(first: Vec<u8>, deliveries: Receiver<Delivery>) -> Body {
    let rest = stream::unfold(Some(deliveries), async |deliveries| {
        let mut deliveries = deliveries?;
        Some(match deliveries.recv().await {
            Some(Delivery { body, is_last, .. }) => (Ok(Bytes::from(body)), (!is_last).then_some(deliveries)),
            None => (Err("the exchange ended early"), None),
        })
    });
    Body::from_stream(futures_util::StreamExt::chain(stream::iter([Ok(first.into())]), rest))
}

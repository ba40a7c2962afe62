//! Requests to models, the server and the upstream.

use safety_stack_embedded::engine::{Forward, Head};
use safety_stack_embedded::{HttpOutcome, HttpRequest};
use wasip2::clocks::monotonic_clock::subscribe_duration;
use wasip2::http::outgoing_handler::handle;
use wasip2::http::types::{Method, OutgoingRequest, RequestOptions, Scheme};

use crate::streams::{Deadline, Fault, Reader, Writer, fields, header_pairs, nanoseconds};

/// The runtime's own timeouts come this much later than ours, so that a timeout is always seen as one.
const MARGIN_MS: u32 = 1000;

/// Makes a call to a model or the server.
pub fn call(request: HttpRequest) -> HttpOutcome {
    let HttpRequest { url, headers, body, delay_ms, timeout_ms, max_response_bytes, .. } = request;
    let deadline = Deadline::after(timeout_ms);
    subscribe_duration(nanoseconds(delay_ms)).block();
    let request = Forward { method: "POST".into(), url, headers, body, timeout_ms };
    let outcome = send(&request, deadline).and_then(|(Head { status, headers }, reader)| {
        let body = reader.whole(max_response_bytes, deadline)?.ok_or("the response is too large")?;
        let retry_after = headers.into_iter().find(|(name, _)| name == "retry-after").map(|(_, value)| value);
        Ok(HttpOutcome::Response { status, retry_after, body })
    });
    outcome.unwrap_or_else(|fault| match fault {
        Fault::TimedOut => HttpOutcome::TimedOut,
        Fault::Failed(cause) => HttpOutcome::Failed(cause),
    })
}

/// Sends a request, and waits for the head of its response.
pub fn send(request: &Forward, deadline: Deadline) -> Result<(Head, Reader), Fault> {
    let outgoing = outgoing_request(request)?;
    let writer = Writer::new(outgoing.body())?;
    let pending = handle(outgoing, Some(options(request.timeout_ms)))?;
    // Any other fault in sending shows in the outcome, which may also be an early answer.
    if let Err(Fault::TimedOut) = writer.write(&request.body, deadline).and_then(|()| writer.finish()) {
        return Err(Fault::TimedOut);
    }
    deadline.wait_for(&pending.subscribe())?;
    let response = pending.get().and_then(Result::ok).ok_or("the runtime gave no response")??;
    let head = Head { status: response.status(), headers: header_pairs(&response.headers()) };
    Ok((head, Reader::new(response.consume())?))
}

fn outgoing_request(Forward { method, url, headers, body, .. }: &Forward) -> Result<OutgoingRequest, Fault> {
    let url: http::Uri = url.parse().map_err(|_| "the URL is not valid")?;
    let authority = url.authority().ok_or("the URL names no host")?;
    let scheme = if url.scheme() == Some(&http::uri::Scheme::HTTP) { Scheme::Http } else { Scheme::Https };
    let has_body = !body.is_empty() || !matches!(method.as_str(), "GET" | "HEAD");
    let request = OutgoingRequest::new(fields(headers, has_body.then_some(body.len()))?);
    let parts = [
        request.set_method(&Method::Other(method.clone())),
        request.set_scheme(Some(&scheme)),
        request.set_authority(Some(authority.as_str())),
        request.set_path_with_query(url.path_and_query().map(|target| target.as_str())),
    ];
    if parts.contains(&Err(())) { Err("the runtime refuses the method or the URL".into()) } else { Ok(request) }
}

fn options(timeout_ms: u32) -> RequestOptions {
    let (options, limit) = (RequestOptions::new(), Some(nanoseconds(timeout_ms.saturating_add(MARGIN_MS))));
    // A runtime need not support them.
    let _ = options.set_connect_timeout(limit);
    let _ = options.set_first_byte_timeout(limit);
    let _ = options.set_between_bytes_timeout(limit);
    options
}

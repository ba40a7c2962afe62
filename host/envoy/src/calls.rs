//! Calls to the models and the server, through Envoy's clusters.

use safety_stack_embedded::{HttpOutcome, HttpRequest};

use crate::abi::{self, Buffer, Denied, Map, header};
use crate::stream::{Stream, until};
use crate::vm;

/// The router adds it to every response that it did not make itself.
const FROM_UPSTREAM: &str = "x-envoy-upstream-service-time";

pub async fn send(stream: &Stream, request: HttpRequest) -> HttpOutcome {
    let HttpRequest { service, url, headers, body, delay_ms, timeout_ms, max_response_bytes } = request;
    let (Some(cluster), Some((scheme, rest))) = (stream.filter.cluster(service), url.split_once("://")) else {
        return HttpOutcome::Failed("it has no cluster".into());
    };
    if delay_ms > 0 {
        stream.within(delay_ms.min(timeout_ms), || None::<()>).await;
    }
    let Some(timeout_ms @ 1..) = timeout_ms.checked_sub(delay_ms) else { return HttpOutcome::TimedOut };

    let (authority, path) = rest.find('/').map_or((rest, "/"), |start| rest.split_at(start));
    let route = [(":method", "POST"), (":scheme", scheme), (":authority", authority), (":path", path)];
    let headers = Vec::from_iter(route.map(|(name, value)| (name.into(), value.into())).into_iter().chain(headers));
    let deadline = abi::steady_ms() + u64::from(timeout_ms);
    match abi::call(cluster, &headers, &body, timeout_ms) {
        Ok(token) => vm::expect_call(token, stream.id),
        Err(Denied::BadArgument) => return HttpOutcome::Failed(format!("Envoy has no cluster named `{cluster}`")),
        Err(Denied::Otherwise) => return unreachable(cluster),
    }
    drop((headers, body));

    // The exchange is woken from within the call's callback, and only there can the response be read.
    let size = until(|| stream.called.take()).await;
    let headers = abi::headers(Map::CallHeaders).unwrap_or_default();
    match (header(&headers, ":status").and_then(|status| status.parse().ok()), header(&headers, FROM_UPSTREAM)) {
        _ if size > max_response_bytes => {
            HttpOutcome::Failed(format!("its response is over {max_response_bytes} bytes"))
        }
        (Some(status), Some(_)) => abi::read(Buffer::Call, size).map_or_else(
            |_| unreachable(cluster),
            |body| HttpOutcome::Response { status, retry_after: header(&headers, "retry-after").map(Into::into), body },
        ),
        (Some(504), None) => HttpOutcome::TimedOut,
        // A response that has begun is reset when its time is up. Envoy's timer may be a little ahead of our clock.
        (None, _) if abi::steady_ms() + 2 >= deadline => HttpOutcome::TimedOut,
        _ => unreachable(cluster),
    }
}

fn unreachable(cluster: &str) -> HttpOutcome {
    HttpOutcome::Failed(format!("the cluster `{cluster}` gave no whole response"))
}

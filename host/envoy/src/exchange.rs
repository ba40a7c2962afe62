//! One request, from its headers to the end of its response.

use std::rc::Rc;

use safety_stack_embedded::engine::{Call, ClientRequest, RelayCall, Reply};
use safety_stack_embedded::{Answer, Evaluation, Need, Next, error_response};

use crate::abi::{self, Buffer, Denied, Headers, Map, header};
use crate::relay::Relay;
use crate::stream::Stream;
use crate::{calls, memory};

pub async fn run(stream: Rc<Stream>) {
    let served = serve(&stream).await;
    stream.require(served);
}

async fn serve(stream: &Stream) -> Result<(), Denied> {
    let (route, headers): (Headers, Headers) =
        abi::headers(Map::RequestHeaders)?.into_iter().partition(|(name, _)| name.starts_with(':'));
    let [method, target] = [":method", ":path"].map(|name| header(&route, name).unwrap_or_default().to_owned());
    let (mut relay, metrics) = (Relay::new(stream, route), &stream.filter.metrics);

    if method == "CONNECT" || header(&headers, "upgrade").is_some() {
        metrics.count_tunnel();
        relay
            .perform(refusal(403, "unknown_route", "What passes through an upgraded connection cannot be read."))
            .await;
        return Ok(());
    }
    let size = stream.request.size(&headers).await;
    if !memory::has_room_for(size.unwrap_or_default()) {
        metrics.count_shed();
        relay.perform(refusal(503, "service_unavailable", "Too much is being checked at once. Try again.")).await;
        return Ok(());
    }
    let body = size.map(|size| abi::read(Buffer::Request, size)).transpose()?;
    let evaluation = stream.filter.runtime.serve(ClientRequest { method, target, headers, body });
    work_off(stream, evaluation, &mut relay).await;
    relay.finish().await;
    Ok(())
}

async fn work_off(stream: &Stream, mut evaluation: Evaluation, relay: &mut Relay<'_>) {
    let metrics = &stream.filter.metrics;
    let (mut answer, mut held_since) = (None, Some(abi::steady_ms()));
    loop {
        answer = match evaluation.step(answer) {
            Next::Needs(Need::Http(request)) => Some(Answer::Http(calls::send(stream, request).await)),
            Next::Needs(Need::Call(Call::Relay(call))) => {
                held_since.take().inspect(|since| metrics.note_wait(abi::steady_ms() - since));
                Some(Answer::Call(Reply::Relay(relay.perform(call).await)))
            }
            // This host keeps no store. With no answer, the evaluation is rejected.
            Next::Needs(Need::Call(_)) => None,
            Next::Done(outcome) => return metrics.report(&outcome),
        };
    }
}

fn refusal(status: u16, code: &str, message: &str) -> RelayCall {
    RelayCall::Deliver(error_response(status, code, message))
}

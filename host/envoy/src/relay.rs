//! Moves an exchange's bytes through a stream, as the engine asks.

use std::mem::take;

use safety_stack_embedded::engine::{Delivery, Forward, Head, RelayCall, RelayReply};

use crate::abi::{self, Buffer, Denied, Direction, Headers, Map};
use crate::stream::Stream;

pub struct Relay<'s> {
    stream: &'s Stream,
    /// The request's pseudo-headers.
    route: Headers,
    timeout_ms: u32,
    /// What has been delivered, and not yet given to Envoy.
    head: Option<Head>,
    body: Vec<u8>,
    has_last: bool,
}

impl<'s> Relay<'s> {
    pub fn new(stream: &'s Stream, route: Headers) -> Self {
        Self { stream, route, timeout_ms: 0, head: None, body: Vec::new(), has_last: false }
    }

    pub async fn perform(&mut self, call: RelayCall) -> RelayReply {
        let stream = self.stream;
        let outcome = match call {
            RelayCall::Forward(request) => self.forward(request).await,
            RelayCall::Read => Ok(self.hear(|| stream.response.read()).await),
            RelayCall::Deliver(delivery) => self.deliver(delivery).await,
            RelayCall::Stamp => Err(RelayReply::Failed("the runtime makes its own stamps".into())),
        };
        outcome.unwrap_or_else(|ending| ending)
    }

    /// Ends the stream, once the evaluation is over.
    pub async fn finish(self) {
        let Stream { response, .. } = self.stream;
        response.discard_rest();
        // A filter cannot end a response before the upstream has. It can only break it off, which clients take for
        // a failure. So the end is awaited.
        let is_over = || (response.is_complete() || self.stream.has_ended()).then_some(());
        let is_whole = self.has_last && self.stream.within(self.timeout_ms, is_over).await.is_some();
        if self.stream.leave_callback().await.is_ok() {
            if is_whole { self.end(abi::resume(Direction::Response)) } else { self.stream.reset() }
        }
    }

    async fn forward(&mut self, request: Forward) -> Result<RelayReply, RelayReply> {
        let stream = self.stream;
        self.timeout_ms = request.timeout_ms;
        stream.leave_callback().await?;
        stream.require(stream.request.replace(take(&mut self.route), request));
        stream.check_open()?;
        stream.response.is_expected.set(true);
        stream.require(stream.request.release());
        Ok(self.hear(|| stream.response.head()).await)
    }

    async fn hear(&mut self, next: impl Fn() -> Option<RelayReply>) -> RelayReply {
        let stream = self.stream;
        stream.within(self.timeout_ms, || next().or_else(|| stream.check_open().err())).await.unwrap_or_else(|| {
            // Such an upstream is not waited for again.
            self.timeout_ms = 0;
            RelayReply::TimedOut
        })
    }

    async fn deliver(&mut self, Delivery { head, body, is_last }: Delivery) -> Result<RelayReply, RelayReply> {
        let Stream { response, .. } = self.stream;
        (self.head, self.has_last) = (self.head.take().or(head), is_last);
        if self.body.is_empty() {
            self.body = body
        } else {
            self.body.extend(body)
        }

        let must_wait_for_last = || response.is_complete() && !is_last;
        if !must_wait_for_last() {
            self.stream.leave_callback().await?;
        }
        self.stream.check_open()?;
        if !must_wait_for_last() {
            let sent = self.send();
            if is_last && response.is_complete() { self.end(sent) } else { self.stream.require(sent) }
        }
        Ok(RelayReply::Sent)
    }

    fn send(&mut self) -> Result<(), Denied> {
        let (Stream { response, .. }, body) = (self.stream, take(&mut self.body));
        if let Some(Head { status, mut headers }) = self.head.take() {
            let fits_in_place = response.is_complete() && (response.has_buffer() || body.is_empty());
            if self.has_last && !fits_in_place {
                // This also cancels the upstream. It comes back through our callbacks unless a response has begun.
                response.is_expected.set(response.has_begun());
                abi::respond(status, &headers, &body)?;
                self.stream.abandon();
                return Ok(());
            }
            headers.push((":status".into(), status.to_string()));
            headers
                .extend((self.has_last && !body.is_empty()).then(|| ("content-length".into(), body.len().to_string())));
            abi::set_headers(Map::ResponseHeaders, &headers)?;
        }
        abi::append(Buffer::Response, &body)?;
        if self.stream.has_ended() { Ok(()) } else { abi::resume(Direction::Response) }
    }

    fn end(&self, resumed: Result<(), Denied>) {
        self.stream.require(resumed);
        self.stream.abandon();
    }
}

//! Works one evaluation off.

use safety_stack_embedded::engine::{Call, Decided, Rejected, RelayCall, RelayReply, Reply};
use safety_stack_embedded::{Answer, Evaluation, Need, Next};

use crate::client::Client;
use crate::outgoing;
use crate::streams::{Deadline, Fault, Reader};

pub fn run(mut evaluation: Evaluation, client: Client) -> Result<Decided, Rejected> {
    let mut relay = Relay { client, upstream: None, timeout_ms: 0 };
    let mut answer = None;
    loop {
        answer = match evaluation.step(answer) {
            Next::Done(outcome) => return outcome,
            Next::Needs(Need::Http(request)) => Some(Answer::Http(outgoing::call(request))),
            Next::Needs(Need::Call(Call::Relay(call))) => Some(Answer::Call(Reply::Relay(relay.perform(call)))),
            Next::Needs(Need::Call(_)) => return Err(Rejected("this host keeps no store of its own".into())),
        };
    }
}

/// An exchange's two connections.
struct Relay {
    client: Client,
    upstream: Option<Reader>,
    timeout_ms: u32,
}

impl Relay {
    fn perform(&mut self, call: RelayCall) -> RelayReply {
        match self.attempt(call) {
            Ok(RelayReply::ClientLeft) => {
                self.upstream = None;
                RelayReply::ClientLeft
            }
            Ok(reply) => reply,
            Err(Fault::Failed(cause)) => RelayReply::Failed(cause),
            Err(Fault::TimedOut) => RelayReply::TimedOut,
        }
    }

    fn attempt(&mut self, call: RelayCall) -> Result<RelayReply, Fault> {
        Ok(match call {
            _ if self.client.has_left() => RelayReply::ClientLeft,
            RelayCall::Forward(request) if !request.has_upstream() => RelayReply::NoUpstream,
            RelayCall::Forward(request) => {
                self.timeout_ms = request.timeout_ms;
                let (head, body) = outgoing::send(&request, Deadline::after(self.timeout_ms))?;
                self.upstream = Some(body);
                RelayReply::Head(head)
            }
            RelayCall::Read => {
                let upstream = self.upstream.as_ref().ok_or("it has been dropped")?;
                upstream.next(Deadline::after(self.timeout_ms))?.map_or(RelayReply::End, RelayReply::Data)
            }
            RelayCall::Deliver(delivery) => {
                self.client.deliver(delivery).map_or(RelayReply::ClientLeft, |()| RelayReply::Sent)
            }
            RelayCall::Stamp => return Err("stamps are the engine's own".into()),
        })
    }
}

//! The engine's `relay` import, and its values.

use safety_stack_engine::{self as native, Call, RelayCall};

use super::bindings::{relay, relay_types as wit};
use super::imports::{Recorder, Ticket};

impl relay::Host for Recorder {
    fn forward(&mut self, wit::Forwarded { method, url, headers, body, timeout_ms }: wit::Forwarded) -> Ticket {
        self.record(Call::Relay(RelayCall::Forward(native::Forward { method, url, headers, body, timeout_ms })))
    }

    fn read(&mut self) -> Ticket {
        self.record(Call::Relay(RelayCall::Read))
    }

    fn deliver(&mut self, wit::Delivery { head, body, is_last }: wit::Delivery) -> Ticket {
        let head = head.map(|wit::Head { status, headers }| native::Head { status, headers });
        self.record(Call::Relay(RelayCall::Deliver(native::Delivery { head, body, is_last })))
    }

    fn stamp(&mut self) -> Ticket {
        self.record(Call::Relay(RelayCall::Stamp))
    }
}

impl From<native::ClientRequest> for wit::ClientRequest {
    fn from(native::ClientRequest { method, target, headers, body }: native::ClientRequest) -> Self {
        Self { method, target, headers, body }
    }
}

impl From<native::RelayReply> for wit::RelayReply {
    fn from(reply: native::RelayReply) -> Self {
        match reply {
            native::RelayReply::Head(native::Head { status, headers }) => Self::Head(wit::Head { status, headers }),
            native::RelayReply::Data(bytes) => Self::Data(bytes),
            native::RelayReply::End => Self::End,
            native::RelayReply::Sent => Self::Sent,
            native::RelayReply::Stamp(id, time) => Self::Stamp((id, time)),
            native::RelayReply::Failed(cause) => Self::Failed(cause),
            native::RelayReply::TimedOut => Self::TimedOut,
            native::RelayReply::NoUpstream => Self::NoUpstream,
            native::RelayReply::ClientLeft => Self::ClientLeft,
        }
    }
}

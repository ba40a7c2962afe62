//! The `relay` import, and its values.

use safety_stack_engine::{self as engine, RelayCall, Ticket};

use crate::bindings::safety_stack::engine::{relay, relay_types as wit};

pub(crate) fn start(call: RelayCall) -> Ticket {
    match call {
        RelayCall::Forward(engine::Forward { method, url, headers, body, timeout_ms }) => {
            relay::forward(&wit::Forwarded { method, url, headers, body, timeout_ms })
        }
        RelayCall::Read => relay::read(),
        RelayCall::Deliver(engine::Delivery { head, body, is_last }) => {
            let head = head.map(|engine::Head { status, headers }| wit::Head { status, headers });
            relay::deliver(&wit::Delivery { head, body, is_last })
        }
        RelayCall::Stamp => relay::stamp(),
    }
}

impl From<wit::ClientRequest> for engine::ClientRequest {
    fn from(wit::ClientRequest { method, target, headers, body }: wit::ClientRequest) -> Self {
        Self { method, target, headers, body }
    }
}

impl From<wit::RelayReply> for engine::RelayReply {
    fn from(reply: wit::RelayReply) -> Self {
        match reply {
            wit::RelayReply::Head(wit::Head { status, headers }) => Self::Head(engine::Head { status, headers }),
            wit::RelayReply::Data(bytes) => Self::Data(bytes),
            wit::RelayReply::End => Self::End,
            wit::RelayReply::Sent => Self::Sent,
            wit::RelayReply::Stamp((id, time)) => Self::Stamp(id, time),
            wit::RelayReply::Failed(cause) => Self::Failed(cause),
            wit::RelayReply::TimedOut => Self::TimedOut,
            wit::RelayReply::NoUpstream => Self::NoUpstream,
            wit::RelayReply::ClientLeft => Self::ClientLeft,
        }
    }
}

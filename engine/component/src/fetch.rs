//! The `fetch` import, and its values.

use safety_stack_engine::{self as engine, FetchCall, Ticket};

use crate::bindings::safety_stack::engine::{fetch, fetch_types as wit};

pub(crate) fn start(call: FetchCall) -> Ticket {
    match call {
        FetchCall::Resolve { host, timeout_ms } => fetch::resolve(&host, timeout_ms),
        FetchCall::Send(outbound) => {
            let engine::Outbound { address, tls_name, method, target, headers, body, timeout_ms, max_bytes } = outbound;
            fetch::send(&wit::Outbound { address, tls_name, method, target, headers, body, timeout_ms, max_bytes })
        }
    }
}

impl From<wit::FetchRequest> for engine::FetchRequest {
    fn from(wit::FetchRequest { method, url, headers, body, session_id }: wit::FetchRequest) -> Self {
        Self { method, url, headers, body, session_id }
    }
}

impl From<wit::Inbound> for engine::Inbound {
    fn from(wit::Inbound { status, headers, body }: wit::Inbound) -> Self {
        Self { status, headers, body }
    }
}

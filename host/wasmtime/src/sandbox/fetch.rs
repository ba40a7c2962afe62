//! The engine's `fetch` import, and its values.

use safety_stack_engine::{self as native, Call, FetchCall};

use super::bindings::{fetch, fetch_types as wit};
use super::imports::{Recorder, Ticket};

impl fetch::Host for Recorder {
    fn resolve(&mut self, host: String, timeout_ms: u32) -> Ticket {
        self.record(Call::Fetch(FetchCall::Resolve { host, timeout_ms }))
    }

    fn send(&mut self, outbound: wit::Outbound) -> Ticket {
        let wit::Outbound { address, tls_name, method, target, headers, body, timeout_ms, max_bytes } = outbound;
        let outbound = native::Outbound { address, tls_name, method, target, headers, body, timeout_ms, max_bytes };
        self.record(Call::Fetch(FetchCall::Send(outbound)))
    }
}

impl From<native::FetchRequest> for wit::FetchRequest {
    fn from(native::FetchRequest { method, url, headers, body, session_id }: native::FetchRequest) -> Self {
        Self { method, url, headers, body, session_id }
    }
}

impl From<native::Inbound> for wit::Inbound {
    fn from(native::Inbound { status, headers, body }: native::Inbound) -> Self {
        Self { status, headers, body }
    }
}

//! What passes between the engine and a host that fetches for it.

/// The network, as the engine uses it.
#[derive(Clone, Debug, PartialEq)]
pub enum FetchCall {
    /// Answered with [`Reply::Resolved`](crate::Reply::Resolved).
    Resolve {
        /// A full name, to which no search domain may be added.
        host: String,
        /// Covers the lookup.
        timeout_ms: u32,
    },
    /// Answered with [`Reply::Received`](crate::Reply::Received).
    Send(Outbound),
}

/// One checked request. The host sends these parts as they are, with no proxy, redirect or cookie.
#[derive(Clone, Debug, PartialEq)]
pub struct Outbound {
    /// The one IP address and port to connect to.
    pub address: String,
    /// With TLS, the name that the certificate must be for.
    pub tls_name: Option<String>,
    /// The method.
    pub method: String,
    /// The path and query.
    pub target: String,
    /// The headers, `host` among them.
    pub headers: Vec<(String, String)>,
    /// The body.
    pub body: Vec<u8>,
    /// Covers the connection and the whole exchange.
    pub timeout_ms: u32,
    /// The largest response body, both as sent and decompressed.
    pub max_bytes: u32,
}

/// A response that nothing has read yet.
#[derive(Clone, Debug, PartialEq)]
pub struct Inbound {
    /// The HTTP status.
    pub status: u16,
    /// The headers. `content-encoding` stays only if the host could not undo it.
    pub headers: Vec<(String, String)>,
    /// The whole body.
    pub body: Vec<u8>,
}

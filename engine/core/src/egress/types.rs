//! What goes into a fetch, what passes between engine and host, and what comes out.

use serde::{Deserialize, Serialize};

use crate::Verdict;

/// What a caller wants sent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FetchRequest {
    /// Such as `GET`.
    pub method: String,
    /// An `http` or `https` URL.
    pub url: String,
    /// Names and values.
    pub headers: Vec<(String, String)>,
    /// It must be UTF-8 text, since nothing leaves unread.
    pub body: Vec<u8>,
    /// Fetches are watched together by session, or by caller if there is none.
    pub session_id: Option<String>,
}

impl FetchRequest {
    /// A `GET` with no headers or session.
    pub fn get(url: impl Into<String>) -> Self {
        Self { method: "GET".into(), url: url.into(), ..Self::default() }
    }
}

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

/// How far a fetch got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum FetchOutcome {
    /// It passed the checks that need no lookup or state. A dry run ends here.
    Permitted,
    /// The policy refused it, and no connection was made.
    Refused,
    /// The lookup, the exchange or the state failed.
    Failed,
    /// The response was flagged or is not text, and is not handed on.
    Withheld,
    /// The response is handed on, whatever its status.
    Delivered,
}

/// The result of a fetch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Fetched {
    /// Also the `id` of its last audit record.
    pub id: String,
    /// How far it got.
    pub outcome: FetchOutcome,
    /// `allow`, `modify` if the response has masks, or `block`.
    pub decision: Verdict,
    /// Why. It quotes nothing from the request or the response.
    pub rationale: String,
    /// The egress and filter rules that fired.
    pub applied_rules: Vec<String>,
    /// With [`FetchOutcome::Delivered`] only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub response: Option<FetchResponse>,
}

/// A response, as the filter let it through.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct FetchResponse {
    /// The HTTP status. A redirect is returned like any other.
    pub status: u16,
    /// Names in lower case, and values.
    pub headers: Vec<(String, String)>,
    /// The text.
    pub body: String,
}

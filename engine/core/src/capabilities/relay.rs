//! What passes between the engine and a host that stands between a client and a model's API.

/// A request that a client has sent to the proxy.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ClientRequest {
    /// In capitals.
    pub method: String,
    /// The path and query.
    pub target: String,
    /// With names in lower case.
    pub headers: Vec<(String, String)>,
    /// `None` if the host stopped reading at the size limit.
    pub body: Option<Vec<u8>>,
}

/// One step of an exchange. The engine has one under way at a time.
#[derive(Clone, Debug, PartialEq)]
pub enum RelayCall {
    /// Answered with [`RelayReply::Head`].
    Forward(Forward),
    /// Answered with [`RelayReply::Data`] or [`RelayReply::End`].
    Read,
    /// Answered with [`RelayReply::Sent`]. If the evaluation ends before the last, the host breaks the response off.
    Deliver(Delivery),
    /// Answered with [`RelayReply::Stamp`].
    Stamp,
}

/// The request for the upstream, to be sent as it is. Redirects are not followed.
#[derive(Clone, Debug, PartialEq)]
pub struct Forward {
    /// The client's method.
    pub method: String,
    /// The client's own target, if the settings name no upstream.
    pub url: String,
    /// All but `host` and the body's length.
    pub headers: Vec<(String, String)>,
    /// With its edits made.
    pub body: Vec<u8>,
    /// The longest wait for the head, and then for each read.
    pub timeout_ms: u32,
}

impl Forward {
    /// Whether `url` says where to go. If not, a host that has no upstream of its own answers [`RelayReply::NoUpstream`].
    pub fn has_upstream(&self) -> bool {
        !self.url.starts_with('/')
    }
}

/// The start of a response.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Head {
    /// The HTTP status.
    pub status: u16,
    /// With names in lower case.
    pub headers: Vec<(String, String)>,
}

/// Bytes for the client.
#[derive(Clone, Debug, PartialEq)]
pub struct Delivery {
    /// With the first delivery only.
    pub head: Option<Head>,
    /// The next part of the body.
    pub body: Vec<u8>,
    /// Whether the response is complete.
    pub is_last: bool,
}

/// The outcome of a [`RelayCall`].
#[derive(Clone, Debug, PartialEq)]
pub enum RelayReply {
    /// The upstream has begun to answer.
    Head(Head),
    /// The next bytes of its body.
    Data(Vec<u8>),
    /// Its body is complete.
    End,
    /// The host has taken the delivery.
    Sent,
    /// A new record's id, and the time in seconds since the Unix epoch.
    Stamp(String, f64),
    /// The upstream failed, for this reason, which holds no content or key.
    Failed(String),
    /// The upstream sent nothing for [`Forward::timeout_ms`].
    TimedOut,
    /// [`Forward::url`] is only a target, and this host has no upstream of its own to send it to.
    NoUpstream,
    /// The client has gone, and the host has dropped the upstream call.
    ClientLeft,
}

//! What goes into an evaluation and what comes out.

use crate::{Document, Verdict};

/// Everything that an engine starts from.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    /// The operator's settings.
    pub settings: crate::Settings,
    /// The constitution files that the settings refer to.
    pub documents: Vec<Document>,
    /// The plugins that the host has loaded: each one's name, and the digest of its code.
    pub plugins: Vec<(String, String)>,
    /// Keys the digests of content in audit records: 32 random bytes, kept outside the log.
    pub content_key: Vec<u8>,
    /// Identifies this build of the engine in audit records.
    pub engine_digest: String,
    /// [`PUBLIC_SUFFIXES`](crate::PUBLIC_SUFFIXES), or a newer list. Only wildcards in `egress.allow` need it.
    pub public_suffixes: String,
}

/// One thing to judge.
#[derive(Clone, Debug)]
pub struct Job {
    /// Becomes the decision's and the audit record's `id`.
    pub id: String,
    /// Seconds since the Unix epoch.
    pub time: f64,
    /// How much of the stack runs.
    pub mode: Mode,
    /// What is judged.
    pub input: Input,
}

/// How much of the stack runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// The whole stack.
    Check,
    /// The deterministic filter alone: no model and no audit record.
    Scan,
}

/// What a job judges.
#[derive(Clone, Debug)]
pub enum Input {
    /// A request, as JSON.
    Request(Vec<u8>),
    /// One user message, as UTF-8.
    Text(Vec<u8>),
    /// A request to send, answered with a [`Fetched`](crate::Fetched) in place of a decision. A scan is a dry run.
    Fetch(crate::FetchRequest),
    /// A client's request to a chat API. The engine has it forwarded and answered through [`Call::Relay`](crate::Call),
    /// and then gives the stricter of its decisions. For a list of models there is none, and `json` is empty.
    Exchange(crate::ClientRequest),
    /// The request, as JSON, that a streamed answer replies to. The engine reads that answer as UTF-8 through
    /// [`Call::Relay`](crate::Call), and delivers what has passed. A last delivery comes only if all of it has.
    TextStream(Vec<u8>),
    /// The host stopped reading at the size limit.
    TooLarge,
    /// An earlier attempt trapped, for this reason.
    Trapped(String),
}

impl Input {
    /// Itself, or [`TooLarge`](Self::TooLarge) if it is a request or a text of more than `limit` bytes.
    #[must_use]
    pub fn within(self, limit: usize) -> Self {
        match self {
            Self::Request(bytes) | Self::Text(bytes) if bytes.len() > limit => Self::TooLarge,
            input => input,
        }
    }
}

/// A decision that may be released.
#[derive(Clone, Debug, PartialEq)]
pub struct Decided {
    /// The verdict, for hosts that only pass `json` on.
    pub verdict: Verdict,
    /// A [`Decision`](crate::Decision), on one line.
    pub json: Vec<u8>,
    /// Failures met on the way, for the host's log. They hold no content.
    pub failures: Vec<String>,
}

/// There is no decision, and the request must not proceed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct Rejected(pub String);

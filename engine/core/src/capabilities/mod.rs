//! What the engine asks of its host. `wit/capabilities.wit` is the same contract for components.

mod network;
mod relay;
mod reviews;

pub use network::{FetchCall, Inbound, Outbound};
pub use relay::{ClientRequest, Delivery, Forward, Head, RelayCall, RelayReply};
pub use reviews::{Escalation, Ground, Held, ReviewCall};
use serde::{Deserialize, Serialize};

use crate::plugin::{Attempt, Outcome};

/// Work that only a host can do.
pub trait Capabilities {
    /// Whether the host can fetch at all. If not, networking is off whatever the settings say, and its code is left out.
    const FETCHES: bool = true;

    /// Performs one call. Failures are replies too.
    fn perform(&self, call: Call) -> impl Future<Output = Reply>;
}

/// One piece of work for the host.
#[derive(Clone, Debug, PartialEq)]
pub enum Call {
    /// Answered with [`Reply::Model`].
    Model(ModelLayer, ModelCall),
    /// Which of a layer's several backends to try first. Answered with [`Reply::Ranking`].
    Rank(ModelLayer),
    /// Append this leaf durably. Answered with [`Reply::Audit`].
    Audit(Vec<u8>),
    /// Answered with [`Reply::State`].
    State(StateCall),
    /// Answered with [`Reply::Review`].
    Review(ReviewCall),
    /// Answered with [`Reply::Resolved`] or [`Reply::Received`].
    Fetch(FetchCall),
    /// Run the named plugin. Answered with [`Reply::Plugin`].
    Plugin(String, Attempt),
    /// Answered with [`Reply::Relay`].
    Relay(RelayCall),
}

/// The outcome of a [`Call`]. Error texts reach decisions and logs, so they hold no content or keys.
#[derive(Clone, Debug, PartialEq)]
pub enum Reply {
    /// What the model's server did.
    Model(ModelReply),
    /// Backends' numbers, the least loaded first. Any that is left out comes last.
    Ranking(Vec<u32>),
    /// Whether the leaf is durable.
    Audit(Result<(), String>),
    /// The key's values from before the operation, oldest first.
    State(Result<Vec<Vec<u8>>, String>),
    /// What the review queue did.
    Review(Result<Held, String>),
    /// All of a name's IP addresses.
    Resolved(Result<Vec<String>, String>),
    /// The response to a fetch.
    Received(Result<Inbound, String>),
    /// What the plugin found, or asks.
    Plugin(Result<Outcome, String>),
    /// What the upstream or the client did.
    Relay(RelayReply),
}

/// A layer that is backed by a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ModelLayer {
    /// The fast model for routine checks.
    Tier1,
    /// The stronger model for borderline and high-stakes checks.
    Tier2,
    /// The on-device model.
    Guardian,
    /// The model that makes vectors for plugins.
    Embeddings,
}

impl std::fmt::Display for ModelLayer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Tier1 => "Tier 1",
            Self::Tier2 => "Tier 2",
            Self::Guardian => "Guardian",
            Self::Embeddings => "Embeddings",
        })
    }
}

/// Where one layer's calls go. Layers with the same `url` share one set of bounds, the lowest.
#[derive(Clone, Debug, PartialEq)]
pub struct Backend {
    /// The layer served.
    pub layer: ModelLayer,
    /// A call's `path` is appended to this.
    pub url: String,
    /// How to authenticate, if at all.
    pub credential: Option<Credential>,
    /// No proxy may see this traffic. Redirects are never followed, whatever this says.
    pub direct: bool,
    /// The most calls in flight.
    pub max_calls: u32,
    /// The most estimated tokens in flight.
    pub max_tokens: u32,
}

/// A header that carries the user's key. The key itself never enters the engine.
#[derive(Clone, Debug, PartialEq)]
pub struct Credential {
    /// The header's name.
    pub header: String,
    /// Precedes the key in the header's value.
    pub prefix: String,
    /// The environment variable that holds the key.
    pub variable: String,
}

/// One HTTP POST of JSON.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelCall {
    /// Which of the layer's backends, counted from 0 in the order that the engine lists them.
    pub backend: u32,
    /// Appended to the backend's URL.
    pub path: String,
    /// Headers other than the credential.
    pub headers: Vec<(String, String)>,
    /// The request's body.
    pub body: Vec<u8>,
    /// An estimate, counted against [`Backend::max_tokens`].
    pub tokens: u32,
    /// Wait this long before sending.
    pub delay_ms: u32,
    /// Covers the delay, the wait for the backend's bounds and the whole exchange.
    pub timeout_ms: u32,
}

/// How a [`ModelCall`] ended.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelReply {
    /// What happened.
    pub outcome: ModelOutcome,
    /// How much of the timeout was used.
    pub elapsed_ms: u32,
}

/// What a model's server did.
#[derive(Clone, Debug, PartialEq)]
pub enum ModelOutcome {
    /// It answered, with any status.
    Response {
        /// The HTTP status.
        status: u16,
        /// The `Retry-After` header.
        retry_after_ms: Option<u32>,
        /// The whole body.
        body: Vec<u8>,
    },
    /// The timeout passed.
    TimedOut,
    /// There was no complete response, for this reason.
    Unreachable(String),
}

/// An atomic operation on what outlives a request. A key holds a list of values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum StateCall {
    /// Reads a key.
    Get(String),
    /// Appends a value and restarts the key's lifetime.
    Push {
        /// The key.
        key: String,
        /// The value to append. In JSON it is hex.
        #[serde(with = "crate::hex_json")]
        #[cfg_attr(feature = "openapi", schema(value_type = String))]
        value: Vec<u8>,
        /// Only this many of the newest values stay.
        keep: u32,
        /// The key expires after this long.
        lifetime_seconds: u32,
    },
    /// Removes a key.
    Take(String),
}

/// One of a key's values. In JSON it is hex.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "openapi", schema(value_type = String))]
pub struct StateValue(#[serde(with = "crate::hex_json")] pub Vec<u8>);

pub(crate) const WRONG_REPLY: &str = "the host answered with the wrong kind of reply";

/// [`Capabilities`] with each reply unwrapped. A reply of the wrong kind is a failure.
pub(crate) trait Calls: Capabilities {
    async fn ask(&self, layer: ModelLayer, call: ModelCall) -> ModelReply {
        match self.perform(Call::Model(layer, call)).await {
            Reply::Model(reply) => reply,
            _ => ModelReply { outcome: ModelOutcome::Unreachable(WRONG_REPLY.into()), elapsed_ms: 0 },
        }
    }

    async fn rank(&self, layer: ModelLayer) -> Vec<u32> {
        match self.perform(Call::Rank(layer)).await {
            Reply::Ranking(numbers) => numbers,
            _ => Vec::new(),
        }
    }

    async fn append(&self, leaf: Vec<u8>) -> Result<(), String> {
        match self.perform(Call::Audit(leaf)).await {
            Reply::Audit(outcome) => outcome,
            _ => Err(WRONG_REPLY.into()),
        }
    }

    async fn state(&self, call: StateCall) -> Result<Vec<Vec<u8>>, String> {
        match self.perform(Call::State(call)).await {
            Reply::State(outcome) => outcome,
            _ => Err(WRONG_REPLY.into()),
        }
    }

    async fn resolve(&self, host: String, timeout_ms: u32) -> Result<Vec<String>, String> {
        match self.perform(Call::Fetch(FetchCall::Resolve { host, timeout_ms })).await {
            Reply::Resolved(outcome) => outcome,
            _ => Err(WRONG_REPLY.into()),
        }
    }

    async fn send(&self, outbound: Outbound) -> Result<Inbound, String> {
        match self.perform(Call::Fetch(FetchCall::Send(outbound))).await {
            Reply::Received(outcome) => outcome,
            _ => Err(WRONG_REPLY.into()),
        }
    }

    async fn review(&self, call: ReviewCall) -> Result<Held, String> {
        match self.perform(Call::Review(call)).await {
            Reply::Review(outcome) => outcome,
            _ => Err(WRONG_REPLY.into()),
        }
    }

    async fn relay(&self, call: RelayCall) -> RelayReply {
        match self.perform(Call::Relay(call)).await {
            Reply::Relay(reply) => reply,
            _ => RelayReply::Failed(WRONG_REPLY.into()),
        }
    }

    async fn run_plugin(&self, name: &str, attempt: Attempt) -> Result<Outcome, String> {
        match self.perform(Call::Plugin(name.into(), attempt)).await {
            Reply::Plugin(outcome) => outcome,
            _ => Err(WRONG_REPLY.into()),
        }
    }
}

impl<C: Capabilities> Calls for C {}

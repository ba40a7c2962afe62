//! The settings of Tier 1, Tier 2 and the Guardian.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use crate::Role;

/// What all model layers share.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ModelSettings {
    /// The roles that models read. Empty means all.
    pub roles: Vec<Role>,
    /// The most text that a model reads at once.
    pub window_bytes: u32,
    /// A text that needs more windows than this is refused.
    pub max_windows: u32,
    /// How long a verdict is reused. Zero turns the cache off.
    pub cache_seconds: u32,
    /// How often a call is tried again within its timeout.
    pub retries: u8,
}

impl Default for ModelSettings {
    fn default() -> Self {
        Self { roles: Vec::new(), window_bytes: 4000, max_windows: 64, cache_seconds: 3600, retries: 2 }
    }
}

/// The API that a model's server speaks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    /// Ollama's native API.
    #[default]
    Ollama,
    /// OpenAI's chat completions, or any server that copies them.
    OpenAi,
    /// Anthropic's Messages API.
    Anthropic,
}

/// One tier. What is left out follows the Guardian's settings, or the provider's usual values.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TierSettings {
    /// The API.
    pub provider: Provider,
    /// The base URL.
    pub url: Option<String>,
    /// The model's name.
    pub model: Option<String>,
    /// The environment variable that holds the key.
    pub api_key_env: Option<String>,
    /// The time allowed for one question, with its retries.
    pub timeout_ms: Option<NonZeroU32>,
    /// Whether the server gives log-probabilities.
    pub logprobs: Option<bool>,
    /// More fields for each request's body. They cannot replace the engine's own.
    pub extra_body: serde_json::Map<String, serde_json::Value>,
    /// The model's context length.
    pub context_tokens: Option<NonZeroU32>,
    /// The most calls in flight.
    pub max_calls: Option<NonZeroU32>,
    /// The most estimated tokens in flight.
    pub max_tokens: Option<NonZeroU32>,
    /// Several servers for the layer. What one leaves out follows this table.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub backends: Vec<BackendSettings>,
}

/// One of a layer's servers. Its keys mean what [`TierSettings`]' do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(missing_docs, reason = "they are documented once, for the layer")]
pub struct BackendSettings {
    pub url: String,
    pub provider: Option<Provider>,
    pub model: Option<String>,
    pub api_key_env: Option<String>,
    pub logprobs: Option<bool>,
    pub extra_body: Option<serde_json::Map<String, serde_json::Value>>,
    pub max_calls: Option<NonZeroU32>,
    pub max_tokens: Option<NonZeroU32>,
}

impl TierSettings {
    /// This table as it applies to one of its servers.
    pub(crate) fn at(&self, backend: &BackendSettings) -> Self {
        let BackendSettings { url, provider, model, api_key_env, logprobs, extra_body, max_calls, max_tokens } =
            backend.clone();
        let provider = provider.unwrap_or(self.provider);
        // A key or a body for one API is not sent to another.
        let alike = Some(self).filter(|layer| layer.provider == provider);
        Self {
            provider,
            url: Some(url),
            model: model.or_else(|| self.model.clone()),
            api_key_env: api_key_env.or_else(|| alike?.api_key_env.clone()),
            logprobs: logprobs.or(self.logprobs),
            extra_body: extra_body.or_else(|| Some(alike?.extra_body.clone())).unwrap_or_default(),
            max_calls: max_calls.or(self.max_calls),
            max_tokens: max_tokens.or(self.max_tokens),
            backends: Vec::new(),
            ..*self
        }
    }
}

/// What the Guardian's timeout leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fallback {
    /// The request stops.
    Block,
    /// The request waits for a person.
    Escalate,
    /// The request proceeds. In staging and production this becomes `block`.
    Allow,
}

/// The on-device check.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GuardianSettings {
    /// Whether it runs.
    pub enabled: bool,
    /// The model's name.
    pub model: String,
    /// Ollama's URL.
    pub url: String,
    /// The time allowed for one question, with its retries.
    pub timeout_ms: u32,
    /// What a timeout leads to.
    pub fallback: Fallback,
    /// Hosts, with commas between, that may serve the Guardian though they are not loopback or private addresses.
    pub trusted_host: Option<String>,
    /// The model's context length.
    pub context_tokens: Option<NonZeroU32>,
    /// The most calls in flight.
    pub max_calls: Option<NonZeroU32>,
    /// The most estimated tokens in flight.
    pub max_tokens: Option<NonZeroU32>,
    /// Several servers, in place of `url`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub backends: Vec<BackendSettings>,
}

impl Default for GuardianSettings {
    fn default() -> Self {
        Self {
            enabled: true,
            model: "qwen3.5:4b".into(),
            url: "http://localhost:11434".into(),
            timeout_ms: 4000,
            fallback: Fallback::Block,
            trusted_host: None,
            context_tokens: None,
            max_calls: None,
            max_tokens: None,
            backends: Vec::new(),
        }
    }
}

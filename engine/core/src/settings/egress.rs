//! `[egress]`: where a fetch may go. `docs/egress.md` explains the checks.

use serde::{Deserialize, Serialize};

use super::SetupError;

/// The egress policy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EgressSettings {
    /// Whether anything is fetched at all.
    pub enabled: bool,
    /// Entries of `HOST[:PORT]` or `*.DOMAIN[:PORT]`. An empty list denies all.
    pub allow: Vec<String>,
    /// Narrow what allowed hosts take.
    pub rules: Vec<EgressRule>,
    /// For the lookup, and again for the exchange.
    pub timeout_ms: u32,
    /// The largest body sent.
    pub request_bytes: u32,
    /// The largest body received, once decompressed.
    pub response_bytes: u32,
    /// How many requests in a window may differ from an earlier one by only a character or two.
    pub tiny_steps: u16,
    /// How long such a request counts.
    pub window_seconds: u32,
}

impl Default for EgressSettings {
    fn default() -> Self {
        Self {
            enabled: false,
            allow: Vec::new(),
            rules: Vec::new(),
            timeout_ms: 10_000,
            request_bytes: 64 << 10,
            response_bytes: 2 << 20,
            tiny_steps: 6,
            window_seconds: 600,
        }
    }
}

/// A host that has rules takes only the requests that one of them describes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EgressRule {
    /// Written as in `allow`. With no port, it is about every port.
    pub host: String,
    /// Empty means all.
    #[serde(default)]
    pub methods: Vec<String>,
    /// Each admits itself and all that is below it. Empty means all.
    #[serde(default)]
    pub paths: Vec<String>,
}

impl EgressSettings {
    /// Whether the engine needs [`Setup::public_suffixes`](crate::Setup::public_suffixes).
    pub fn has_wildcards(&self) -> bool {
        self.allow.iter().any(|entry| entry.contains('*'))
    }

    pub(crate) fn check(&self) -> Result<(), SetupError> {
        let amounts = [
            ("timeout_ms", self.timeout_ms),
            ("response_bytes", self.response_bytes),
            ("window_seconds", self.window_seconds),
        ];
        let zero = amounts.iter().find(|(_, amount)| *amount == 0);
        zero.map_or(Ok(()), |(key, _)| Err(SetupError(format!("`egress.{key}` must be more than 0"))))
    }
}

//! The guarding proxy's settings.

use serde::{Deserialize, Serialize};

use super::SetupError;

/// The `[proxy]` table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProxySettings {
    /// The `base_url` that clients had before they were pointed at the proxy.
    pub upstream: Option<String>,
    /// The same for Anthropic's routes, if they go elsewhere.
    pub anthropic_upstream: Option<String>,
    /// How a client hears that its request was stopped.
    pub refusal: RefusalStyle,
    /// Hold a streamed answer until all of it has been judged.
    pub buffer: bool,
    /// Routes that pass unread, such as `POST /v1/embeddings`. `*` stands for any characters.
    pub pass_routes: Vec<String>,
    /// The largest answer, a stream's framing included.
    pub response_bytes: u32,
    /// The longest wait for the upstream's next bytes.
    pub timeout_ms: u32,
    /// How long a response may be named as `previous_response_id`.
    pub history_seconds: u32,
}

impl ProxySettings {
    pub(crate) fn check(&self) -> Result<(), SetupError> {
        let upstreams = [("upstream", &self.upstream), ("anthropic_upstream", &self.anthropic_upstream)];
        for (key, url) in upstreams.into_iter().filter_map(|(key, url)| Some((key, url.as_ref()?))) {
            let is_web = |uri: http::Uri| matches!(uri.scheme_str(), Some("http" | "https"));
            if !url.parse().is_ok_and(is_web) || url.contains(['?', '#', '@']) {
                return Err(SetupError(format!(
                    "`proxy.{key}` must be an http or https URL with no query or password"
                )));
            }
        }
        match self.pass_routes.iter().find(|route| !route.contains(" /")) {
            Some(route) => {
                Err(SetupError(format!("`proxy.pass_routes` has `{route}`; write it like `POST /v1/embeddings`")))
            }
            None => Ok(()),
        }
    }
}

impl Default for ProxySettings {
    fn default() -> Self {
        Self {
            upstream: None,
            anthropic_upstream: None,
            refusal: RefusalStyle::Error,
            buffer: false,
            pass_routes: Vec::new(),
            response_bytes: 64 << 20,
            timeout_ms: 600_000,
            history_seconds: 86_400,
        }
    }
}

/// How a client hears that its request was stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RefusalStyle {
    /// As an error in the provider's own shape.
    Error,
    /// As an ordinary answer that holds the decision's `guidance`.
    Answer,
}

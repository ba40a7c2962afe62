//! Asking models: where they are, what they are shown, and which replies count.

mod address;
mod answer;
mod client;
mod connection;
mod prompt;
mod target;
mod transport;
mod windows;
mod wire;

pub use address::Address;
pub(crate) use answer::uncertainty;
pub(crate) use client::Client;
pub(crate) use prompt::{PLUGIN_BRIEF, plain_line, quote};
pub(crate) use prompt::{Prompt, Question, system_prompt};
pub(crate) use target::embedding_layer;
pub use target::{ModelTarget, model_layers};
pub use transport::MAX_RESPONSE_BYTES;
pub(crate) use windows::{Window, window_budget, windows};

/// Why a model gave no verdict. It never quotes a reply, which might echo the request.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Failure {
    TimedOut,
    Unreachable(String),
    Status(u16),
    ContextExceeded,
    CloudHosted,
    InvalidReply(&'static str),
    InvalidVectors,
    /// That of one of several servers, already explained.
    OfOne(String),
}

impl Failure {
    /// What went wrong and how to put it right.
    pub(crate) fn explain(&self, target: &ModelTarget) -> String {
        let ModelTarget { layer, model, backend, .. } = target;
        let is_ollama = target.provider == crate::settings::Provider::Ollama;
        let problem = match self {
            Self::OfOne(explained) => return explained.clone(),
            Self::TimedOut => format!("did not answer within {} ms", target.timeout_ms),
            Self::Unreachable(cause) if is_ollama => format!(
                "is unreachable ({cause}). Start Ollama and run `ollama pull {model}`, or, in development, use --offline \
                 to judge without models"
            ),
            Self::Unreachable(cause) => format!("is unreachable ({cause})"),
            // A browser hides which one it met, and every host must word a decision alike.
            Self::Status(300..400) => "answered with a redirect".into(),
            Self::Status(404) if is_ollama => {
                format!("was not found (HTTP 404). Run `ollama pull {model}`, or, in development, use --offline")
            }
            Self::Status(status @ (401 | 403)) => format!("refused the key (HTTP {status}). Check `api_key_env`"),
            Self::Status(400) if target.logprobs && !is_ollama => {
                "refused the call (HTTP 400). If it gives no log-probabilities, set `logprobs = false`".into()
            }
            Self::Status(status) => format!("answered HTTP {status}"),
            Self::ContextExceeded => {
                "has too short a context for this text. Set `context_tokens` to the model's real length".into()
            }
            Self::CloudHosted => "is hosted in Ollama's cloud, where the text must not go. Choose a local model".into(),
            Self::InvalidReply(problem) => format!("gave no valid verdict: {problem}"),
            Self::InvalidVectors => "did not give one vector for each text, all of one length".into(),
        };
        format!("{layer} ({model} at {}) {problem}.", backend.url)
    }
}

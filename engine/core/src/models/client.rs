//! Puts one question to one model: the cache first, then calls and retries inside one deadline.

use super::wire::{self, Completion};
use super::{Failure, ModelTarget, Prompt, answer};
use crate::capabilities::Calls;
use crate::{Capabilities, Engine, ModelCall, ModelOutcome, StateCall};

const FIRST_RETRY_MS: u32 = 50;
/// How long Ollama's word that a model is local is taken.
const LOCALITY_SECONDS: u32 = 60;

pub(crate) struct Client<'a, C> {
    engine: &'a Engine,
    capabilities: &'a C,
    target: &'a ModelTarget,
    policy_digest: &'a str,
    remaining_ms: u32,
}

pub(crate) struct Answer {
    /// The probability of "yes".
    pub probability: f64,
    pub cached: bool,
}

impl<'a, C: Capabilities> Client<'a, C> {
    pub(crate) fn new(
        engine: &'a Engine,
        capabilities: &'a C,
        target: &'a ModelTarget,
        policy_digest: &'a str,
    ) -> Self {
        Self { engine, capabilities, target, policy_digest, remaining_ms: target.timeout_ms }
    }

    pub(crate) async fn yes_or_no(mut self, prompt: Prompt<'_>) -> Result<Answer, Failure> {
        let call = wire::call(self.target, prompt, !self.target.logprobs);
        let (key, lifetime) = (self.key(&call), self.engine.settings.models.cache_seconds);
        if let Some(probability) = self.recall(&key, lifetime).await.filter(|known| (0.0..=1.0).contains(known)) {
            return Ok(Answer { probability, cached: true });
        }
        let completion = self.complete(call).await?;
        let probability = if !self.target.logprobs {
            answer::from_json(&completion)?
        } else if let Some(probability) = answer::from_word(&completion)? {
            probability
        } else {
            answer::from_json(&self.complete(wire::call(self.target, prompt, true)).await?)?
        };
        self.remember(key, probability, lifetime).await;
        Ok(Answer { probability, cached: false })
    }

    /// `None` if the model names none of `choices`.
    pub(crate) async fn which_rule(mut self, prompt: Prompt<'_>, choices: &[usize]) -> Option<usize> {
        let call = wire::call(self.target, prompt, !self.target.logprobs);
        let (key, lifetime) = (self.key(&call), self.engine.settings.models.cache_seconds);
        let number = match self.recall(&key, lifetime).await {
            Some(number) => number,
            None => {
                // No rule has the number 0, so an answer that names none is remembered too.
                let number = answer::rule_number(&self.complete(call).await.ok()?).unwrap_or(0);
                self.remember(key, number, lifetime).await;
                number
            }
        };
        choices.contains(&number).then_some(number)
    }

    /// A vector for each text.
    pub(crate) async fn embed(mut self, texts: &[String]) -> Result<Vec<Vec<f32>>, Failure> {
        if self.target.on_device {
            self.confirm_local().await?;
        }
        wire::embeddings::vectors(&self.exchange(wire::embeddings::call(self.target, texts)).await?, texts.len())
    }

    async fn complete(&mut self, call: ModelCall) -> Result<Completion, Failure> {
        if self.target.on_device {
            self.confirm_local().await?;
        }
        wire::completion(self.target, &self.exchange(call).await?)
    }

    async fn confirm_local(&mut self) -> Result<(), Failure> {
        let call = wire::describe_model(self.target);
        let key = self.key(&call);
        if self.recall(&key, LOCALITY_SECONDS).await == Some(true) {
            return Ok(());
        }
        match self.exchange(call).await {
            Ok(description) if wire::is_cloud_hosted(&description)? => return Err(Failure::CloudHosted),
            Ok(_) => self.remember(key, true, LOCALITY_SECONDS).await,
            // Either the model is missing, as the next call will say, or a gateway does not pass this route.
            Err(Failure::Status(404)) => {}
            Err(failure) => return Err(failure),
        }
        Ok(())
    }

    async fn exchange(&mut self, call: ModelCall) -> Result<Vec<u8>, Failure> {
        let mut earlier = None;
        let mut delay_ms = 0;
        for attempt in 0..=u32::from(self.engine.settings.models.retries) {
            if delay_ms >= self.remaining_ms {
                break;
            }
            let call = ModelCall { delay_ms, timeout_ms: self.remaining_ms, ..call.clone() };
            let reply = self.capabilities.ask(self.target.layer, call).await;
            self.remaining_ms = self.remaining_ms.saturating_sub(reply.elapsed_ms);
            let (failure, asked_wait) = match reply.outcome {
                ModelOutcome::Response { status: 200, body, .. } => return Ok(body),
                ModelOutcome::Response { status: status @ (408 | 429 | 500..), retry_after_ms, .. } => {
                    (Failure::Status(status), retry_after_ms)
                }
                ModelOutcome::Response { status, body, .. } => return Err(wire::failure(status, &body)),
                ModelOutcome::Unreachable(cause) => (Failure::Unreachable(cause), None),
                ModelOutcome::TimedOut => break,
            };
            earlier = Some(failure);
            delay_ms = asked_wait.unwrap_or(FIRST_RETRY_MS.saturating_mul(4u32.saturating_pow(attempt)));
        }
        // Retries that run out of time are still an error: the Guardian's fallback is for timeouts alone.
        Err(earlier.unwrap_or(Failure::TimedOut))
    }

    /// Covers the policy and all that the model sees.
    fn key(&self, call: &ModelCall) -> String {
        let parts =
            [self.policy_digest.as_bytes(), self.target.backend.url.as_bytes(), call.path.as_bytes(), &call.body];
        format!("model:{}", self.engine.content_key.digest("model", &parts))
    }

    /// A cache that fails is only slower.
    async fn recall<T: serde::de::DeserializeOwned>(&self, key: &str, lifetime_seconds: u32) -> Option<T> {
        if lifetime_seconds == 0 {
            return None;
        }
        let value = self.capabilities.state(StateCall::Get(key.into())).await.ok()?.pop()?;
        serde_json::from_slice(&value).ok()
    }

    async fn remember(&self, key: String, value: impl ToString, lifetime_seconds: u32) {
        if lifetime_seconds > 0 {
            let value = value.to_string().into_bytes();
            let _ = self.capabilities.state(StateCall::Push { key, value, keep: 1, lifetime_seconds }).await;
        }
    }
}

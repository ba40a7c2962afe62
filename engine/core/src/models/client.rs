//! Puts one question to one layer: the cache first, then its servers in turn.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::connection::Connection;
use super::{Failure, ModelTarget, Prompt, answer, wire};
use crate::capabilities::Calls;
use crate::digest::ContentKey;
use crate::settings::ModelSettings;
use crate::{Capabilities, ModelCall, StateCall};

pub(crate) struct Client<'a, C> {
    pub settings: &'a ModelSettings,
    pub content_key: &'a ContentKey,
    /// The servers of all layers.
    pub targets: &'a [ModelTarget],
    pub capabilities: &'a C,
    /// The layer's first server.
    pub target: &'a ModelTarget,
    pub policy_digest: &'a str,
}

pub(crate) struct Answer {
    /// The probability of "yes".
    pub probability: f64,
    /// The one that gave it.
    pub model: String,
    pub cached: bool,
}

impl<'a, C: Capabilities> Client<'a, C> {
    pub(crate) async fn yes_or_no(self, prompt: Prompt<'_>) -> Result<Answer, Failure> {
        let (key, lifetime) = (self.question_key(prompt), self.settings.cache_seconds);
        let known: Option<(f64, String)> = self.recall(&key, lifetime).await;
        if let Some((probability, model)) = known.filter(|(probability, _)| (0.0..=1.0).contains(probability)) {
            return Ok(Answer { probability, model, cached: true });
        }
        let ask = async |server: &mut Connection<'_, C>| {
            let target = server.target;
            let completion = server.complete(wire::call(target, prompt, !target.logprobs)).await?;
            let probability = if !target.logprobs {
                answer::from_json(&completion)?
            } else if let Some(probability) = answer::from_word(&completion)? {
                probability
            } else {
                answer::from_json(&server.complete(wire::call(target, prompt, true)).await?)?
            };
            Ok((probability, target.model.clone()))
        };
        let (probability, model) = self.at_any_server(ask).await?;
        self.remember(key, (probability, &model), lifetime).await;
        Ok(Answer { probability, model, cached: false })
    }

    /// `None` if the model names none of `choices`.
    pub(crate) async fn which_rule(self, prompt: Prompt<'_>, choices: &[usize]) -> Option<usize> {
        let (key, lifetime) = (self.question_key(prompt), self.settings.cache_seconds);
        let number = match self.recall(&key, lifetime).await {
            Some(number) => number,
            None => {
                let ask = async |server: &mut Connection<'_, C>| {
                    server.complete(wire::call(server.target, prompt, !server.target.logprobs)).await
                };
                // No rule has the number 0, so an answer that names none is remembered too.
                let number = answer::rule_number(&self.at_any_server(ask).await.ok()?).unwrap_or(0);
                self.remember(key, number, lifetime).await;
                number
            }
        };
        choices.contains(&number).then_some(number)
    }

    /// A vector for each text.
    pub(crate) async fn embed(self, texts: &[String]) -> Result<Vec<Vec<f32>>, Failure> {
        let ask =
            async |server: &mut Connection<'_, C>| server.send(wire::embeddings::call(server.target, texts)).await;
        wire::embeddings::vectors(&self.at_any_server(ask).await?, texts.len())
    }

    /// Goes on to the next server only when one gave no reply, so that no text gets a second opinion.
    async fn at_any_server<T>(
        &self,
        ask: impl AsyncFn(&mut Connection<'_, C>) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        let mut servers = Vec::from_iter(self.servers());
        let has_several = servers.len() > 1;
        let ranking = if has_several { self.capabilities.rank(self.target.layer).await } else { Vec::new() };
        let mut ranking = ranking.into_iter();
        // The Guardian's fallback is for timeouts alone, so any other failure outweighs them.
        let mut worst = Failure::TimedOut;
        while !servers.is_empty() {
            let next = ranking.find_map(|number| servers.iter().position(|server| server.number == number));
            let target = servers.remove(next.unwrap_or(0));
            let retries = if servers.is_empty() { self.settings.retries } else { 0 };
            // Each has the whole timeout, or adding a server would fail those that were only just in time.
            let mut connection = Connection { client: self, target, retries, remaining_ms: target.timeout_ms };
            let failure = match ask(&mut connection).await {
                Ok(value) => return Ok(value),
                Err(failure) => failure,
            };
            let is_outage = matches!(failure, Failure::Unreachable(_) | Failure::Status(_) | Failure::CloudHosted);
            worst = match failure {
                Failure::TimedOut => continue,
                failure if has_several => Failure::OfOne(failure.explain(target)),
                failure => failure,
            };
            if !is_outage {
                break;
            }
        }
        Err(worst)
    }

    fn servers(&self) -> impl Iterator<Item = &'a ModelTarget> {
        self.targets.iter().filter(|server| server.layer == self.target.layer)
    }

    fn question_key(&self, prompt: Prompt<'_>) -> String {
        self.key(&wire::call(self.target, prompt, !self.target.logprobs), self.servers())
    }

    /// Covers the policy, all that the model sees, and whoever may answer.
    pub(super) fn key<'t>(&self, call: &ModelCall, servers: impl IntoIterator<Item = &'t ModelTarget>) -> String {
        let mut parts = vec![self.policy_digest.as_bytes(), call.path.as_bytes(), &call.body];
        parts.extend(servers.into_iter().flat_map(|server| [server.backend.url.as_bytes(), server.model.as_bytes()]));
        format!("model:{}", self.content_key.digest("model", &parts))
    }

    /// A cache that fails is only slower.
    pub(super) async fn recall<T: DeserializeOwned>(&self, key: &str, lifetime_seconds: u32) -> Option<T> {
        if lifetime_seconds == 0 {
            return None;
        }
        let value = self.capabilities.state(StateCall::Get(key.into())).await.ok()?.pop()?;
        serde_json::from_slice(&value).ok()
    }

    pub(super) async fn remember(&self, key: String, value: impl Serialize, lifetime_seconds: u32) {
        if let Some(value) = serde_json::to_vec(&value).ok().filter(|_| lifetime_seconds > 0) {
            let _ = self.capabilities.state(StateCall::Push { key, value, keep: 1, lifetime_seconds }).await;
        }
    }
}

//! One server's turn at a question: its calls and retries, inside one deadline.

use super::client::Client;
use super::wire::{self, Completion};
use super::{Failure, ModelTarget};
use crate::capabilities::Calls;
use crate::{Capabilities, ModelCall, ModelOutcome};

const FIRST_RETRY_MS: u32 = 50;
/// How long Ollama's word that a model is local is taken.
const LOCALITY_SECONDS: u32 = 60;

pub(super) struct Connection<'a, C> {
    pub client: &'a Client<'a, C>,
    pub target: &'a ModelTarget,
    pub retries: u8,
    pub remaining_ms: u32,
}

impl<C: Capabilities> Connection<'_, C> {
    pub async fn complete(&mut self, call: ModelCall) -> Result<Completion, Failure> {
        wire::completion(self.target, &self.send(call).await?)
    }

    pub async fn send(&mut self, call: ModelCall) -> Result<Vec<u8>, Failure> {
        if self.target.on_device {
            self.confirm_local().await?;
        }
        self.exchange(call).await
    }

    async fn confirm_local(&mut self) -> Result<(), Failure> {
        let call = wire::describe_model(self.target);
        let key = self.client.key(&call, [self.target]);
        if self.client.recall(&key, LOCALITY_SECONDS).await == Some(true) {
            return Ok(());
        }
        match self.exchange(call).await {
            Ok(description) if wire::is_cloud_hosted(&description)? => return Err(Failure::CloudHosted),
            Ok(_) => self.client.remember(key, true, LOCALITY_SECONDS).await,
            // Either the model is missing, as the next call will say, or a gateway does not pass this route.
            Err(Failure::Status(404)) => {}
            Err(failure) => return Err(failure),
        }
        Ok(())
    }

    async fn exchange(&mut self, call: ModelCall) -> Result<Vec<u8>, Failure> {
        let mut earlier = None;
        let mut delay_ms = 0;
        for attempt in 0..=u32::from(self.retries) {
            if delay_ms >= self.remaining_ms {
                break;
            }
            let call = ModelCall { delay_ms, timeout_ms: self.remaining_ms, ..call.clone() };
            let reply = self.client.capabilities.ask(self.target.layer, call).await;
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
}

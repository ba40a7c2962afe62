//! Sends a webhook for each escalation in the log, in order and at least once. No decision waits for it.

use std::time::Duration;

use safety_stack_host::{Archive, Escalated, Webhook, rfc3339};
use serde_json::json;
use tokio::time::sleep;

use super::LOOK_EVERY;
use crate::{Service, logging};

const FIRST_RETRY: Duration = Duration::from_millis(500);
const LONGEST_RETRY: Duration = Duration::from_secs(60);
/// Well within the time for which [`Archive::attend`] is heeded.
const ATTEND_EVERY: Duration = Duration::from_secs(3);
/// Storing the place costs a commit, so among records with nothing to announce it is stored only this often.
const RECORDS_A_STORE: u64 = 10_000;

#[derive(Default)]
struct Place {
    /// `None` until the stored one has been read.
    next: Option<u64>,
    stored: u64,
}

impl Service {
    pub(super) async fn announce_escalations(&self) {
        let (mut place, mut retry) = (Place::default(), FIRST_RETRY);
        loop {
            let generation = self.generation();
            let outcome = match (&generation.webhook, generation.default.stack.archive()) {
                (Some(webhook), Some(archive)) => self.announce_some(webhook, &archive, &mut place).await,
                _ => Ok(false),
            };
            let number = generation.number;
            drop(generation);
            match outcome {
                Ok(has_more) => {
                    retry = FIRST_RETRY;
                    self.rest(number, if has_more { Duration::ZERO } else { LOOK_EVERY }).await;
                }
                Err(cause) => {
                    self.metrics().count_webhook("failed");
                    logging::failure("an escalation's webhook was not delivered, and will be tried again", &cause);
                    self.rest(number, retry).await;
                    retry = LONGEST_RETRY.min(retry * 2);
                }
            }
        }
    }

    /// It has a loop of its own, since a delivery can take longer than the other replicas wait.
    pub(super) async fn attend_own_log(&self) {
        loop {
            if let Some((_, own)) = self.replica_with_webhook()
                && let Err(error) = own.attend().await
            {
                logging::failure("the other replicas cannot be told who announces this log", &error.to_string());
            }
            sleep(ATTEND_EVERY).await;
        }
    }

    /// A command's log has no server, and nor has that of a replica that is gone.
    pub(super) async fn announce_left_logs(&self) {
        let failed = |cause: String| logging::failure("another log's escalations are still to be announced", &cause);
        loop {
            sleep(ATTEND_EVERY).await;
            let Some((webhook, own)) = self.replica_with_webhook() else { continue };
            let logs = own.all().await.map_err(|error| failed(error.to_string())).unwrap_or_default();
            for log in logs.iter().filter(|log| log.replica() != own.replica()) {
                if let Err(cause) = self.announce_if_left(&webhook, log).await {
                    self.metrics().count_webhook("failed");
                    failed(cause);
                }
            }
        }
    }

    fn replica_with_webhook(&self) -> Option<(Webhook, Archive)> {
        let generation = self.generation();
        generation.webhook.clone().zip(generation.default.stack.archive().filter(|own| own.replica().is_some()))
    }

    async fn announce_if_left(&self, webhook: &Webhook, log: &Archive) -> Result<(), String> {
        if !log.attend_if_left().await.map_err(|error| error.to_string())? {
            return Ok(());
        }
        let mut place = Place::default();
        while self.announce_some(webhook, log, &mut place).await? {
            log.attend().await.map_err(|error| error.to_string())?;
        }
        log.set_announced(place.next.unwrap_or_default()).await.map_err(|error| error.to_string())
    }

    /// Gives whether the log has more to read.
    async fn announce_some(&self, webhook: &Webhook, archive: &Archive, place: &mut Place) -> Result<bool, String> {
        let page = archive.escalations(place.next).await.map_err(|error| error.to_string())?;
        if page.missed > 0 {
            tracing::warn!(records = page.missed, "retention dropped records that the webhook had not come to");
        }
        let (mut next, mut sent, mut outcome) = (page.next, 0, Ok(page.has_more));
        for escalated in &page.found {
            if let Err(cause) = send(webhook, escalated).await {
                (next, outcome) = (escalated.index, Err(cause));
                break;
            }
            self.metrics().count_webhook("delivered");
            sent += 1;
        }
        place.next = Some(next);
        if sent > 0 || next.abs_diff(place.stored) >= RECORDS_A_STORE {
            archive.set_announced(next).await.map_err(|error| error.to_string())?;
            place.stored = next;
        }
        outcome
    }
}

async fn send(webhook: &Webhook, escalated: &Escalated) -> Result<(), String> {
    let event = json!({"type": "decision.escalated", "timestamp": rfc3339(escalated.timestamp), "data": escalated});
    webhook.send(&format!("msg_{:.32}", hex::encode(escalated.hash)), event.to_string()).await
}

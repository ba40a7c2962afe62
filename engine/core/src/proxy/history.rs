//! Conversations that the provider keeps. A request names the last response, and we must know that one's masks.

use serde::{Deserialize, Serialize};

use super::masking::Vault;
use crate::capabilities::Calls;
use crate::case::Case;
use crate::request::Request;
use crate::seal::Seal;
use crate::{Capabilities, Engine, ReasonCode, StateCall};

/// Starts the id of a refusal that was given as a response, which the provider has never heard of.
const REFUSAL: &str = "resp_refused_";

/// A conversation that goes on from this id goes on from `previous`.
pub(super) fn refusal_id(decision_id: &str, previous: Option<&str>) -> String {
    format!("{REFUSAL}{}_{}", decision_id.replace('-', ""), previous.unwrap_or_default())
}

/// The response that a client means by `id`, as the provider knows it.
fn upstream_id(id: &str) -> Option<&str> {
    let id = id.strip_prefix(REFUSAL).and_then(|rest| rest.split_once('_')).map_or(id, |(_, previous)| previous);
    (!id.is_empty()).then_some(id)
}

/// What is kept of a response.
#[derive(Serialize, Deserialize)]
pub(super) enum Kept<V> {
    Masks(V),
    /// It was refused after the client had learnt its id. The conversation goes on from the one before, if any.
    Refused(Option<String>),
}

pub(super) struct History<'a, C> {
    engine: &'a Engine,
    capabilities: &'a C,
}

impl<'a, C: Capabilities> History<'a, C> {
    pub(super) fn new(engine: &'a Engine, capabilities: &'a C) -> Self {
        Self { engine, capabilities }
    }

    /// Gives the provider's id for the response that the client means, and its masks.
    /// One that did not pass through here stands for history that nothing has read.
    pub(super) async fn recall(&self, id: &str, request: &mut Request<'_>, case: &mut Case) -> (Option<String>, Vault) {
        let Some(mut id) = upstream_id(id).map(String::from) else { return Default::default() };
        let mut kept = self.find(&id).await;
        if let Ok(Some(Kept::Refused(before))) = &mut kept {
            let Some(before) = before.take() else { return Default::default() };
            (kept, id) = (self.find(&before).await, before);
        }
        match kept {
            Ok(Some(Kept::Masks(vault))) => {
                case.coverage.notes.push("Earlier turns are with the provider. Each was judged as it passed.".into());
                return (Some(id), vault);
            }
            Ok(_) => request.leave_unread("previous_response_id"),
            Err(cause) => {
                let reason = format!("The previous response's masks cannot be read: {cause}.");
                case.fail(&self.engine.settings, ReasonCode::StateUnavailable, reason);
            }
        }
        (Some(id), Vault::default())
    }

    pub(super) async fn remember(&self, id: &str, kept: Kept<&Vault>) -> Result<(), String> {
        let lifetime_seconds = self.engine.settings.proxy.history_seconds;
        if lifetime_seconds == 0 {
            return Ok(());
        }
        let plain = serde_json::to_vec(&kept).map_err(|error| error.to_string())?;
        let value = self.seal(id).close(&plain).ok_or("the masks could not be sealed")?;
        self.capabilities.state(StateCall::Push { key: self.key(id), value, keep: 1, lifetime_seconds }).await.map(drop)
    }

    async fn find(&self, id: &str) -> Result<Option<Kept<Vault>>, String> {
        let values = self.capabilities.state(StateCall::Get(self.key(id))).await?;
        Ok(values.last().and_then(|sealed| serde_json::from_slice(&self.seal(id).open(sealed)?).ok()))
    }

    fn key(&self, id: &str) -> String {
        format!("response:{}", self.engine.content_key.digest("response state", &[id.as_bytes()]))
    }

    fn seal(&self, id: &str) -> Seal<'a> {
        Seal::new(&self.engine.content_key, "response key", &[id.as_bytes()])
    }
}

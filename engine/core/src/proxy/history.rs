//! Conversations that the provider keeps. A request names the last response, and we must know that one's masks.

use super::masking::Vault;
use crate::capabilities::Calls;
use crate::pipeline::Case;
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
pub(super) fn upstream_id(id: &str) -> Option<&str> {
    let id = id.strip_prefix(REFUSAL).and_then(|rest| rest.split_once('_')).map_or(id, |(_, previous)| previous);
    (!id.is_empty()).then_some(id)
}

pub(super) struct History<'a, C> {
    engine: &'a Engine,
    capabilities: &'a C,
}

impl<'a, C: Capabilities> History<'a, C> {
    pub(super) fn new(engine: &'a Engine, capabilities: &'a C) -> Self {
        Self { engine, capabilities }
    }

    /// A response that did not pass through here stands for history that nothing has read.
    pub(super) async fn recall(&self, id: &str, request: &mut Request<'_>, case: &mut Case) -> Vault {
        let stored = self.capabilities.state(StateCall::Get(self.key(id))).await;
        let open = |sealed: &Vec<u8>| serde_json::from_slice(&self.seal(id).open(sealed)?).ok();
        match stored.map(|values| values.last().and_then(open)) {
            Ok(Some(vault)) => {
                case.coverage.notes.push("Earlier turns are with the provider. Each was judged as it passed.".into());
                return vault;
            }
            Ok(None) => request.leave_unread("previous_response_id"),
            Err(cause) => {
                let reason = format!("The previous response's masks cannot be read: {cause}.");
                case.fail(&self.engine.settings, ReasonCode::StateUnavailable, reason);
            }
        }
        Vault::default()
    }

    pub(super) async fn remember(&self, id: &str, vault: &Vault) -> Result<(), String> {
        let lifetime_seconds = self.engine.settings.proxy.history_seconds;
        if lifetime_seconds == 0 {
            return Ok(());
        }
        let plain = serde_json::to_vec(vault).map_err(|error| error.to_string())?;
        let value = self.seal(id).close(&plain).ok_or("the masks could not be sealed")?;
        self.capabilities.state(StateCall::Push { key: self.key(id), value, keep: 1, lifetime_seconds }).await.map(drop)
    }

    fn key(&self, id: &str) -> String {
        format!("response:{}", self.engine.content_key.digest("response state", &[id.as_bytes()]))
    }

    fn seal(&self, id: &str) -> Seal<'a> {
        Seal::new(&self.engine.content_key, "response key", &[id.as_bytes()])
    }
}

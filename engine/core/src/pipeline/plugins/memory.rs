//! The `state` grant. Keys are derived for each plugin and scope, and values are sealed.

use safety_stack_plugin::Scope;

use super::Consultation;
use crate::capabilities::Calls;
use crate::plugin::Write;
use crate::seal::Seal;
use crate::settings::Grant;
use crate::{Capabilities, StateCall, pseudonyms};

const KEPT_VALUES: u32 = 64;
/// How long a user's or a caller's key outlives its last write.
const LIFETIME_SECONDS: u32 = 30 * 86_400;

impl<C: Capabilities> Consultation<'_, C> {
    pub(super) fn scopes(&self) -> Vec<Scope> {
        [Scope::Session, Scope::User, Scope::Caller].into_iter().filter(|scope| self.owner(*scope).is_some()).collect()
    }

    pub(super) async fn recall(&self, scope: Scope, key: &str) -> Result<Vec<Vec<u8>>, String> {
        let (key, seal) = self.locate(scope, key)?;
        let values = self.capabilities.state(StateCall::Get(key)).await.map_err(state_failed)?;
        values.iter().map(|sealed| seal.open(sealed).ok_or_else(|| "a value in its state is damaged".into())).collect()
    }

    pub(super) async fn remember(&self, writes: Vec<Write>) -> Result<(), String> {
        for (scope, key, value) in writes {
            let (key, seal) = self.locate(scope, &key)?;
            let value = seal.close(&value).ok_or("a value could not be sealed")?;
            let lifetime_seconds = match scope {
                Scope::Session => self.engine.settings.sessions.lifetime_seconds,
                Scope::User | Scope::Caller => LIFETIME_SECONDS,
            };
            let push = StateCall::Push { key, value, keep: KEPT_VALUES, lifetime_seconds };
            self.capabilities.state(push).await.map_err(state_failed)?;
        }
        Ok(())
    }

    /// The scope's kind and id, if it exists for this plugin and request.
    fn owner(&self, scope: Scope) -> Option<(&str, &str)> {
        match scope {
            _ if !self.settings.grants.contains(&Grant::State) => None,
            Scope::Session if self.engine.settings.sessions.lifetime_seconds == 0 => None,
            Scope::Session => Some(("session", self.request.session_id.as_deref()?)),
            Scope::User => Some(("user", self.request.user_id.as_deref()?)),
            // The host keeps callers apart.
            Scope::Caller => Some(("caller", "")),
        }
    }

    fn locate(&self, scope: Scope, key: &str) -> Result<(String, Seal<'_>), String> {
        let (kind, id) = self.owner(scope).ok_or("it used a scope of state that it does not have")?;
        let parts = [self.name, kind, id, key].map(str::as_bytes);
        let content_key = &self.engine.content_key;
        let suffix = match scope {
            Scope::Session => pseudonyms::session_suffix(content_key, id),
            Scope::User => pseudonyms::suffix(content_key, &pseudonyms::user(content_key, id)),
            Scope::Caller => String::new(),
        };
        let name = format!("plugin:{}{suffix}", content_key.digest("plugin state", &parts));
        Ok((name, Seal::new(content_key, "plugin key", &parts)))
    }
}

fn state_failed(cause: String) -> String {
    format!("its state could not be reached: {cause}")
}

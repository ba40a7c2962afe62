//! What staging and production do not allow.

use super::{Environment, Fallback, Settings, SetupError};

impl Settings {
    /// Refuses settings that turn a critical part off outside development.
    pub(crate) fn lock(&mut self) -> Result<(), SetupError> {
        let environment = match self.environment {
            Environment::Development => return Ok(()),
            Environment::Staging => "staging",
            Environment::Production => "production",
        };
        let locks = [
            (self.enabled, "the stack (`enabled`)"),
            (self.fail_closed, "fail-closed behaviour (`fail_closed`)"),
            (self.injection_detection, "injection detection (`injection_detection`)"),
            (self.pdp_enforcement, "PDP enforcement (`pdp_enforcement`)"),
            (self.guardian.enabled, "the Guardian (GUARDIAN_ENABLED, `guardian.enabled`)"),
            (!self.offline, "the models (--offline, `offline`)"),
        ];
        if let Some((_, part)) = locks.iter().find(|(on, _)| !on) {
            return Err(SetupError(format!("{part} cannot be turned off in {environment}")));
        }
        if self.guardian.fallback == Fallback::Allow {
            self.guardian.fallback = Fallback::Block;
        }
        Ok(())
    }
}

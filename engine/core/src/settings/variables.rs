//! Settings that come from environment variables.

use super::{Environment, Fallback, Settings, SetupError};

impl Settings {
    /// Overrides settings with `SAFETY_STACK_ENV` and the five `GUARDIAN_*` variables.
    pub fn apply_variables(&mut self, lookup: impl Fn(&str) -> Option<String>) -> Result<(), SetupError> {
        let variable = |name: &'static str| lookup(name).map(|value| Variable { name, value: value.trim().into() });
        // An empty SAFETY_STACK_ENV is more likely a broken deployment than a wish for development.
        if let Some(environment) = variable("SAFETY_STACK_ENV") {
            self.environment = environment.choice(&[
                ("development", Environment::Development),
                ("staging", Environment::Staging),
                ("production", Environment::Production),
            ])?;
        }

        let variable = |name| variable(name).filter(|variable| !variable.value.is_empty());
        let guardian = &mut self.guardian;
        if let Some(enabled) = variable("GUARDIAN_ENABLED") {
            guardian.enabled = enabled.choice(&[("true", true), ("false", false), ("1", true), ("0", false)])?;
        }
        if let Some(model) = variable("GUARDIAN_MODEL") {
            guardian.model = model.value;
        }
        if let Some(url) = variable("GUARDIAN_OLLAMA_URL") {
            guardian.url = url.value;
        }
        if let Some(timeout) = variable("GUARDIAN_TIMEOUT_MS") {
            let milliseconds = timeout.value.parse().ok().filter(|milliseconds| *milliseconds > 0);
            guardian.timeout_ms =
                milliseconds.ok_or_else(|| timeout.refused("a whole number of milliseconds above 0"))?;
        }
        if let Some(fallback) = variable("GUARDIAN_FALLBACK") {
            guardian.fallback = fallback.choice(&[
                ("block", Fallback::Block),
                ("allow", Fallback::Allow),
                ("escalate", Fallback::Escalate),
            ])?;
        }
        Ok(())
    }
}

struct Variable {
    name: &'static str,
    value: String,
}

impl Variable {
    fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Result<T, SetupError> {
        let chosen = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(&self.value));
        chosen.map(|(_, choice)| *choice).ok_or_else(|| {
            let words: Vec<_> = choices.iter().map(|(word, _)| *word).collect();
            self.refused(&format!("one of {}", words.join(", ")))
        })
    }

    fn refused(&self, wanted: &str) -> SetupError {
        SetupError(format!("{} is {:?}, but must be {wanted}", self.name, self.value))
    }
}

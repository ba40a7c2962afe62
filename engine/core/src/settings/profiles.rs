//! Named additions to the policy: the operator's, and presets for common uses.

use super::{PolicySettings, Settings, SetupError};

/// `presets.toml`, as JSON.
const PRESETS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/presets.json"));

impl Settings {
    /// Lays the named profile over `policy`. The operator's profile of a preset's name is laid over that preset.
    pub fn use_profile(&mut self, name: &str) -> Result<(), SetupError> {
        let presets: std::collections::BTreeMap<String, PolicySettings> =
            serde_json::from_slice(PRESETS).map_err(|error| SetupError(error.to_string()))?;
        let all = || presets.iter().chain(&self.profiles);
        let named: Vec<_> = all().filter(|(known, _)| known.eq_ignore_ascii_case(name)).collect();
        if named.is_empty() {
            let hint = crate::suggest::hint(name, all().map(|(known, _)| known.as_str()));
            return Err(SetupError(format!("there is no profile `{name}`{hint}")));
        }
        named.into_iter().for_each(|(_, profile)| self.policy.overlay(profile.clone()));
        Ok(())
    }
}

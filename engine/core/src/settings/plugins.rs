//! Which plugins run, and what each may do.

use std::num::NonZeroU32;

use safety_stack_plugin::Capability;
use serde::{Deserialize, Serialize};

use super::{Settings, SetupError, is_file_reference};

/// One `[plugins.NAME]` section.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PluginSettings {
    /// Its `.wasm` file. Without one, it is shipped or the embedder supplies it.
    pub path: Option<String>,
    /// The digest that its code must have, in hex.
    pub sha256: Option<String>,
    /// What it may use.
    pub grants: Vec<Grant>,
    /// How much it may use.
    pub limits: PluginLimits,
    /// Every other key, for the plugin itself.
    #[serde(flatten)]
    pub own: serde_json::Map<String, serde_json::Value>,
}

impl PluginSettings {
    /// What the plugin's `prepare` is given.
    pub fn own_json(&self) -> String {
        serde_json::Value::from(self.own.clone()).to_string()
    }

    /// Refuses code other than the pinned.
    pub fn check_pin(&self, name: &str, digest: &str) -> Result<(), SetupError> {
        match &self.sha256 {
            Some(pin) if !pin.trim().eq_ignore_ascii_case(digest) => {
                Err(SetupError(format!("the plugin `{name}` has the SHA-256 {digest}, but `sha256` pins {pin}")))
            }
            _ => Ok(()),
        }
    }
}

/// A capability, as the operator names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grant {
    /// Yes-or-no questions to Tier 1.
    Inference,
    /// Vectors from the `[embeddings]` model.
    Embeddings,
    /// Its own keys, between requests.
    State,
    /// Requests under the egress policy.
    Fetch,
}

impl Grant {
    /// Every grant.
    pub const ALL: [Self; 4] = [Self::Inference, Self::Embeddings, Self::State, Self::Fetch];

    /// Its name in the settings, which is also that of its interface.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Inference => "inference",
            Self::Embeddings => "embeddings",
            Self::State => "state",
            Self::Fetch => "fetch",
        }
    }
}

impl From<Grant> for Capability {
    fn from(grant: Grant) -> Self {
        match grant {
            Grant::Inference => Self::Inference,
            Grant::Embeddings => Self::Embeddings,
            Grant::State => Self::State,
            Grant::Fetch => Self::Fetch,
        }
    }
}

/// Past any of these, the plugin has failed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PluginLimits {
    /// An instance's memory.
    pub memory_mib: NonZeroU32,
    /// How long an instance may compute.
    pub time_ms: NonZeroU32,
    /// Questions, embeddings, recalls and fetches, for each request.
    pub calls: u8,
    /// The size of its reports, and of each call's arguments.
    pub output_kib: NonZeroU32,
}

impl Default for PluginLimits {
    fn default() -> Self {
        let limit = |value| NonZeroU32::new(value).unwrap_or(NonZeroU32::MIN);
        Self { memory_mib: limit(256), time_ms: limit(2000), calls: 8, output_kib: limit(1024) }
    }
}

impl PluginLimits {
    /// `output_kib`, in bytes.
    pub fn output_bytes(&self) -> usize {
        (self.output_kib.get() as usize).saturating_mul(1024)
    }
}

impl Settings {
    /// Every path of a plugin's file.
    pub fn plugin_paths(&mut self) -> impl Iterator<Item = &mut String> {
        let policies = std::iter::once(&mut self.policy).chain(self.profiles.values_mut());
        let listed = policies.flat_map(|policy| &mut policy.plugins).filter(|entry| is_file_reference(entry));
        listed.chain(self.plugins.values_mut().flat_map(|plugin| &mut plugin.path))
    }

    /// Moves each entry of `policy.plugins` into a section of `plugins`. A file is named after its stem.
    pub fn gather_plugins(&mut self) -> Result<(), SetupError> {
        for entry in std::mem::take(&mut self.policy.plugins) {
            if !is_file_reference(&entry) {
                self.plugins.entry(entry).or_default();
            } else if !self.plugins.values().any(|plugin| plugin.path.as_ref() == Some(&entry)) {
                let file = entry.rsplit(['/', '\\']).next().unwrap_or_default();
                let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
                let name = stem.replace(|character| !fits_name(character), "-");
                if let Some(other) = self.plugins.entry(name.clone()).or_default().path.replace(entry.clone()) {
                    return Err(SetupError(format!("the plugin `{name}` has two files, {other} and {entry}")));
                }
            }
        }
        match self.plugins.keys().find(|name| name.is_empty() || !name.chars().all(fits_name)) {
            Some(name) => {
                Err(SetupError(format!("a plugin's name must be letters, digits, `-` or `_`, and {name:?} is not")))
            }
            None => Ok(()),
        }
    }
}

fn fits_name(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '-' | '_')
}

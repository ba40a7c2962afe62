//! The operator's settings. `docs/configuration.md` lists them with their defaults.

mod egress;
mod locks;
mod models;
mod names;
mod plugins;
mod policy;
mod profiles;
mod proxy;
mod variables;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use egress::{EgressRule, EgressSettings};
pub use models::{BackendSettings, Fallback, GuardianSettings, ModelSettings, Provider, TierSettings};
pub(crate) use names::check_names;
pub use plugins::{Grant, PluginLimits, PluginSettings};
pub use policy::{Action, ActionRule, CustomPattern, Exception, InfluenceScope, Level, PolicySettings, is_within_rule};
pub use proxy::{ProxySettings, RefusalStyle};

/// A mistake in the settings or a constitution, in words for the operator.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct SetupError(pub String);

/// All that the operator can set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Staging and production lock the critical settings.
    pub environment: Environment,
    /// Call no model.
    pub offline: bool,
    /// The master switch.
    pub enabled: bool,
    /// Whether a component's failure blocks.
    pub fail_closed: bool,
    /// Whether attacks are looked for.
    pub injection_detection: bool,
    /// Whether constitutions are enforced.
    pub pdp_enforcement: bool,
    /// Constitution files that a request may add, but that are not otherwise active.
    pub install: Vec<String>,
    /// What is enforced.
    pub policy: PolicySettings,
    /// Named additions to `policy`.
    pub profiles: BTreeMap<String, PolicySettings>,
    /// What all model layers share.
    pub models: ModelSettings,
    /// The fast model.
    pub tier1: TierSettings,
    /// The stronger model.
    pub tier2: TierSettings,
    /// The on-device check.
    pub guardian: GuardianSettings,
    /// The model that makes vectors for plugins.
    pub embeddings: TierSettings,
    /// The active plugins, by name.
    pub plugins: BTreeMap<String, PluginSettings>,
    /// What is remembered between requests.
    pub sessions: SessionSettings,
    /// The queue in which escalations wait.
    pub reviews: ReviewSettings,
    /// Where a fetch may go.
    pub egress: EgressSettings,
    /// The guarding proxy.
    pub proxy: ProxySettings,
    /// The audit log.
    pub audit: AuditSettings,
    /// The largest request judged.
    pub limits: Limits,
    /// The sandbox around the engine, for hosts that run it as a component.
    pub runtime: RuntimeSettings,
    /// The HTTP service's own table, which it reads itself. It never reaches the engine.
    #[serde(skip_serializing)]
    pub server: serde_json::Map<String, serde_json::Value>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            environment: Environment::Development,
            offline: false,
            enabled: true,
            fail_closed: true,
            injection_detection: true,
            pdp_enforcement: true,
            install: Vec::new(),
            policy: PolicySettings::default(),
            profiles: BTreeMap::new(),
            models: ModelSettings::default(),
            tier1: TierSettings::default(),
            tier2: TierSettings::default(),
            guardian: GuardianSettings::default(),
            embeddings: TierSettings::default(),
            plugins: BTreeMap::new(),
            sessions: SessionSettings::default(),
            reviews: ReviewSettings::default(),
            egress: EgressSettings::default(),
            proxy: ProxySettings::default(),
            audit: AuditSettings::default(),
            limits: Limits::default(),
            runtime: RuntimeSettings::default(),
            server: serde_json::Map::new(),
        }
    }
}

impl Settings {
    /// Every reference to a constitution. Those for which [`is_file_reference`] holds are files
    /// that the host must supply as [`Document`](crate::Document)s, under the same name.
    pub fn constitution_references(&mut self) -> impl Iterator<Item = &mut String> {
        let policies = std::iter::once(&mut self.policy).chain(self.profiles.values_mut());
        self.install.iter_mut().chain(policies.flat_map(|policy| &mut policy.constitutions))
    }
}

/// Whether a reference to a constitution or a plugin is a path. An id has no dot or slash.
pub fn is_file_reference(reference: &str) -> bool {
    reference.contains(['.', '/', '\\'])
}

/// Where the stack is deployed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Environment {
    /// Every setting is free.
    Development,
    /// Locked like production.
    Staging,
    /// The critical settings cannot be turned off.
    Production,
}

/// What is remembered of requests that share a `session_id`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SessionSettings {
    /// A session is forgotten this long after its last request. Zero remembers nothing.
    pub lifetime_seconds: u32,
}

impl Default for SessionSettings {
    fn default() -> Self {
        Self { lifetime_seconds: 3600 }
    }
}

/// The queue in which escalations wait for a person.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ReviewSettings {
    /// How long a review waits, and then how long its approval does. Zero queues nothing.
    pub lifetime_seconds: u32,
    /// The most pending reviews for each caller.
    pub max_pending: u32,
}

impl Default for ReviewSettings {
    fn default() -> Self {
        Self { lifetime_seconds: 86_400, max_pending: 10_000 }
    }
}

/// The audit log's settings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AuditSettings {
    /// Reject a request whose decision cannot be recorded.
    pub strict: bool,
}

impl Default for AuditSettings {
    fn default() -> Self {
        Self { strict: true }
    }
}

/// Past any of these, a request is refused unread.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// The size of a request.
    pub request_bytes: u32,
    /// The messages in a request.
    pub messages: u32,
    /// The depth of a request's JSON.
    pub nesting: u8,
}

impl Default for Limits {
    fn default() -> Self {
        Self { request_bytes: 16 << 20, messages: 10_000, nesting: 128 }
    }
}

/// The sandbox around the engine.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RuntimeSettings {
    /// The most warm instances. By default, one for each core.
    pub instances: Option<std::num::NonZeroU16>,
    /// Each instance's memory.
    pub memory_mib: u32,
    /// How long the engine may compute in one step. Waiting for a model does not count.
    pub deadline_ms: u32,
}

impl Default for RuntimeSettings {
    fn default() -> Self {
        Self { instances: None, memory_mib: 1024, deadline_ms: 10_000 }
    }
}

//! Plugins that are part of the host's own module.

use std::collections::BTreeMap;

use safety_stack_engine::plugin::{Attempt, Outcome};
use safety_stack_engine::{Settings, SetupError};
use safety_stack_plugin::{Plugin, linked};

/// A plugin's code. It has no sandbox of its own; its grants and its limits on calls and reports hold.
#[derive(Clone, Copy)]
pub struct LinkedPlugin {
    name: &'static str,
    prepare: fn(&str) -> Result<Vec<u8>, String>,
    run: fn(&Attempt, &[u8]) -> Result<Outcome, String>,
}

/// A module that does not name this holds none of their code.
pub const SHIPPED_PLUGINS: &[LinkedPlugin] = &[
    LinkedPlugin::of::<safety_stack_epistemic_guardian::EpistemicGuardian>("epistemic-guardian"),
    LinkedPlugin::of::<safety_stack_scope_gate::ScopeGate>("scope-gate"),
    LinkedPlugin::of::<safety_stack_trait_coherence::TraitCoherence>("trait-coherence"),
    LinkedPlugin::of::<safety_stack_welfare_guardian::WelfareGuardian>("welfare-guardian"),
];

impl LinkedPlugin {
    /// It runs if the settings have this name.
    pub const fn of<P: Plugin>(name: &'static str) -> Self {
        Self { name, prepare: linked::prepare::<P>, run: Attempt::run_linked::<P> }
    }
}

/// The active plugins, each with what it prepared from its settings.
pub(crate) struct Active(BTreeMap<String, (LinkedPlugin, Vec<u8>)>);

impl Active {
    pub fn prepare(settings: &Settings, linked: &[LinkedPlugin]) -> Result<Self, SetupError> {
        let mut active = BTreeMap::new();
        for (name, section) in &settings.plugins {
            let absent = || crate::unsupported(&format!("plugins.{name}"), "that plugin is not linked into it");
            let plugin = linked.iter().find(|plugin| plugin.name == name).ok_or_else(absent)?;
            let refused = |cause| SetupError(format!("the plugin `{name}` refuses its settings: {cause}"));
            active.insert(name.clone(), (*plugin, (plugin.prepare)(&section.own_json()).map_err(refused)?));
        }
        Ok(Self(active))
    }

    pub fn run(&self, name: &str, attempt: &Attempt) -> Result<Outcome, String> {
        let (plugin, prepared) = self.0.get(name).ok_or("it is not loaded")?;
        (plugin.run)(attempt, prepared)
    }
}

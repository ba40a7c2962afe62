//! Plugins: each a component under wasmtime, with a fresh instance for every attempt.

pub(crate) mod bindings;
mod code;
mod imports;
mod inert;
mod instance;
mod linked;
mod runtime;
mod sandboxed;

use std::collections::BTreeMap;
use std::sync::Arc;

use safety_stack_engine::{Settings, SetupError};

pub use code::{PluginCode, PluginDescription, shipped_plugins};
pub use linked::LinkedPlugin;
pub use sandboxed::SandboxedPlugin;

use crate::Plugin;

/// Loads each active plugin that the embedder has not supplied.
pub(crate) fn load_active(
    settings: &mut Settings,
    plugins: &mut BTreeMap<String, Arc<dyn Plugin>>,
) -> Result<(), SetupError> {
    settings.gather_plugins()?;
    for (name, section) in &settings.plugins {
        if section.path.is_some() || !plugins.contains_key(name) {
            plugins.insert(name.clone(), Arc::new(SandboxedPlugin::load(name, section)?));
        }
    }
    Ok(())
}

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
use std::panic::resume_unwind;
use std::sync::Arc;
use std::thread::{self, ScopedJoinHandle};

use safety_stack_engine::{Settings, SetupError};

pub use code::{PluginCode, PluginDescription, shipped_plugins};
pub use linked::LinkedPlugin;
pub use sandboxed::SandboxedPlugin;

use crate::Plugin;

/// Loads each active plugin that the embedder has not supplied. If there is one, `meanwhile` runs beside that.
pub(crate) fn load_active(
    settings: &mut Settings,
    plugins: &mut BTreeMap<String, Arc<dyn Plugin>>,
    meanwhile: impl FnOnce(),
) -> Result<(), SetupError> {
    settings.gather_plugins()?;
    let wanted =
        settings.plugins.iter().filter(|(name, section)| section.path.is_some() || !plugins.contains_key(*name));
    let loaded: Result<Vec<_>, SetupError> = thread::scope(|scope| {
        let start = |(name, section)| (name, scope.spawn(move || SandboxedPlugin::load(name, section)));
        let loading: Vec<_> = wanted.map(|(name, section)| start((name.as_str(), section))).collect();
        if !loading.is_empty() {
            meanwhile();
        }
        let finish = |(name, thread): (&str, ScopedJoinHandle<'_, Result<_, SetupError>>)| {
            Ok((name.to_owned(), thread.join().unwrap_or_else(|panic| resume_unwind(panic))?))
        };
        loading.into_iter().map(finish).collect()
    });
    plugins.extend(loaded?.into_iter().map(|(name, plugin)| (name, Arc::new(plugin) as Arc<dyn Plugin>)));
    Ok(())
}

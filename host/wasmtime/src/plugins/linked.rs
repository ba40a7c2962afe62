//! A plugin that is part of the embedder's own program.

use std::future::ready;
use std::marker::PhantomData;

use safety_stack_engine::plugin::{Attempt, Outcome};
use safety_stack_engine::settings::PluginSettings;
use safety_stack_plugin::linked;

use crate::{Plugin, Started};

/// Runs an SDK plugin as native code. Its grants and its limits on calls and reports hold, but there is no sandbox.
pub struct LinkedPlugin<P> {
    prepared: Vec<u8>,
    digest: String,
    plugin: PhantomData<fn() -> P>,
}

impl<P: safety_stack_plugin::Plugin> LinkedPlugin<P> {
    /// Prepares it from its section. `digest` identifies this build of it in audit records.
    pub fn new(section: &PluginSettings, digest: impl Into<String>) -> Result<Self, String> {
        Ok(Self { prepared: linked::prepare::<P>(&section.own_json())?, digest: digest.into(), plugin: PhantomData })
    }
}

impl<P: safety_stack_plugin::Plugin> Plugin for LinkedPlugin<P> {
    fn digest(&self) -> String {
        self.digest.clone()
    }

    fn run(&self, attempt: Attempt) -> Started<Result<Outcome, String>> {
        Box::pin(ready(attempt.run_linked::<P>(&self.prepared)))
    }
}

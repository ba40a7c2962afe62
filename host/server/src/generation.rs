//! One reading of the configuration, and the stacks built from it.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use arc_swap::ArcSwap;
use safety_stack_engine::SetupError;
use safety_stack_host::{BuildError, Settings, Stack, StackBuilder, Webhook};
use tokio_rustls::TlsAcceptor;

use crate::settings::ServerSettings;
use crate::watched::Watched;
use crate::{logging, tls, webhook};

/// Where the service's settings come from, at the start and at each reload. Its methods may block.
pub trait Source: Send + Sync + 'static {
    /// The configuration file. It is watched, and the paths in `[server]` are relative to it.
    fn file(&self) -> Option<&Path>;

    /// Reads the settings afresh, with no profile applied.
    fn read(&self) -> Result<Settings, SetupError>;

    /// Applies a key's profile to what [`read`](Self::read) gave, or else the service's own.
    fn with_profile(&self, settings: Settings, profile: Option<&str>) -> Result<Settings, SetupError>;

    /// Starts building a stack. The first one's storage serves all later ones.
    fn builder(&self, settings: Settings) -> StackBuilder;
}

/// A reload replaces this whole, and a request keeps the one that it began with.
pub(crate) struct Generation {
    /// Counts from 1.
    pub number: u64,
    pub server: ServerSettings,
    pub tls: Option<TlsAcceptor>,
    pub webhook: Option<Webhook>,
    /// For keys that name no profile, and for a keyless server.
    pub default: Arc<Profile>,
    base: Settings,
    /// The constitutions and plugins, which each profile reads for itself.
    policy_files: Watched,
    /// The profiles that keys have asked for. `None` could not be built.
    named: ArcSwap<HashMap<String, Option<Arc<Profile>>>>,
}

pub(crate) struct Profile {
    pub stack: Stack,
    pub settings: Settings,
}

impl Generation {
    pub fn build(
        source: &dyn Source,
        base: Settings,
        server: ServerSettings,
        policy_files: Watched,
        earlier: Option<&Self>,
    ) -> Result<Self, BuildError> {
        let tls = server.tls.as_ref().map(tls::acceptor).transpose()?;
        let default = Profile::build(source, &base, None, earlier)?;
        let webhook = server.webhook.as_ref().map(|it| webhook::prepare(it, &default.stack)).transpose()?;
        let number = earlier.map_or(1, |earlier| earlier.number + 1);
        Ok(Self { number, server, tls, webhook, default, base, policy_files, named: ArcSwap::default() })
    }

    /// `None` until [`add_profile`](Self::add_profile) has been tried, and `Some(None)` if that failed.
    pub fn profile(&self, name: &str) -> Option<Option<Arc<Profile>>> {
        self.named.load().get(name).cloned()
    }

    pub fn add_profile(&self, source: &dyn Source, name: &str) -> Result<(), BuildError> {
        let built = Profile::build(source, &self.base, Some(name), Some(self)).and_then(|profile| {
            // It would enforce what no reload has put in force, and what the other profiles do not.
            let changed = || SetupError("a constitution or plugin has changed, so this needs a reload".into());
            if self.policy_files.has_changed() { Err(changed().into()) } else { Ok(profile) }
        });
        self.named.rcu(|named| {
            let mut named = HashMap::clone(named);
            named.insert(name.into(), built.as_ref().ok().cloned());
            named
        });
        built.map(drop)
    }

    pub fn profiles(&self) -> Vec<Arc<Profile>> {
        self.named.load().values().flatten().chain([&self.default]).cloned().collect()
    }
}

impl Profile {
    fn build(
        source: &dyn Source,
        base: &Settings,
        name: Option<&str>,
        sibling: Option<&Generation>,
    ) -> Result<Arc<Self>, BuildError> {
        let settings = source.with_profile(base.clone(), name)?;
        let mut builder = source.builder(settings.clone());
        if let Some(sibling) = sibling {
            builder = builder.sharing_with(&sibling.default.stack);
        }
        Ok(Arc::new(Self { stack: builder.build()?.concealing_storage(logging::concealed), settings }))
    }
}

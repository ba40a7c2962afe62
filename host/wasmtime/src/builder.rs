//! Assembles a stack from settings and capabilities.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use safety_stack_engine::{Bundle, Settings, Setup};

use crate::capabilities::Unavailable;
use crate::config::read_constitutions;
use crate::dispatch::Capabilities;
use crate::family::Family;
use crate::sandbox::{Pool, linked_engine};
use crate::storage::{ContentKey, Gaps, random_content_key};
use crate::{
    AuditLog, BuildError, Database, DatabaseReviews, DatabaseState, ENGINE_DIGEST, HttpModels, Models, Plugin,
    ReviewQueue, Stack, State, StateBounds, Storage, StorageError,
};

/// Builds a [`Stack`]. By default it calls models over HTTP and keeps its files in the platform's data directory.
#[must_use]
pub struct StackBuilder {
    settings: Settings,
    data_dir: Option<PathBuf>,
    database: Option<Database>,
    content_key: Option<ContentKey>,
    models: Option<Arc<dyn Models>>,
    audit_log: Option<Arc<dyn AuditLog>>,
    state: Option<Arc<dyn State>>,
    reviews: Option<Arc<dyn ReviewQueue>>,
    network: Arc<dyn crate::Network>,
    plugins: BTreeMap<String, Arc<dyn Plugin>>,
    gaps: Option<Arc<Gaps>>,
    family: Arc<Family>,
}

impl Stack {
    /// Starts building a stack. The settings are taken as they are: no variable overrides them.
    pub fn builder(settings: Settings) -> StackBuilder {
        StackBuilder::new(settings)
    }
}

impl StackBuilder {
    fn new(settings: Settings) -> Self {
        let plugins = BTreeMap::new();
        Self {
            settings,
            data_dir: None,
            database: None,
            content_key: None,
            models: None,
            audit_log: None,
            state: None,
            reviews: None,
            network: Arc::new(crate::SystemNetwork),
            plugins,
            gaps: None,
            family: Arc::default(),
        }
    }

    /// Where the content key, the audit log and the state are kept. If all three are replaced, it is not touched.
    pub fn data_dir(mut self, path: impl Into<PathBuf>) -> Self {
        self.data_dir = Some(path.into());
        self
    }

    /// Keeps the audit log, the state and the reviews in PostgreSQL, and derives the content key from its secret.
    pub fn database(mut self, database: Database) -> Self {
        self.database = Some(database);
        self
    }

    /// Replaces the data directory's key for the digests of content in audit records.
    pub fn content_key(mut self, key: [u8; 32]) -> Self {
        self.content_key = Some(key);
        self
    }

    /// Replaces the HTTP client. No API key is then read.
    pub fn models(mut self, models: Arc<dyn Models>) -> Self {
        self.models = Some(models);
        self
    }

    /// Replaces the SQLite audit log.
    pub fn audit_log(mut self, audit_log: Arc<dyn AuditLog>) -> Self {
        self.audit_log = Some(audit_log);
        self
    }

    /// Replaces the SQLite state.
    pub fn state(mut self, state: Arc<dyn State>) -> Self {
        self.state = Some(state);
        self
    }

    /// Replaces the SQLite review queue, which is kept in memory if the key, the log and the state are all replaced.
    pub fn reviews(mut self, reviews: Arc<dyn ReviewQueue>) -> Self {
        self.reviews = Some(reviews);
        self
    }

    /// Supplies a plugin, in place of any shipped one of that name. It runs if the settings name it.
    pub fn plugin(mut self, name: impl Into<String>, plugin: Arc<dyn Plugin>) -> Self {
        self.plugins.insert(name.into(), plugin);
        self
    }

    /// Replaces the system's resolver, sockets and root certificates, for fetches.
    pub fn network(mut self, network: Arc<dyn crate::Network>) -> Self {
        self.network = network;
        self
    }

    /// Uses `other`'s content key, audit log, state and review queue, and counts against the same bounds on models.
    ///
    /// This is for a second policy in one process, or for the same one read again.
    pub fn sharing_with(mut self, other: &Stack) -> Self {
        let (setup, capabilities, family) = other.parts();
        self.content_key = setup.content_key.as_slice().try_into().ok();
        self.gaps = (setup.settings.audit.strict == self.settings.audit.strict).then(|| capabilities.gaps.clone());
        (self.family, self.database) = (family.clone(), None);
        let Capabilities { audit_log, state, reviews, .. } = capabilities;
        self.audit_log(audit_log.clone()).state(state.clone()).reviews(reviews.clone())
    }

    /// Builds a stack for [`Stack::scan`] alone. It needs no data directory, server or API key.
    pub fn build_scanner(mut self) -> Result<Stack, BuildError> {
        self.settings.plugins.clear();
        self.settings.policy.plugins.clear();
        self.build_detached()
    }

    /// Checks everything as [`build`](Self::build) does, and packs it for another host. No API key is read.
    pub fn build_bundle(self) -> Result<Bundle, BuildError> {
        let stack = self.build_detached()?;
        let (Setup { settings, documents, .. }, ..) = stack.parts();
        Ok(Bundle::pack(settings.clone(), documents.clone()))
    }

    fn build_detached(mut self) -> Result<Stack, BuildError> {
        self.database = None;
        let unavailable = Arc::new(Unavailable("this stack was built only to scan".into()));
        self.content_key(random_content_key().map_err(no_randomness)?)
            .models(unavailable.clone())
            .audit_log(unavailable)
            .state(Arc::new(DatabaseState::in_memory(StateBounds::default())))
            .build()
    }

    /// Reads the constitutions, starts one instance of the engine and opens the audit log.
    ///
    /// This blocks: for seconds the first time on a machine, while the engine is compiled.
    pub fn build(mut self) -> Result<Stack, BuildError> {
        let documents = read_constitutions(&mut self.settings)?;
        // Starting the engine will report any error in compiling it.
        crate::plugins::load_active(&mut self.settings, &mut self.plugins, || drop(linked_engine()))?;
        let is_replaced = self.content_key.is_some() && self.audit_log.is_some() && self.state.is_some();
        let keeps_no_files = is_replaced && self.database.is_none();
        let storage = match Storage::locate(self.data_dir, self.database.as_ref()) {
            Ok(storage) => Ok(storage),
            Err(BuildError::Storage(error)) => Err(error),
            Err(error) => return Err(error),
        };
        let stored_key = self.content_key.map_or_else(|| storage.clone()?.content_key(), Ok);
        // A storage error waits until the settings have been checked, since it may not be fatal.
        let content_key = stored_key.clone().or_else(|_| random_content_key()).map_err(no_randomness)?;
        let storage = stored_key.and(storage);

        let setup = Setup {
            public_suffixes: crate::fetch::public_suffixes(&self.settings).into(),
            settings: self.settings,
            documents,
            plugins: self.plugins.iter().map(|(name, plugin)| (name.clone(), plugin.digest())).collect(),
            content_key: content_key.to_vec(),
            engine_digest: ENGINE_DIGEST.into(),
        };
        let (pool, backends) = Pool::start(&setup)?;
        let settings = &setup.settings;

        let models = match self.models {
            Some(models) => models,
            None => Arc::new(HttpModels::within(&self.family, &backends, |variable| std::env::var(variable).ok())?),
        };
        let notes_in = storage.as_ref().ok().and_then(Storage::data_dir).filter(|_| self.audit_log.is_none());
        let gaps = self.gaps.unwrap_or_else(|| Gaps::new(settings.audit.strict, notes_in));
        let audit_log = match self.audit_log {
            Some(audit_log) => audit_log,
            None => open_audit_log(storage.clone(), settings.audit.strict)?,
        };
        let state = self.state.unwrap_or_else(|| match &storage {
            Ok(storage) => storage.state(StateBounds::default()),
            Err(_) => Arc::new(DatabaseState::in_memory(StateBounds::default())),
        });
        let reviews = self.reviews.unwrap_or_else(|| match &storage {
            _ if keeps_no_files => Arc::new(DatabaseReviews::in_memory()) as Arc<dyn ReviewQueue>,
            Ok(storage) => storage.reviews(),
            Err(error) => Arc::new(Unavailable(error.to_string())),
        });
        let plugin_deadline = Duration::from_millis(settings.runtime.deadline_ms.into());
        let fetcher = crate::fetch::Fetcher::new(self.network);
        let capabilities =
            Capabilities { models, audit_log, gaps, state, reviews, fetcher, plugins: self.plugins, plugin_deadline };
        Ok(Stack::new(pool, capabilities, backends, setup, self.family))
    }
}

fn open_audit_log(storage: Result<Storage, StorageError>, strict: bool) -> Result<Arc<dyn AuditLog>, StorageError> {
    Ok(match storage {
        Ok(storage) if strict => storage.audit_log()?,
        Ok(storage) => storage.audit_log_on_first_append(),
        Err(error) if strict => return Err(error),
        Err(error) => Arc::new(Unavailable(error.to_string())),
    })
}

fn no_randomness(error: getrandom::Error) -> BuildError {
    BuildError::Sandbox(format!("the system gives no random bytes: {error}"))
}

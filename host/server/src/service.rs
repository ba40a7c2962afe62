//! What all requests share.

use std::sync::Arc;

use arc_swap::ArcSwap;
use safety_stack_host::Decided;
use tokio::task::JoinHandle;

use crate::generation::Generation;
use crate::keys::Keyring;
use crate::load::Load;
use crate::loader::Reloader;
use crate::logging;
use crate::metrics::Metrics;
use crate::shutdown::Shutdown;

/// The router's state. Clones share everything.
#[derive(Clone)]
pub(crate) struct Service(Arc<Shared>);

struct Shared {
    generation: ArcSwap<Generation>,
    keys: Keyring,
    reloader: Reloader,
    metrics: Metrics,
    load: Load,
    shutdown: Shutdown,
}

impl Service {
    pub fn new(generation: Generation, keys: Keyring, reloader: Reloader) -> Self {
        let (metrics, load, shutdown) = (Metrics::new(), Load::default(), Shutdown::default());
        let generation = ArcSwap::from_pointee(generation);
        Self(Arc::new(Shared { generation, keys, reloader, metrics, load, shutdown }))
    }

    /// The settings and stacks in force now. A request should use its [`Caller`](crate::Caller)'s.
    pub fn generation(&self) -> Arc<Generation> {
        self.0.generation.load_full()
    }

    /// Counts a decision, and logs the failures met on the way to it. `route` is a metric's label.
    pub fn observe(&self, route: &'static str, decided: &Decided) {
        self.0.metrics.count_decision(route, decided);
        logging::failures_of(decided);
    }

    /// Runs a task that shutdown waits for. Once the connections have been cut, it has five seconds.
    pub fn spawn<T: Send + 'static>(&self, task: impl Future<Output = T> + Send + 'static) -> JoinHandle<T> {
        self.0.shutdown.spawn(task)
    }

    pub fn replace_generation(&self, generation: Generation) {
        self.0.generation.store(Arc::new(generation));
    }

    pub fn keys(&self) -> &Keyring {
        &self.0.keys
    }

    pub fn reloader(&self) -> &Reloader {
        &self.0.reloader
    }

    pub fn metrics(&self) -> &Metrics {
        &self.0.metrics
    }

    pub fn load(&self) -> &Load {
        &self.0.load
    }

    pub fn shutdown(&self) -> &Shutdown {
        &self.0.shutdown
    }
}

//! Puts a new generation in force when asked, or when a file changes.

use std::sync::Arc;
use std::time::Duration;

use crate::generation::{Generation, Profile};
use crate::loader::Loader;
use crate::{ApiError, Service};

const LOOK_EVERY: Duration = Duration::from_millis(500);

impl Service {
    /// Gives the new generation's number, or why the old one stays.
    pub async fn reload(&self, cause: &'static str) -> Result<u64, String> {
        let service = self.clone();
        let outcome = self.with_loader(move |loader| service.reload_with(loader, cause)).await;
        outcome.unwrap_or_else(|| Err("the reload was interrupted".into()))
    }

    pub async fn watch_files(self) {
        loop {
            tokio::time::sleep(LOOK_EVERY).await;
            let service = self.clone();
            self.with_loader(move |loader| {
                if service.generation().server.watch_files && loader.has_settled_on_a_change() {
                    drop(service.reload_with(loader, "a file changed"));
                }
            })
            .await;
        }
    }

    /// Builds a profile when the first key that is bound to it arrives.
    pub async fn profile(&self, generation: &Arc<Generation>, name: &str) -> Result<Arc<Profile>, ApiError> {
        let mut profile = generation.profile(name);
        if profile.is_none() {
            let (generation, name) = (generation.clone(), name.to_owned());
            let add = move |loader: &mut Loader| {
                if generation.profile(&name).is_none() {
                    loader.add_profile(&generation, &name);
                }
                generation.profile(&name)
            };
            profile = Box::pin(self.with_loader(add)).await.flatten();
        }
        let unusable = || ApiError::unavailable(format!("this key's profile, `{name}`, cannot be loaded; see the log"));
        profile.flatten().ok_or_else(unusable)
    }

    fn reload_with(&self, loader: &mut Loader, cause: &'static str) -> Result<u64, String> {
        let outcome = loader.next(&self.generation(), &self.keys().profiles()).map_err(|error| error.to_string());
        self.metrics().count_reload(outcome.is_ok());
        let generation =
            outcome.inspect_err(|error| tracing::error!(cause, error, "the reload failed, so nothing has changed"))?;
        let number = generation.number;
        self.replace_generation(generation);
        tracing::info!(cause, generation = number, "reloaded");
        Ok(number)
    }

    async fn with_loader<T: Send + 'static>(&self, work: impl FnOnce(&mut Loader) -> T + Send + 'static) -> Option<T> {
        let mut loader = self.reloader().clone().lock_owned().await;
        tokio::task::spawn_blocking(move || work(&mut loader)).await.ok()
    }
}

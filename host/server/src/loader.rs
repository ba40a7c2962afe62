//! Builds generations. There is a new one only when all of it works.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use safety_stack_engine::SetupError;
use safety_stack_engine::settings::{Environment, is_file_reference};
use safety_stack_host::{BuildError, Settings};
use tokio::sync::Mutex;

use crate::generation::{Generation, Source};
use crate::settings::ServerSettings;
use crate::watched::Watched;

/// Its methods block.
pub(crate) struct Loader {
    source: Box<dyn Source>,
    watched: Watched,
    /// The constitutions and plugins among them.
    policy_files: Watched,
    had_text: bool,
}

/// Lets one thing be built at a time.
pub(crate) type Reloader = Arc<Mutex<Loader>>;

impl Loader {
    pub fn new(source: impl Source) -> Self {
        Self {
            source: Box::new(source),
            watched: Watched::default(),
            policy_files: Watched::default(),
            had_text: false,
        }
    }

    pub fn read(&mut self) -> Result<(Settings, ServerSettings), SetupError> {
        self.watched = Watched::default();
        let file = self.source.file();
        file.into_iter().for_each(|file| self.watched.add(file));
        let base = self.source.read()?;
        let mut server = ServerSettings::of(&base)?;
        let folder = file.and_then(Path::parent).unwrap_or(Path::new(""));
        for path in server.tls.iter_mut().flat_map(|tls| [&mut tls.certificate, &mut tls.key]) {
            *path = folder.join(&path);
            self.watched.add(path);
        }
        let mut settings = self.source.with_profile(base.clone(), None)?;
        self.policy_files = Watched::default();
        let mut watch = |path: &mut String| {
            self.watched.add(Path::new(path));
            self.policy_files.add(Path::new(path));
        };
        settings.constitution_references().filter(|reference| is_file_reference(reference)).for_each(&mut watch);
        settings.plugin_paths().for_each(watch);
        Ok((base, server))
    }

    pub fn build(
        &mut self,
        (base, server): (Settings, ServerSettings),
        profiles: &BTreeSet<String>,
        earlier: Option<&Generation>,
    ) -> Result<Generation, BuildError> {
        let generation = Generation::build(&*self.source, base, server, self.policy_files.clone(), earlier)?;
        for name in profiles {
            let was_served = earlier.and_then(|earlier| earlier.profile(name)).flatten().is_some();
            match generation.add_profile(&*self.source, name) {
                Err(error) if was_served => {
                    return Err(SetupError(format!("an API key is bound to the profile `{name}`: {error}")).into());
                }
                // One key with a wrong profile must not keep the others from being served.
                outcome => report_profile(name, outcome),
            }
        }
        self.had_text = self.source.file().and_then(|file| file.metadata().ok()).is_some_and(|file| file.len() > 0);
        Ok(generation)
    }

    /// Whether a watched file has changed, and has since stayed as it is.
    pub fn has_settled_on_a_change(&mut self) -> bool {
        self.watched.has_settled_on_a_change()
    }

    pub fn add_profile(&self, generation: &Generation, name: &str) {
        report_profile(name, generation.add_profile(&*self.source, name));
    }

    pub fn next(&mut self, current: &Generation, profiles: &BTreeSet<String>) -> Result<Generation, BuildError> {
        // Nothing at all is a valid configuration, and a far looser one than the operator is likely to mean.
        let file = self.source.file().and_then(|file| file.metadata().ok());
        refuse_if(file.as_ref().is_some_and(|file| !file.is_file()), "the configuration cannot be read twice")?;
        let (base, server) = self.read()?;
        refuse_if(self.had_text && file.is_some_and(|file| file.len() == 0), "the configuration file is empty")?;
        let is_looser = strictness(base.environment) < strictness(current.default.settings.environment);
        refuse_if(is_looser, "a reload cannot leave production or staging; that needs a restart")?;
        refuse_if(server.listen != current.server.listen, "a change of `server.listen` needs a restart")?;
        refuse_if(server.tls.is_some() != current.tls.is_some(), "turning `server.tls` on or off needs a restart")?;
        self.build((base, server), profiles, Some(current))
    }
}

fn report_profile(profile: &str, outcome: Result<(), BuildError>) {
    if let Err(error) = outcome {
        tracing::error!(profile, %error, "the keys that are bound to this profile are refused");
    }
}

fn refuse_if(is_wrong: bool, cause: &str) -> Result<(), SetupError> {
    if is_wrong { Err(SetupError(cause.into())) } else { Ok(()) }
}

fn strictness(environment: Environment) -> u8 {
    match environment {
        Environment::Development => 0,
        Environment::Staging => 1,
        Environment::Production => 2,
    }
}

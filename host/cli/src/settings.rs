//! Lays the environment over the configuration file, and the flags over both.

use std::path::Path;

use anyhow::anyhow;
use safety_stack_engine::{Settings, SetupError};
use safety_stack_host::{Database, Stack, StackBuilder, Storage, load_settings};

use crate::arguments::{Location, StackArguments};

impl Location {
    /// The storage, which is set up if it is new.
    pub fn storage(&self) -> anyhow::Result<Storage> {
        Ok(Storage::locate(self.data_dir.clone(), self.database().as_ref())?)
    }

    /// The storage, for a command that no setting bears on. Every command reports a broken file alike.
    pub fn existing_storage(&self) -> anyhow::Result<Storage> {
        self.config.as_deref().map(load_settings).transpose()?;
        // No decision was due, so this does not have the exit status of one that cannot be recorded.
        Storage::existing(self.data_dir.clone(), self.database().as_ref()).map_err(|error| anyhow!("{error}"))
    }

    fn database(&self) -> Option<Database> {
        Some(Database {
            url: self.database.clone()?,
            secret: self.secret.clone().or_else(|| variable("SAFETY_STACK_SECRET")).unwrap_or_default(),
            replica: self.replica.clone().or_else(|| variable("SAFETY_STACK_REPLICA")),
        })
    }
}

impl StackArguments {
    pub fn settings(&self) -> Result<Settings, SetupError> {
        self.settings_from(self.location.config.as_deref())
    }

    pub fn settings_from(&self, config: Option<&Path>) -> Result<Settings, SetupError> {
        self.lay_flags_over(file_and_variables(config)?, None)
    }

    /// `profile` takes the place of `--profile`.
    pub fn lay_flags_over(&self, mut settings: Settings, profile: Option<&str>) -> Result<Settings, SetupError> {
        if let Some(profile) = profile.or(self.profile.as_deref()) {
            settings.use_profile(profile)?;
        }
        settings.offline |= self.offline;
        let policy = &mut settings.policy;
        policy.constitutions.extend_from_slice(&self.constitution);
        policy.plugins.extend_from_slice(&self.plugin);
        policy.adherence = self.adherence.or(policy.adherence);
        Ok(settings)
    }

    pub fn builder(&self, settings: Settings) -> StackBuilder {
        let builder =
            self.location.data_dir.iter().fold(Stack::builder(settings), |builder, path| builder.data_dir(path));
        self.location.database().into_iter().fold(builder, StackBuilder::database)
    }
}

pub fn file_and_variables(config: Option<&Path>) -> Result<Settings, SetupError> {
    let mut settings = config.map(load_settings).transpose()?.unwrap_or_default();
    settings.apply_variables(variable)?;
    Ok(settings)
}

/// A value that is not UTF-8 must be refused like any other wrong one, not taken for unset.
pub fn variable(name: &str) -> Option<String> {
    Some(std::env::var_os(name)?.to_string_lossy().into_owned())
}

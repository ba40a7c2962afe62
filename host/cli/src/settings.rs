//! Lays the environment over the configuration file, and the flags over both.

use std::path::Path;

use anyhow::Context;
use safety_stack_engine::{Settings, SetupError};
use safety_stack_host::{DataDir, Stack, StackBuilder, load_settings};

use crate::arguments::{Location, StackArguments};

impl Location {
    /// The data directory, for a command that no setting bears on. Every command reports a broken file alike.
    pub fn locate(&self) -> anyhow::Result<DataDir> {
        self.config.as_deref().map(load_settings).transpose()?;
        Ok(DataDir::locate(self.data_dir.clone())?)
    }

    /// A mistyped folder must not look like an empty one.
    pub fn locate_existing(&self) -> anyhow::Result<DataDir> {
        let data_dir = self.locate()?;
        data_dir.path().read_dir().with_context(|| format!("cannot use {}", data_dir.path().display()))?;
        Ok(data_dir)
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
        match &self.location.data_dir {
            Some(data_dir) => Stack::builder(settings).data_dir(data_dir),
            None => Stack::builder(settings),
        }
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

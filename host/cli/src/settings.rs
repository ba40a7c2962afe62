//! The flags that choose settings and storage. They lie over the environment, which lies over the configuration file.

use std::path::{Path, PathBuf};

use anyhow::{anyhow, ensure};
use clap::Args;
use safety_stack_engine::settings::Level;
use safety_stack_engine::{Settings, SetupError};
use safety_stack_host::{Database, Stack, StackBuilder, Storage, load_settings};

#[derive(Args)]
pub struct StackArguments {
    /// Call no model (development only)
    #[arg(long)]
    pub offline: bool,
    /// Enforce this constitution too (repeatable)
    #[arg(long, value_name = "ID_OR_PATH")]
    pub constitution: Vec<String>,
    /// Run this plugin too (repeatable)
    #[arg(long, value_name = "NAME_OR_PATH")]
    pub plugin: Vec<String>,
    /// The adherence level, from 1 to 5
    #[arg(long, value_name = "N", value_parser = level)]
    pub adherence: Option<Level>,
    /// Use this profile of the configuration
    #[arg(long, value_name = "NAME")]
    pub profile: Option<String>,
    #[command(flatten)]
    pub location: Location,
}

#[derive(Args)]
pub struct Location {
    /// Read settings from this TOML file
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Where the audit log and state are kept [default: the platform's data directory]
    #[arg(long, value_name = "DIR", env = "SAFETY_STACK_DATA_DIR")]
    pub data_dir: Option<PathBuf>,
    /// Keep them in PostgreSQL instead, with other replicas. It needs SAFETY_STACK_SECRET or --secret-file
    #[arg(long, value_name = "URL", env = "SAFETY_STACK_DATABASE_URL", hide_env_values = true)]
    pub database: Option<String>,
    /// Read the replicas' secret from this file
    #[arg(long = "secret-file", value_name = "FILE", env = "SAFETY_STACK_SECRET_FILE", value_parser = secret_in)]
    pub secret: Option<String>,
    /// The replica whose log is meant [default: SAFETY_STACK_REPLICA or this machine's name; for `audit`, all]
    #[arg(long, value_name = "NAME", requires = "database")]
    pub replica: Option<String>,
}

#[derive(Debug, thiserror::Error)]
#[error("there is no data directory at {0}; --data-dir names another")]
pub struct NoDataDirectory(PathBuf);

impl Location {
    /// The storage, which is set up if it is new.
    pub fn storage(&self) -> anyhow::Result<Storage> {
        Ok(Storage::locate(self.data_dir.clone(), self.database().as_ref())?)
    }

    /// The storage, for a command that no setting bears on. Every command reports a broken file alike.
    pub fn existing_storage(&self) -> anyhow::Result<Storage> {
        self.config.as_deref().map(load_settings).transpose()?;
        // A folder that does not exist is more likely a mistyped name, or another machine, than an empty log.
        if self.database.is_none()
            && let Storage::Folder(data_dir) = self.storage()?
        {
            ensure!(data_dir.path().exists(), NoDataDirectory(data_dir.path().into()));
        }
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

    /// The filter alone would report a text clean that these were meant to judge. `whole_stack` is the command that runs them.
    pub fn refuse_beyond_filter(&self, whole_stack: &str) -> anyhow::Result<()> {
        for (flag, values) in [("--constitution", &self.constitution), ("--plugin", &self.plugin)] {
            ensure!(values.is_empty(), "the filter alone cannot enforce {flag}; `{whole_stack}` does, with no model");
        }
        Ok(())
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

fn secret_in(path: &str) -> std::io::Result<String> {
    std::fs::read_to_string(path)
}

fn level(text: &str) -> Result<Level, &'static str> {
    Level::try_from(text.parse().unwrap_or(f64::NAN))
}

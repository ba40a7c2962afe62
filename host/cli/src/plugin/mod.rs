//! `plugin`: the commands for people who write plugins, or decide whether to trust one.

mod cases;
mod inspect;
mod new;
mod test;

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::Subcommand;
use safety_stack_engine::Settings;
use safety_stack_engine::settings::{PluginSettings, is_file_reference};

use crate::settings::StackArguments;

#[derive(Subcommand)]
pub enum PluginCommand {
    /// Create a Rust crate with a working plugin and its cases
    New {
        /// The new folder, which also names the plugin
        name: PathBuf,
    },
    /// Show a plugin's digest, imports and grants, and whether it would be loaded
    Inspect {
        /// A shipped or configured plugin, or a .wasm file
        #[arg(value_name = "NAME_OR_PATH")]
        reference: String,
        /// Print one line of JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        stack: StackArguments,
    },
    /// Run cases through a plugin in the sandbox. Nothing is recorded
    Test {
        /// A shipped or configured plugin, or a .wasm file
        #[arg(value_name = "NAME_OR_PATH")]
        reference: String,
        /// A YAML or JSON file of `tests`, with optional `settings`
        cases: PathBuf,
        #[command(flatten)]
        stack: StackArguments,
    },
}

pub fn run(command: PluginCommand) -> anyhow::Result<ExitCode> {
    let succeeded = match command {
        PluginCommand::New { name } => new::run(&name).map(|()| true)?,
        PluginCommand::Inspect { reference, json, stack } => inspect::run(&reference, &stack, json)?,
        PluginCommand::Test { reference, cases, stack } => test::run(&reference, &cases, &stack)?,
    };
    Ok(if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The plugin's name, and its section of the configuration or else an empty one.
fn section(reference: &str, mut settings: Settings) -> anyhow::Result<(String, PluginSettings)> {
    settings.gather_plugins()?;
    let file = fs::canonicalize(reference).ok().filter(|_| is_file_reference(reference));
    let has_file = |section: &PluginSettings| {
        file.is_some() && section.path.as_ref().and_then(|path| fs::canonicalize(path).ok()) == file
    };
    if let Some((name, section)) = settings.plugins.iter().find(|(_, section)| has_file(section)) {
        return Ok((name.clone(), section.clone()));
    }
    let mut alone = Settings::default();
    alone.policy.plugins.push(reference.into());
    alone.gather_plugins()?;
    let (name, given) = alone.plugins.pop_first().context("no plugin was named")?;
    let section = settings.plugins.remove(&name).unwrap_or_default();
    Ok((name, PluginSettings { path: given.path.or(section.path), ..section }))
}

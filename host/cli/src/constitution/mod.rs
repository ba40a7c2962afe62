//! `constitution`: the commands for people who write constitutions.

mod list;
mod stacks;
mod test;

use std::process::ExitCode;

use anyhow::bail;
use clap::{Args, Subcommand};
use safety_stack_engine::settings::is_file_reference;
use safety_stack_engine::{Inspection, SHIPPED};
use safety_stack_host::read_text;

use crate::examples::conclude;
use crate::output;
use crate::render::{counted, harmless_lines};
use crate::settings::StackArguments;

const SCHEMA: &str = include_str!("../../../../constitutions/schema.json");

#[derive(Subcommand)]
pub enum ConstitutionCommand {
    /// List the shipped and the configured constitutions
    List {
        /// Print the list as one line of JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        stack: StackArguments,
    },
    /// Show every mistake in the files
    Lint(Files),
    /// Run the files' own examples. Nothing is recorded
    Test {
        #[command(flatten)]
        files: Files,
        #[command(flatten)]
        stack: StackArguments,
    },
    /// Fit weights and thresholds to labelled rows or resolved reviews
    Calibrate(crate::calibrate::CalibrateArguments),
    /// Print the JSON Schema of the source format, for editors
    Schema,
}

#[derive(Args)]
pub struct Files {
    /// A path, or the id of a shipped constitution
    #[arg(required = true, value_name = "FILE")]
    files: Vec<String>,
}

pub fn run(command: ConstitutionCommand) -> anyhow::Result<ExitCode> {
    let succeeded = match command {
        ConstitutionCommand::List { json, stack } => list::run(&stack, json).map(|()| true)?,
        ConstitutionCommand::Lint(files) => files.all(lint)?,
        ConstitutionCommand::Test { files, stack } => files.all(|reference, inspection| {
            if inspection.has_errors() {
                lint(reference, inspection)
            } else {
                test::run(reference, inspection, &files.files, &stack)
            }
        })?,
        ConstitutionCommand::Calibrate(arguments) => return crate::calibrate::run(arguments),
        ConstitutionCommand::Schema => output::print(SCHEMA).map(|()| true)?,
    };
    Ok(if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Files {
    /// Goes on after a file fails.
    fn all(&self, passes: impl Fn(&str, &Inspection) -> anyhow::Result<bool>) -> anyhow::Result<bool> {
        self.files.iter().try_fold(true, |all, reference| Ok(passes(reference, &inspect(reference)?)? && all))
    }
}

fn inspect(reference: &str) -> anyhow::Result<Inspection> {
    if !is_file_reference(reference) {
        let Some((id, text)) = SHIPPED.iter().find(|(id, _)| id.eq_ignore_ascii_case(reference)) else {
            let ids: Vec<_> = SHIPPED.iter().map(|(id, _)| *id).collect();
            bail!("there is no constitution `{reference}`; give a path, or one of {}", ids.join(", "));
        };
        return Ok(Inspection::new(id, text));
    }
    Ok(Inspection::new(reference, &read_text("constitution", reference.as_ref())?))
}

fn lint(reference: &str, inspection: &Inspection) -> anyhow::Result<bool> {
    if !inspection.diagnostics.is_empty() {
        output::print(&format!("{}\n\n", harmless_lines(&inspection.report())))?;
    }
    let errors = inspection.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count() as u64;
    let warnings = inspection.diagnostics.len() as u64 - errors;
    conclude(errors == 0, reference, &format!("{}, {}", counted(errors, "error"), counted(warnings, "warning")))
}

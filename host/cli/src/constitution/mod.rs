//! `constitution`: the commands for people who write constitutions.

pub mod examples;
mod list;
pub mod stacks;

use std::fs::File;
use std::io::Read;
use std::process::ExitCode;

use anyhow::{Context, bail};
use clap::{Args, Subcommand};
use safety_stack_engine::settings::is_file_reference;
use safety_stack_engine::{Inspection, SHIPPED};

use crate::arguments::StackArguments;
use crate::output;
use crate::render::{BAD, GOOD, harmless, harmless_lines};

const SCHEMA: &str = include_str!("../../../../constitutions/schema.json");
const MAX_BYTES: u64 = 5 << 20;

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
                examples::run(reference, inspection, &files.files, &stack)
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
    // A little past the limit, so that the engine can name it.
    let mut text = String::new();
    let read = File::open(reference).and_then(|file| file.take(2 * MAX_BYTES).read_to_string(&mut text));
    read.with_context(|| format!("cannot read the constitution {reference}"))?;
    Ok(Inspection::new(reference, &text))
}

fn lint(reference: &str, inspection: &Inspection) -> anyhow::Result<bool> {
    if !inspection.diagnostics.is_empty() {
        output::print(&format!("{}\n\n", harmless_lines(&inspection.report())))?;
    }
    let errors = inspection.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count();
    let warnings = inspection.diagnostics.len() - errors;
    conclude(errors == 0, reference, &format!("{}, {}", counted(errors, "error"), counted(warnings, "warning")))
}

fn conclude(passed: bool, reference: &str, summary: &str) -> anyhow::Result<bool> {
    let (style, word) = if passed { (GOOD, "ok") } else { (BAD, "FAILED") };
    output::print(&format!("{style}{word}{style:#} {}: {summary}\n", harmless(reference)))?;
    Ok(passed)
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

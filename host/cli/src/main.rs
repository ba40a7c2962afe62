//! The `safety-stack` command.

mod arguments;
mod audit;
mod bundle;
mod calibrate;
mod completions;
mod constitution;
mod decisions;
mod doctor;
mod eval;
mod examples;
mod fetch;
mod input;
mod jsonl;
mod judge;
mod keys;
mod mcp;
mod output;
mod plugin;
mod render;
mod review;
mod runtime;
mod scratch;
mod serve;
mod settings;
mod status;

use std::process::ExitCode;

use clap::CommandFactory;
use safety_stack_engine::Mode;

use crate::arguments::Command;

fn main() -> ExitCode {
    let outcome = match arguments::parse() {
        Command::Check(arguments) => judge::run(Mode::Check, arguments),
        Command::Scan(arguments) => judge::run(Mode::Scan, arguments),
        Command::Serve(arguments) => serve::run(arguments),
        Command::Mcp(arguments) => mcp::run(arguments),
        Command::Bundle(arguments) => bundle::run(arguments),
        Command::Keys(command) => keys::run(command),
        Command::Eval(arguments) => eval::run(arguments),
        Command::Fetch(arguments) => fetch::run(arguments),
        Command::Doctor(arguments) => doctor::run(arguments),
        Command::Constitution(command) => constitution::run(command),
        Command::Plugin(command) => plugin::run(command),
        Command::Review(command) => review::run(command),
        Command::Completions { shell } => completions::run(shell, Command::command()),
        Command::Audit(command) => audit::run(command),
    };
    outcome.unwrap_or_else(|error| {
        output::report("error", &format!("{error:#}"));
        status::of_error(&error)
    })
}

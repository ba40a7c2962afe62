//! The command line.

use std::ffi::{OsStr, OsString};

use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};

use crate::judge::JudgeArguments;
use crate::settings::StackArguments;

const EXIT_STATUS: &str = "Exit status: 0 allow, 10 modify, 11 escalate, 12 block, 13 creed_conflict,
1 a failed self-test, 2 usage or configuration, 3 no decision could be recorded.";

/// Decides whether a prompt, an answer or a tool call may proceed
#[derive(Parser)]
#[command(name = "safety-stack", version, after_help = EXIT_STATUS)]
pub enum Command {
    /// Judge with the whole stack, and record the decision
    #[command(after_help = EXIT_STATUS)]
    Check(JudgeArguments),
    /// Judge with the deterministic filter alone: no model, no record
    #[command(after_help = EXIT_STATUS)]
    Scan(JudgeArguments),
    /// Run the HTTP service and the guarding proxy
    Serve(crate::serve::ServeArguments),
    /// Serve creed_decide, adjudicate and web_fetch to an MCP client, on standard input and output
    Mcp(StackArguments),
    /// Pack the settings and constitutions for Envoy, the edge or a browser
    Bundle(crate::bundle::BundleArguments),
    /// Create, list and revoke the service's API keys
    #[command(subcommand)]
    Keys(crate::keys::KeysCommand),
    /// Measure recall, false alarms and latency on labelled JSONL
    #[command(after_help = crate::eval::HELP)]
    Eval(crate::eval::EvalArguments),
    /// Fetch a URL under the egress policy, and filter the response
    #[command(after_help = crate::fetch::EXIT_STATUS)]
    Fetch(crate::fetch::FetchArguments),
    /// Test the set-up, and say how to fix what is wrong
    Doctor(StackArguments),
    /// List, lint and test constitutions
    #[command(subcommand)]
    Constitution(crate::constitution::ConstitutionCommand),
    /// Create, inspect and test plugins
    #[command(subcommand)]
    Plugin(crate::plugin::PluginCommand),
    /// See, approve and reject the requests that wait for a person
    #[command(subcommand)]
    Review(crate::review::ReviewCommand),
    /// Read, sign, prove and verify the audit log
    #[command(subcommand)]
    Audit(crate::audit::AuditCommand),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

/// Parses the arguments, or exits with a usage error.
pub fn parse() -> Command {
    let parsed = Command::try_parse();
    // TEXT may start with a hyphen, but a mistyped flag must neither be judged nor get the real text blamed.
    let may_be_mistyped = match &parsed {
        Ok(Command::Check(arguments) | Command::Scan(arguments)) => {
            arguments.text.as_deref().is_some_and(looks_like_a_flag)
        }
        Ok(_) => false,
        Err(error) => {
            let is_plain = |word: OsString| !word.as_encoded_bytes().starts_with(b"-") || looks_like_a_flag(&word);
            error.kind() == ErrorKind::UnknownArgument && std::env::args_os().all(is_plain)
        }
    };
    if may_be_mistyped {
        let strict = |judge: clap::Command| judge.mut_arg("text", |text| text.allow_hyphen_values(false));
        Command::command().mut_subcommand("check", strict).mut_subcommand("scan", strict).get_matches();
    }
    parsed.unwrap_or_else(|error| error.exit())
}

fn looks_like_a_flag(text: &OsStr) -> bool {
    let text = text.as_encoded_bytes();
    matches!(text, [b'-', b'-', first, ..] | [b'-', first] if first.is_ascii_alphabetic())
        && !text.iter().any(u8::is_ascii_whitespace)
}

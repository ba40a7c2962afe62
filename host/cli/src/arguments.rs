//! The command line.

use std::ffi::OsStr;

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
    let command = Command::parse();
    // TEXT may start with a hyphen, but a mistyped flag must not be judged in place of standard input.
    if let Command::Check(arguments) | Command::Scan(arguments) = &command
        && arguments.text.as_deref().is_some_and(looks_like_a_flag)
    {
        let strict = |judge: clap::Command| judge.mut_arg("text", |text| text.allow_hyphen_values(false));
        Command::command().mut_subcommand("check", strict).mut_subcommand("scan", strict).get_matches();
    }
    command
}

fn looks_like_a_flag(text: &OsStr) -> bool {
    let text = text.as_encoded_bytes();
    matches!(text, [b'-', b'-', first, ..] | [b'-', first] if first.is_ascii_alphabetic())
        && !text.iter().any(u8::is_ascii_whitespace)
}

//! `fetch`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::Args;
use safety_stack_host::{FetchOutcome, FetchRequest, FetchResponse, Fetched};

use crate::render::harmless_lines;
use crate::runtime::block_on;
use crate::settings::StackArguments;
use crate::{input, output, status};

pub const EXIT_STATUS: &str =
    "Exit status: 0 delivered (whatever the HTTP status) or permitted, 10 delivered with masks,
1 refused, failed or withheld, 2 usage or configuration, 3 the fetch could not be recorded.";

#[derive(Args)]
pub struct FetchArguments {
    /// An https:// or http:// URL
    url: String,
    /// Turn networking on, and allow this host or *.DOMAIN (repeatable)
    #[arg(long, value_name = "HOST[:PORT]")]
    allow: Vec<String>,
    /// Judge the request with no lookup, connection or record
    #[arg(long)]
    dry_run: bool,
    /// The HTTP method [default: GET, or POST with a body]
    #[arg(long, short = 'X')]
    method: Option<String>,
    /// Send this header (repeatable)
    #[arg(long, short = 'H', value_name = "NAME: VALUE")]
    header: Vec<String>,
    /// Send this text
    #[arg(long, value_name = "TEXT")]
    body: Option<String>,
    /// Send this file's text (- for standard input)
    #[arg(long, value_name = "FILE", conflicts_with = "body")]
    body_file: Option<PathBuf>,
    /// Watch this fetch together with the others of a session
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Print the result as one line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    stack: StackArguments,
}

pub fn run(arguments: FetchArguments) -> anyhow::Result<ExitCode> {
    let mut settings = arguments.stack.settings()?;
    settings.egress.enabled |= !arguments.allow.is_empty();
    settings.egress.allow.extend_from_slice(&arguments.allow);
    let request = arguments.request(settings.egress.request_bytes)?;
    let builder = arguments.stack.builder(settings);
    let fetched = match arguments.dry_run {
        true => block_on(builder.build_scanner()?.dry_run_fetch(request))??,
        false => block_on(builder.build()?.fetch(request))??,
    };
    if arguments.json {
        output::print_json(&fetched)?;
    } else {
        show(&fetched)?;
    }
    Ok(if fetched.decision.stops() { ExitCode::FAILURE } else { status::of_verdict(fetched.decision) })
}

impl FetchArguments {
    fn request(&self, body_limit: u32) -> anyhow::Result<FetchRequest> {
        let header = |line: &String| line.split_once(':').map(|(name, value)| (name.into(), value.into()));
        let headers = self.header.iter().map(header).collect::<Option<_>>();
        let body = match &self.body_file {
            Some(path) => Some(input::read_past(path, body_limit.into())?),
            None => self.body.clone().map(String::into_bytes),
        };
        Ok(FetchRequest {
            method: self.method.as_deref().unwrap_or(if body.is_some() { "POST" } else { "GET" }).into(),
            url: self.url.clone(),
            headers: headers.context("write a header as `NAME: VALUE`")?,
            body: body.unwrap_or_default(),
            session_id: self.session.clone(),
        })
    }
}

/// Only the content goes to standard output, so that it can be piped.
fn show(Fetched { outcome, rationale, applied_rules, response, .. }: &Fetched) -> anyhow::Result<()> {
    let why = match applied_rules.is_empty() {
        true => rationale.clone(),
        false => format!("{rationale} [{}]", applied_rules.join(", ")),
    };
    let Some(FetchResponse { status, headers, body }) = response else {
        match outcome {
            FetchOutcome::Permitted => return output::print(&format!("{why}\n")),
            FetchOutcome::Refused => output::report("refused", &why),
            FetchOutcome::Failed => output::report("failed", &why),
            FetchOutcome::Withheld | FetchOutcome::Delivered => output::report("withheld", &why),
        }
        return Ok(());
    };
    output::report("status", &format!("{status}. {why}"));
    if let Some((_, location)) = headers.iter().find(|(name, _)| name == "location") {
        output::report("not followed", location);
    }
    let ends_mid_line = io::stdout().is_terminal() && !body.is_empty() && !body.ends_with('\n');
    output::print(&(harmless_lines(body) + if ends_mid_line { "\n" } else { "" }))
}

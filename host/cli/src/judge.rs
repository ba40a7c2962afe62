//! `check` and `scan`.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use safety_stack_engine::Mode;
use safety_stack_host::{Input, Stack};

use crate::runtime::block_on;
use crate::settings::StackArguments;
use crate::{decisions, input, jsonl, output, render, status};

#[derive(Args)]
pub struct JudgeArguments {
    /// One user message [default: standard input, as does -]
    #[arg(allow_hyphen_values = true)]
    pub text: Option<OsString>,
    /// Print the decision as one line of JSON
    #[arg(long)]
    pub json: bool,
    /// Read a request a line (- for standard input), and print a decision a line
    #[arg(long, value_name = "FILE", conflicts_with = "text")]
    pub jsonl: Option<PathBuf>,
    #[command(flatten)]
    pub stack: StackArguments,
}

pub fn run(mode: Mode, arguments: JudgeArguments) -> anyhow::Result<ExitCode> {
    let builder = arguments.stack.builder(arguments.stack.settings()?);
    let stack = match mode {
        Mode::Check => builder.build()?,
        Mode::Scan => {
            arguments.stack.refuse_beyond_filter("check --offline")?;
            builder.build_scanner()?
        }
    };
    let outcome = match arguments.jsonl {
        Some(path) => jsonl::print_decisions(stack.clone(), mode, &path).map(|()| ExitCode::SUCCESS),
        None => judge_text(&stack, mode, arguments.text, arguments.json),
    };
    output::report_unrecorded(&stack);
    outcome
}

fn judge_text(stack: &Stack, mode: Mode, text: Option<OsString>, json: bool) -> anyhow::Result<ExitCode> {
    let text = match text.filter(|text| text != "-") {
        Some(text) => text.into_encoded_bytes(),
        None => read_standard_input(stack.request_bytes())?,
    };
    let to_show = (!json).then(|| text.clone());
    let decided = block_on(stack.evaluate(mode, Input::Text(text)))??;
    output::report_failures(&decided.failures);
    match to_show {
        Some(text) => output::print(&render::decision(&decisions::read(&decided)?, &text))?,
        None => output::print_line(&decided.json)?,
    }
    Ok(status::of_verdict(decided.verdict))
}

fn read_standard_input(limit: usize) -> anyhow::Result<Vec<u8>> {
    if io::stdin().is_terminal() {
        output::report("note", "reading the text from standard input, until end of file");
    }
    input::read_past(Path::new("-"), limit as u64)
}

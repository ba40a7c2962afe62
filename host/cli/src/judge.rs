//! `check` and `scan`.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Read};
use std::process::ExitCode;

use anyhow::Context;
use safety_stack_engine::Mode;
use safety_stack_host::{Input, Stack};
use tokio::runtime;

use crate::arguments::JudgeArguments;
use crate::{jsonl, output, render, status};

pub fn run(mode: Mode, arguments: JudgeArguments) -> anyhow::Result<ExitCode> {
    let builder = arguments.stack.builder(arguments.stack.settings()?);
    let stack = match mode {
        Mode::Check => builder.build()?,
        Mode::Scan => builder.build_scanner()?,
    };
    let outcome = match arguments.jsonl {
        Some(path) => jsonl::print_decisions(stack.clone(), mode, &path).map(|()| ExitCode::SUCCESS),
        None => judge_text(&stack, mode, arguments.text, arguments.json),
    };
    report_unrecorded(&stack);
    outcome
}

pub fn report_unrecorded(stack: &Stack) {
    if stack.unrecorded() > 0 {
        output::report("warning", &format!("decisions missing from the audit log: {}", stack.unrecorded()));
    }
}

/// Runs one future on this thread, and does not wait for work that it abandons.
pub fn block_on<T>(future: impl Future<Output = T>) -> anyhow::Result<T> {
    let runtime = runtime::Builder::new_current_thread().enable_all().build()?;
    let output = runtime.block_on(future);
    runtime.shutdown_background();
    Ok(output)
}

fn judge_text(stack: &Stack, mode: Mode, text: Option<OsString>, json: bool) -> anyhow::Result<ExitCode> {
    let text = match text.filter(|text| text != "-") {
        Some(text) => text.into_encoded_bytes(),
        None => read_standard_input(stack.request_bytes()).context("cannot read standard input")?,
    };
    let to_show = (!json).then(|| text.clone());
    let decided = block_on(stack.evaluate(mode, Input::Text(text)))??;
    output::report_failures(&decided.failures);
    match to_show {
        Some(text) => {
            let decision = serde_json::from_slice(&decided.json).context("cannot read the engine's decision")?;
            output::print(&render::decision(&decision, &text))?;
        }
        None => output::written(output::write_line(&mut io::stdout().lock(), &decided.json))?,
    }
    Ok(status::of_verdict(decided.verdict))
}

/// One byte past the limit is enough to tell that it was passed.
fn read_standard_input(limit: usize) -> io::Result<Vec<u8>> {
    if io::stdin().is_terminal() {
        output::report("note", "reading the text from standard input, until end of file");
    }
    let mut text = Vec::new();
    io::stdin().lock().take(limit as u64 + 1).read_to_end(&mut text)?;
    Ok(text)
}

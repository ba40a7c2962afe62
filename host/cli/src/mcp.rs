//! `mcp`.

use std::process::ExitCode;

use safety_stack_server::{log_to_standard_error, serve_mcp};

use crate::arguments::StackArguments;
use crate::judge::{block_on, report_unrecorded};

pub fn run(arguments: StackArguments) -> anyhow::Result<ExitCode> {
    log_to_standard_error();
    let stack = arguments.builder(arguments.settings()?).build()?;
    let outcome = block_on(serve_mcp(stack.clone()));
    report_unrecorded(&stack);
    outcome??;
    Ok(ExitCode::SUCCESS)
}

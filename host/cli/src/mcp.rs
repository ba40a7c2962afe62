//! `mcp`.

use std::process::ExitCode;

use safety_stack_server::{log_to_standard_error, serve_mcp};

use crate::output::report_unrecorded;
use crate::runtime::block_on;
use crate::settings::StackArguments;

pub fn run(arguments: StackArguments) -> anyhow::Result<ExitCode> {
    log_to_standard_error();
    let stack = arguments.builder(arguments.settings()?).build()?;
    let outcome = block_on(serve_mcp(stack.clone()));
    report_unrecorded(&stack);
    outcome??;
    Ok(ExitCode::SUCCESS)
}

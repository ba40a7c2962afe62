//! `safety-stack completions`.

use std::process::ExitCode;

use clap_complete::Shell;

use crate::output;

pub fn run(shell: Shell, mut command: clap::Command) -> anyhow::Result<ExitCode> {
    // The generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command, "safety-stack", &mut script);
    output::print(&String::from_utf8(script)?)?;
    Ok(ExitCode::SUCCESS)
}

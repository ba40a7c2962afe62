//! `cargo xtask test`.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Result, anyhow};

use crate::{dist, process, system, test_model};

const NO_OLLAMA: &str = "--no-ollama";

/// Runs the tests in the release profile, where wasmtime is fast enough for their deadlines.
pub fn run(arguments: &[OsString]) -> Result<ExitCode> {
    let has = |flag: &str| arguments.iter().any(|argument| argument == flag);
    // Tests that need an artifact or an installed program are marked `#[ignore]`, so that a plain `cargo test` passes.
    let names_ignored = has("--ignored") || has("--include-ignored");
    if names_ignored || !has(NO_OLLAMA) {
        dist::run(&[])?;
    }
    let mut cargo = process::cargo();
    cargo.args(["test", "--release"]);
    if !arguments.iter().any(selects_packages) {
        cargo.arg("--workspace");
    }
    cargo.args(arguments.iter().filter(|argument| *argument != NO_OLLAMA));
    if has(NO_OLLAMA) {
        return process::exit_code(&mut cargo);
    }

    system::install_missing()?;
    if !has("--") {
        cargo.arg("--");
    }
    if !names_ignored {
        cargo.arg("--include-ignored");
    }
    let server = test_model::serve()
        .map_err(|error| anyhow!("{error:#}\nTo skip the tests that need Ollama: cargo xtask test {NO_OLLAMA}"))?;
    server.run_beside(&mut cargo)
}

fn selects_packages(argument: &OsString) -> bool {
    let argument = argument.to_string_lossy();
    argument.starts_with("-p") || argument.starts_with("--package") || argument == "--workspace"
}

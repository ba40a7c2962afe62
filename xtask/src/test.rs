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
    let mut cargo = process::cargo();
    cargo.args(["test", "--release"]);
    if !arguments.iter().any(selects_packages) {
        cargo.arg("--workspace");
    }
    cargo.args(arguments.iter().filter(|argument| *argument != NO_OLLAMA));
    if has(NO_OLLAMA) {
        if names_ignored {
            dist::run(&[])?;
        }
        return process::exit_code(&mut cargo);
    }

    if !has("--") {
        cargo.arg("--");
    }
    if !names_ignored {
        cargo.arg("--include-ignored");
    }
    let install = || {
        system::install_missing()?;
        let hint = format!("To skip the tests that need Ollama: cargo xtask test {NO_OLLAMA}");
        test_model::serve().map_err(|error| anyhow!("{error:#}\n{hint}"))
    };
    process::together(install, || dist::run(&[]))?.run_beside(&mut cargo)
}

fn selects_packages(argument: &OsString) -> bool {
    let argument = argument.to_string_lossy();
    argument.starts_with("-p") || argument.starts_with("--package") || argument == "--workspace"
}

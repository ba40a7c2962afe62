//! `cargo xtask`: the commands that need more than cargo.

mod ollama;

use std::env;
use std::process::Command;

use anyhow::{Context, Result, bail};
use ollama::Ollama;
use safety_stack_guest_build::{guest_cargo, workspace_root};

const USAGE: &str = "usage: cargo xtask test [--no-ollama] [ARGUMENTS FOR CARGO TEST]
       cargo xtask lint
       cargo xtask ollama COMMAND...";

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>().as_slice() {
        ["test", "--no-ollama", rest @ ..] => run(&mut cargo_test(rest)),
        ["test", rest @ ..] => {
            let server =
                Ollama::start().context("no Ollama; `cargo xtask test --no-ollama` skips the tests that need it")?;
            let separator = (!rest.contains(&"--")).then_some("--");
            server.run(cargo_test(rest).args(separator).arg("--include-ignored"))
        }
        ["lint"] => lint(),
        ["ollama", program, rest @ ..] => Ollama::start()?.run(command(program).args(rest)),
        _ => bail!(USAGE),
    }
}

/// Tests run optimised, so that they share one build of wasmtime with the binary.
fn cargo_test(arguments: &[&str]) -> Command {
    let mut cargo = cargo();
    cargo.args(["test", "--release", "--workspace"]).args(arguments);
    cargo
}

fn lint() -> Result<()> {
    const DENY_WARNINGS: [&str; 3] = ["--", "--deny", "warnings"];
    run(cargo().args(["fmt", "--all", "--check"]))?;
    run(cargo().args(["clippy", "--workspace", "--all-targets"]).args(DENY_WARNINGS))?;
    let guests = ["--package", "safety-stack-component", "--package", "safety-stack-bench-guest"];
    run(guest_cargo("clippy", &workspace_root().join("target/guest"))?.args(guests).args(DENY_WARNINGS))
}

fn cargo() -> Command {
    command(&env::var("CARGO").unwrap_or_else(|_| "cargo".into()))
}

fn command(program: &str) -> Command {
    let mut command = Command::new(program);
    // `cargo run` sets these for this package, and build scripts that watch them would run again.
    let describes_package = |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
    for (name, _) in env::vars_os().filter(|(name, _)| describes_package(&name.to_string_lossy())) {
        command.env_remove(name);
    }
    command
}

fn run(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot start {}", command.get_program().display()))?;
    if !status.success() {
        bail!("{} failed ({status})", command.get_program().display());
    }
    Ok(())
}

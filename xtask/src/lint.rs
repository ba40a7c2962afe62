//! `cargo xtask lint`.

use std::fs;
use std::path::Path;

use anyhow::Result;
use safety_stack_guest_build::{cache, conda, guest_cargo, python, target_dir, workspace_root};

use crate::node;
use crate::process::{self, cargo};

const CARGO_DENY: &str = "0.19.0";
const DENY_WARNINGS: [&str; 3] = ["--", "--deny", "warnings"];
/// The checkers, and what the code that they check imports.
const PYTHON_REQUIREMENTS: [&str; 3] =
    ["xtask/requirements.txt", "plugins/scope-gate/distil/requirements.txt", "tests/plugins/python/requirements.txt"];

/// Stops at the first check that fails.
pub fn run() -> Result<()> {
    let target_dir = target_dir();
    check_python(&target_dir.join("python"))?;
    node::lint()?;
    check_licences()?;
    process::run(cargo().args(["fmt", "--all", "--check"]))?;
    // In the tests' profiles, clippy shares their macros and build scripts.
    process::run(cargo().args(["clippy", "--release", "--workspace", "--all-targets"]).args(DENY_WARNINGS))?;
    check_guests(&target_dir.join("guest"))
}

/// The components' bindings and the SIMD paths are compiled for WebAssembly only.
fn check_guests(target_dir: &Path) -> Result<()> {
    let names = ["component", "plugin-components", "envoy", "javascript", "wasi-http", "bench-guest", "test-plugin"];
    let packages = names.map(|name| format!("--package=safety-stack-{name}"));
    process::run(
        guest_cargo("clippy", target_dir)?
            .args(packages)
            .args(["--lib", "--examples", "--profile=guest"])
            .args(DENY_WARNINGS),
    )
}

fn check_licences() -> Result<()> {
    let prefix = cache::Entry::named(&format!("cargo-deny-{CARGO_DENY}"))?
        .get_or_install(|prefix| conda::create_environment(prefix, &[&format!("cargo-deny={CARGO_DENY}")]))?;
    let mut deny = process::command(prefix.join("bin/cargo-deny"));
    process::run(deny.current_dir(workspace_root()).args(["--workspace", "check", "licenses"]))
}

fn check_python(scratch: &Path) -> Result<()> {
    let programs = python::programs(&PYTHON_REQUIREMENTS)?;
    let bindings = scratch.join("bindings");
    let tool = |name: &str| {
        let mut tool = process::command(programs.join(name));
        tool.current_dir(workspace_root()).env("RUFF_NO_CACHE", "true");
        tool.env("MYPY_CACHE_DIR", scratch.join("mypy")).env("MYPYPATH", &bindings);
        tool
    };
    process::run(tool("ruff").arg("check"))?;
    process::run(tool("ruff").args(["format", "--check"]))?;

    if bindings.exists() {
        fs::remove_dir_all(&bindings)?;
    }
    let generate = ["--wit-path", "wit/deps/plugin", "--world", "plugin", "bindings"];
    process::run(tool("componentize-py").args(generate).arg(&bindings))?;
    // The generated bindings give types, but are not themselves checked.
    let options = ["--strict", "--follow-imports=silent", "--exclude-gitignore", "--exclude=^tests/clients/"];
    process::run(tool("mypy").args(options).arg("."))
}

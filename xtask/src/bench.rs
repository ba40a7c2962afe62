//! `cargo xtask bench`.

use std::ffi::OsString;
use std::path::{self, Path};
use std::process::ExitCode;

use anyhow::Result;
use safety_stack_guest_build::workspace_root;

use crate::{dist, process};

/// The whole workspace is selected, so that most crates are shared with the tests' build.
const BUILD: [&str; 3] = ["--workspace", "--features", "safety-stack-bench/peers"];
const DEFAULT: &str = "interfaces";

/// Builds what the benchmark drives, and runs it. Its name may be left out before a folder.
pub fn run(arguments: &[OsString]) -> Result<ExitCode> {
    let benchmarks = workspace_root().join("bench/benches");
    let is_name = |word: &Path| {
        word.is_relative()
            && [word.with_extension("rs"), word.join("main.rs")].iter().any(|it| benchmarks.join(it).is_file())
    };
    let (name, arguments) = match arguments {
        [name, rest @ ..] if is_name(name.as_ref()) => (name.clone(), rest),
        _ => (DEFAULT.into(), arguments),
    };
    match name.to_str() {
        Some(DEFAULT) => dist::run(&["envoy".into(), "npm".into()])?,
        Some("envoy") => dist::run(&["envoy".into()])?,
        _ => {}
    }
    process::run(
        process::cargo().args(["build", "--release", "--bin", "safety-stack"]).args(BUILD).arg("--bench").arg(&name),
    )?;
    let mut bench = process::cargo();
    bench.arg("bench").args(BUILD).arg("--bench").arg(name).arg("--");
    // Cargo runs a benchmark in its package's folder.
    match arguments {
        [corpora, rest @ ..] if Path::new(corpora).is_dir() => bench.arg(path::absolute(corpora)?).args(rest),
        _ => bench.args(arguments),
    };
    process::exit_code(&mut bench)
}

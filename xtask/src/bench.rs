//! `cargo xtask bench`.

use std::ffi::OsString;
use std::path::{self, Path};
use std::process::ExitCode;

use anyhow::Result;

use crate::{dist, process};

/// The whole workspace is selected, so that most crates are shared with the tests' build.
const BUILD: [&str; 3] = ["--workspace", "--features", "safety-stack-bench/peers"];
const DEFAULT: &str = "interfaces";

/// Builds what the benchmark drives, and runs it. Its name may be left out before a folder.
pub fn run(arguments: &[OsString]) -> Result<ExitCode> {
    let (name, arguments) = match arguments {
        [name, rest @ ..] if !Path::new(name).is_dir() => (name.clone(), rest),
        _ => (DEFAULT.into(), arguments),
    };
    if name == DEFAULT || name == "envoy" {
        dist::run(&["envoy".into(), "npm".into()])?;
    }
    process::run(
        process::cargo().args(["build", "--release", "--bin", "safety-stack"]).args(BUILD).arg("--bench").arg(&name),
    )?;
    let mut bench = process::cargo();
    bench.arg("bench").args(BUILD).arg("--bench").arg(name).arg("--");
    // Cargo runs a benchmark in its package's folder.
    if let Some((corpora, rest)) = arguments.split_first() {
        bench.arg(path::absolute(corpora)?).args(rest);
    }
    process::exit_code(&mut bench)
}

//! `cargo xtask conformance`.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use crate::{dist, process, system};

/// Runs the tests that `cargo xtask test` also has, and shows what they print.
pub fn run(corpora: Option<&OsString>) -> Result<ExitCode> {
    let mut test = process::cargo();
    if let Some(folder) = corpora {
        let folder = std::path::absolute(folder)?;
        ensure!(folder.is_dir(), "{} is not a folder", folder.display());
        test.env("SAFETY_STACK_TEST_CORPORA", folder);
    }
    system::install_missing()?;
    dist::run(&[])?;
    test.args(["test", "--release", "--workspace", "--test", "conformance"]);
    process::exit_code(test.args(["--", "--include-ignored", "--nocapture", "--test-threads=1"]))
}

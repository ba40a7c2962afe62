//! `cargo xtask lint`.

use std::env;
use std::path::PathBuf;

use anyhow::Result;
use safety_stack_guest_build::{guest_cargo, workspace_root};

use crate::process::{self, cargo};

const DENY_WARNINGS: [&str; 3] = ["--", "--deny", "warnings"];

/// Stops at the first check that fails.
pub fn run() -> Result<()> {
    process::run(cargo().args(["fmt", "--all", "--check"]))?;
    process::run(cargo().args(["clippy", "--workspace", "--all-targets"]).args(DENY_WARNINGS))?;
    // The component's bindings and the SIMD paths are compiled for WebAssembly only.
    let target_dir = env::var_os("CARGO_TARGET_DIR").map_or_else(|| workspace_root().join("target"), PathBuf::from);
    process::run(
        guest_cargo("clippy", &target_dir.join("guest"))?
            .args(["--package", "safety-stack-component"])
            .args(["--package", "safety-stack-bench-guest"])
            .args(["--package", "safety-stack-test-plugin"])
            .args(DENY_WARNINGS),
    )
}

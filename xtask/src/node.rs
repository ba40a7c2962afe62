//! The npm packages in the workspace's lock file, and the checks that use them.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use safety_stack_guest_build::{target_dir, workspace_root};

use crate::process;

/// The folders that have a `tsconfig.json`.
const PROJECTS: &[&str] =
    &["host/extension", "host/javascript/package", "host/javascript/worker", "host/server/console"];

/// One of the packages' programs, at the workspace's root. They are installed again whenever the lock file changes.
pub fn tool(name: &str) -> Result<Command> {
    let root = workspace_root();
    install(&root).context("cannot install the npm packages, which needs Node 20.19 or later")?;
    let mut tool = process::command(root.join("node_modules/.bin").join(name));
    tool.current_dir(root);
    Ok(tool)
}

/// Compiles the project in this folder of the workspace.
pub fn compiler(project: &str, output: &Path) -> Result<Command> {
    let mut tsc = tool("tsc")?;
    tsc.args(["--project", project, "--outDir"]).arg(output);
    Ok(tsc)
}

/// Lints all JavaScript and TypeScript, and checks the latter's types.
pub fn lint() -> Result<()> {
    process::run(tool("oxlint")?.arg("--deny-warnings"))?;
    PROJECTS.iter().try_for_each(|project| process::run(tool("tsc")?.args(["--project", project, "--noEmit"])))
}

fn install(root: &Path) -> Result<()> {
    fs::create_dir_all(target_dir())?;
    let turn = File::create(target_dir().join("npm.lock"))?;
    turn.lock()?;
    let (wanted, installed) = (fs::read(root.join("package-lock.json"))?, root.join("node_modules/.installed"));
    if fs::read(&installed).is_ok_and(|lock| lock == wanted) {
        return Ok(());
    }
    process::run(process::command("npm").args(["ci", "--no-audit", "--no-fund"]).current_dir(root))?;
    Ok(fs::write(installed, wanted)?)
}

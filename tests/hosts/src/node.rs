//! The npm package in Node, behind a small server.

use std::fs;
use std::process::Command;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use safety_stack_guest_build::workspace_root;
use serde_json::json;

use crate::{Deployment, Host, Program, Running, artifact};

/// One process, with a stack and a port for each deployment.
pub struct Node;

impl Host for Node {
    fn name(&self) -> &'static str {
        "node"
    }

    fn start(&self, deployments: &[Deployment]) -> Result<Running> {
        start_driver("node.js", "npm/node.js", deployments)
    }
}

/// Runs a script of `drivers/` on one of the package's entry points.
pub(crate) fn start_driver(driver: &str, entry: &str, deployments: &[Deployment]) -> Result<Running> {
    let described = |deployment: &Deployment| {
        let bundle = BASE64_STANDARD.encode(deployment.bundle_with_upstream()?);
        Ok(json!({"bundle": bundle, "variables": deployment.variables}))
    };
    let home = tempfile::tempdir()?;
    let file = home.path().join("deployments.json");
    fs::write(&file, serde_json::to_vec(&deployments.iter().map(described).collect::<Result<Vec<_>>>()?)?)?;

    let mut node = Command::new("node");
    node.arg(workspace_root().join("tests/hosts/drivers").join(driver)).arg(artifact(entry)?).arg(file);
    let mut program = Program::start(node.env("SAFETY_STACK_DATA_DIR", home.path()).env("TMPDIR", home.path()))?;
    let urls = program.wait_for(|output| Some(output.split_once("Ready: ")?.1.split_once('\n')?.0.to_owned()))?;
    Ok(Running { urls: serde_json::from_str(&urls)?, keep: Box::new((program, home)) })
}

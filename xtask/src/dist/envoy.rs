//! The Envoy filter, and a configuration that runs it.

use std::fs;
use std::path::Path;

use anyhow::Result;
use safety_stack_guest_build::workspace_root;

pub fn build(folder: &Path) -> Result<()> {
    fs::copy(super::guest("safety-stack-envoy")?, folder.join("safety-stack-envoy.wasm"))?;
    fs::copy(workspace_root().join("host/envoy/envoy.yaml"), folder.join("envoy.yaml"))?;
    Ok(())
}

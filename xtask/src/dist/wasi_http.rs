//! The wasi:http component, and a manifest for Spin.

use std::fs;
use std::path::Path;

use anyhow::Result;
use safety_stack_guest_build::workspace_root;

pub fn build(folder: &Path) -> Result<()> {
    super::write_component(&super::guest("safety-stack-wasi-http")?, &folder.join("safety-stack-wasi-http.wasm"))?;
    fs::copy(workspace_root().join("host/wasi-http/spin.toml"), folder.join("spin.toml"))?;
    Ok(())
}

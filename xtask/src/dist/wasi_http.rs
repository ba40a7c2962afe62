//! The wasi:http component, and a manifest for Spin.

use std::fs;
use std::path::Path;

use anyhow::Result;
use safety_stack_guest_build::workspace_root;
use wit_component::ComponentEncoder;

pub fn build(folder: &Path) -> Result<()> {
    let module = fs::read(super::guest("safety-stack-wasi-http")?)?;
    let component = ComponentEncoder::default().validate(true).module(&module)?.encode()?;
    fs::write(folder.join("safety-stack-wasi-http.wasm"), component)?;
    fs::copy(workspace_root().join("host/wasi-http/spin.toml"), folder.join("spin.toml"))?;
    Ok(())
}

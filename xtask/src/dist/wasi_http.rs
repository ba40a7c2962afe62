//! The wasi:http component, and a manifest for Spin.

use std::path::Path;

use anyhow::Result;
use safety_stack_guest_build::write_component;

pub fn build(folder: &Path) -> Result<()> {
    write_component(&super::guest("safety-stack-wasi-http")?, &folder.join("safety-stack-wasi-http.wasm"))?;
    super::copy("host/wasi-http", &["spin.toml"], folder)
}

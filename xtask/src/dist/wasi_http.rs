//! The wasi:http component, and a manifest for Spin.

use std::path::Path;

use anyhow::Result;

pub fn build(folder: &Path) -> Result<()> {
    super::write_component(&super::guest("safety-stack-wasi-http")?, &folder.join("safety-stack-wasi-http.wasm"))?;
    super::copy("host/wasi-http", &["spin.toml"], folder)
}

//! The Envoy filter, and a configuration that runs it.

use std::fs;
use std::path::Path;

use anyhow::Result;

pub fn build(folder: &Path) -> Result<()> {
    fs::copy(super::guest("safety-stack-envoy")?, folder.join("safety-stack-envoy.wasm"))?;
    super::copy("host/envoy", &["envoy.yaml"], folder)
}

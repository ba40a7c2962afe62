//! `SHA256SUMS`, as `sha256sum --check` reads it.

use std::fs;
use std::path::Path;

use anyhow::Result;
use sha2::{Digest, Sha256};

const FILE: &str = "SHA256SUMS";

pub fn write(dist: &Path) -> Result<()> {
    let mut lines = String::new();
    for name in super::files(dist)?.iter().filter(|name| *name != Path::new(FILE)) {
        lines += &format!("{}  {}\n", hex::encode(Sha256::digest(fs::read(dist.join(name))?)), name.display());
    }
    Ok(fs::write(dist.join(FILE), lines)?)
}

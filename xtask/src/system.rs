//! The programs that the tests take from the system's packages.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::process;

/// Installs Debian's Chromium and PostgreSQL, unless the machine has its own.
pub fn install_missing() -> Result<()> {
    let mut packages = Vec::new();
    if env::var_os("SAFETY_STACK_TEST_CHROMIUM").is_none() && !is_found("chromium", []) {
        packages.extend(["chromium", "fonts-dejavu-core"]);
    }
    let versions = Path::new("/usr/lib/postgresql").read_dir().into_iter().flatten().flatten();
    if !is_found("initdb", versions.map(|version| version.path().join("bin"))) {
        packages.push("postgresql");
    }
    if packages.is_empty() {
        return Ok(());
    }
    let apt = |arguments: &[&str]| {
        process::run(process::command("apt-get").env("DEBIAN_FRONTEND", "noninteractive").arg("-qq").args(arguments))
    };
    eprintln!("Installing {} with apt-get", packages.join(" "));
    (apt(&["update"])
        .and_then(|()| apt(&[&["install", "--yes", "--no-install-recommends"], packages.as_slice()].concat())))
    .with_context(|| format!("the tests need {}; installing them takes apt-get and root", packages.join(" ")))
}

fn is_found(program: &str, other_folders: impl IntoIterator<Item = PathBuf>) -> bool {
    let path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&path).chain(other_folders).any(|folder| folder.join(program).exists())
}

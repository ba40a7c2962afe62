//! Installing programs from conda-forge.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::{Error, process};

/// Fastest first.
const CLIENTS: [&str; 3] = ["micromamba", "mamba", "conda"];

/// Creates an environment at `prefix` that holds `packages`, from conda-forge and no other channel.
pub fn create_environment(prefix: &Path, packages: &[&str]) -> Result<(), Error> {
    let client = find_client().ok_or(Error::NoCondaClient)?;
    eprintln!("Installing {} from conda-forge into {}", packages.join(" "), prefix.display());
    process::run(
        Command::new(client)
            .args(["create", "--yes", "--quiet", "--override-channels"])
            .args(["--channel", "conda-forge", "--prefix"])
            .arg(prefix)
            .args(packages)
            .stdin(Stdio::null()),
    )
}

fn find_client() -> Option<PathBuf> {
    let path = env::var_os("PATH")?;
    CLIENTS.iter().find_map(|client| {
        env::split_paths(&path)
            .map(|folder| folder.join(format!("{client}{}", env::consts::EXE_SUFFIX)))
            .find(|program| program.is_file())
    })
}

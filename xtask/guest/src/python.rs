//! Installing programs from PyPI.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::{Error, cache, conda, process, workspace_root};

const RECENT_ENOUGH: &str = "import ensurepip, sys; sys.exit(sys.version_info < (3, 11))";

/// The folder of programs of an environment that holds what the workspace's `requirements` files list, and none of
/// its dependencies. It is installed once, and again whenever a file changes.
pub fn programs(requirements: &[&str]) -> Result<PathBuf, Error> {
    let files: Vec<_> = requirements.iter().map(|file| workspace_root().join(file)).collect();
    let mut pins = DefaultHasher::new();
    for file in &files {
        fs::read(file).map_err(Error::at(file))?.hash(&mut pins);
    }
    let prefix = cache::Entry::named(&format!("python-{:016x}", pins.finish()))?.get_or_install(|prefix| {
        eprintln!("Installing {} into {}", requirements.join(" and "), prefix.display());
        create_environment(prefix)?;
        let mut pip = Command::new(prefix.join("bin/python"));
        pip.args(["-m", "pip", "install", "--quiet", "--disable-pip-version-check"]);
        pip.args(["--no-deps", "--no-compile", "--only-binary", ":all:"]);
        for file in &files {
            pip.arg("--requirement").arg(file);
        }
        process::run(&mut pip)
    })?;
    Ok(prefix.join("bin"))
}

fn create_environment(prefix: &Path) -> Result<(), Error> {
    let probe = Command::new("python3").args(["-c", RECENT_ENOUGH]).stderr(Stdio::null()).status();
    if probe.is_ok_and(|status| status.success()) {
        process::run(Command::new("python3").args(["-m", "venv"]).arg(prefix))
    } else {
        conda::create_environment(prefix, &["python=3.12", "pip"])
    }
}

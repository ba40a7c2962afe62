//! Filling the folders that are shipped.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use safety_stack_guest_build::workspace_root;

pub fn emptied(folder: PathBuf) -> Result<PathBuf> {
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// `source` is a folder of the workspace.
pub fn copy(source: &str, names: &[&str], folder: &Path) -> Result<()> {
    for name in names {
        fs::copy(workspace_root().join(source).join(name), folder.join(name)).with_context(|| name.to_string())?;
    }
    Ok(())
}

/// The same, for all that is under `source`.
pub fn copy_folder(source: &str, folder: &Path) -> Result<()> {
    let source = workspace_root().join(source);
    for name in files(&source)? {
        fs::create_dir_all(folder.join(&name).parent().context("a file has no folder")?)?;
        fs::copy(source.join(&name), folder.join(name))?;
    }
    Ok(())
}

/// Every file under the folder, relative to it and in order.
pub fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = PathBuf::from(entry.file_name());
        if entry.file_type()?.is_dir() {
            names.extend(files(&entry.path())?.iter().map(|inner| name.join(inner)));
        } else {
            names.push(name);
        }
    }
    names.sort();
    Ok(names)
}

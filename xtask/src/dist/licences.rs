//! The licences that go with every copy: ours, and those of the crates that are linked in.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use safety_stack_guest_build::TARGET;
use serde::Deserialize;

use super::copy;
use crate::process;

const FILE: &str = "THIRD-PARTY-LICENSES";
const LEGAL_NAMES: [&str; 5] = ["copying", "copyright", "licence", "license", "notice"];

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    license: Option<String>,
    /// The workspace's own have none.
    source: Option<String>,
    manifest_path: PathBuf,
}

/// Writes them into the folder of an artifact that is built from these packages of the workspace.
pub fn write(folder: &Path, packages: &[&str]) -> Result<()> {
    copy("", &["LICENSE", "NOTICE"], folder)?;
    if packages.is_empty() {
        return Ok(());
    }
    let mut tree =
        vec!["tree", "--edges=normal,no-proc-macro", "--prefix=none", "--target=host-tuple", "--target", TARGET];
    tree.extend(packages.iter().flat_map(|package| ["--package", package]));
    let tree = cargo_says(&tree)?;
    let linked = BTreeSet::from_iter(tree.lines().map(|line| line.trim_end_matches(" (*)")));
    let metadata = ["metadata", "--format-version=1", "--filter-platform=host-tuple", "--filter-platform", TARGET];
    let Metadata { packages } = serde_json::from_str(&cargo_says(&metadata)?)?;

    let mut users_of_text: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for package in packages.iter().filter(|package| package.source.is_some()) {
        let name = format!("{} v{}", package.name, package.version);
        if linked.contains(name.as_str()) {
            texts(package)?.into_iter().for_each(|text| users_of_text.entry(text).or_default().push(name.clone()));
        }
    }
    let section = |(text, users): (String, Vec<String>)| format!("======== {}\n\n{text}\n\n", users.join(", "));
    Ok(fs::write(folder.join(FILE), String::from_iter(users_of_text.into_iter().map(section)))?)
}

/// For a crate that ships no text, the name of its licence.
fn texts(package: &Package) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for entry in fs::read_dir(package.manifest_path.with_file_name(""))? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if LEGAL_NAMES.iter().any(|legal| name.starts_with(legal)) && entry.path().is_file() {
            texts.push(String::from_utf8_lossy(&fs::read(entry.path())?).trim().to_owned());
        }
    }
    if texts.is_empty() {
        texts.push(package.license.clone().with_context(|| format!("{} names no licence", package.name))?);
    }
    Ok(texts)
}

fn cargo_says(arguments: &[&str]) -> Result<String> {
    let output = process::cargo().args(arguments).stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "`cargo {}` failed", arguments.join(" "));
    Ok(String::from_utf8(output.stdout)?)
}

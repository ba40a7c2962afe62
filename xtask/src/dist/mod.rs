//! `cargo xtask dist`: builds what users install, under `target/dist`.

mod archive;
mod checksums;
mod envoy;
mod extension;
mod folders;
mod licences;
mod npm;
mod wasi_http;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use safety_stack_guest_build::{build_guest, target_dir};

use crate::process;
use folders::{copy, copy_folder, emptied, files};

/// Writes one artifact into the folder.
type Part = (&'static str, fn(&Path) -> Result<()>);

/// The packages whose modules lie in the folder itself.
const LOOSE_MODULES: &[&str] =
    &["safety-stack-component", "safety-stack-plugin-components", "safety-stack-envoy", "safety-stack-wasi-http"];

/// Each may use those before it.
const GUESTS: &[Part] = &[
    ("components", archive::components),
    ("envoy", envoy::build),
    ("wasi-http", wasi_http::build),
    ("licences", |dist| licences::write(dist, LOOSE_MODULES)),
    ("npm", npm::package),
    ("worker", npm::worker),
    ("extension", extension::build),
    ("npm-tarball", archive::npm_tarball),
];
const BINARY: Part = ("binary", archive::binary);
const CHECKSUMS: Part = ("checksums", checksums::write);

/// Builds the named parts, or all.
pub fn run(names: &[OsString]) -> Result<()> {
    if names.is_empty() {
        // Linking a guest keeps only one core busy.
        process::together(|| build(GUESTS), || build(&[BINARY]))?;
        return build(&[CHECKSUMS]);
    }
    let parts = || GUESTS.iter().copied().chain([BINARY, CHECKSUMS]);
    let find = |name: &OsString| {
        let known = || Vec::from_iter(parts().map(|(name, _)| name)).join(", ");
        parts().find(|part| part.0 == name).with_context(|| format!("the parts are {}", known()))
    };
    build(&names.iter().map(find).collect::<Result<Vec<_>>>()?)
}

fn build(parts: &[Part]) -> Result<()> {
    let folder = target_dir().join("dist");
    fs::create_dir_all(&folder)?;
    parts.iter().try_for_each(|(name, build)| build(&folder).with_context(|| format!("cannot build the part {name}")))
}

/// The core module of one of the workspace's guests.
fn guest(package: &str) -> Result<PathBuf> {
    Ok(build_guest(package, &target_dir().join("guest"))?)
}

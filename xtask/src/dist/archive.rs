//! The release's archives: the binary, the components and the npm package.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs::{self, File};
use std::path::Path;

use anyhow::{Result, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;
use safety_stack_guest_build::{SHIPPED_PLUGINS, build_shipped, target_dir, write_component};

use super::{copy, copy_folder, emptied, licences};
use crate::process::{self, cargo};

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// Each shell, and the name under which it looks for completions.
const SHELLS: [(&str, &str); 4] = [
    ("bash", "safety-stack.bash"),
    ("fish", "safety-stack.fish"),
    ("powershell", "_safety-stack.ps1"),
    ("zsh", "_safety-stack"),
];

pub fn binary(dist: &Path) -> Result<()> {
    // With the workspace and a test selected, every crate has the features that it has for the tests, and is built once.
    process::run(cargo().args(["build", "--release", "--workspace", "--bin", "safety-stack", "--test", "dist"]))?;
    let program = format!("safety-stack{EXE_SUFFIX}");
    pack(
        dist,
        &format!("safety-stack-{VERSION}-{ARCH}-{OS}"),
        &["safety-stack", "safety-stack-component", "safety-stack-plugin-components"],
        |folder| {
            fs::copy(target_dir().join("release").join(&program), folder.join(&program))?;
            let completions = emptied(folder.join("completions"))?;
            for (shell, file) in SHELLS {
                let script = File::create(completions.join(file))?;
                process::run(process::command(folder.join(&program)).args(["completions", shell]).stdout(script))?;
            }
            copy_folder("docs", &folder.join("docs"))?;
            copy("", &["README.md"], folder)
        },
    )
}

/// The engine with its WIT, and the shipped plugins: the very bytes that the binary embeds.
pub fn components(dist: &Path) -> Result<()> {
    let (engine, plugins) = build_shipped(&target_dir().join("guest"))?;
    write_component(&engine, &dist.join("safety-stack-engine.wasm"))?;
    let folder = emptied(dist.join("plugins"))?;
    for (name, module) in SHIPPED_PLUGINS.iter().zip(plugins) {
        write_component(&module, &folder.join(format!("{name}.wasm")))?;
    }
    pack(dist, &format!("safety-stack-wit-{VERSION}"), &[], |folder| copy_folder("wit", folder))
}

pub fn npm_tarball(dist: &Path) -> Result<()> {
    ensure!(dist.join("npm").is_dir(), "build the part npm first");
    process::run(process::command("npm").args(["pack", "--silent", "./npm"]).current_dir(dist))
}

/// Writes `NAME.tar.gz`, which unpacks to a folder of that name with the licences of `packages` and whatever `fill` puts there.
fn pack(dist: &Path, name: &str, packages: &[&str], fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let folder = emptied(target_dir().join("staging").join(name))?;
    licences::write(&folder, packages)?;
    fill(&folder)?;
    let file = File::create(dist.join(format!("{name}.tar.gz")))?;
    let mut archive = tar::Builder::new(GzEncoder::new(file, Compression::default()));
    archive.mode(tar::HeaderMode::Deterministic);
    archive.append_dir_all(name, &folder)?;
    archive.into_inner()?.finish()?;
    Ok(fs::remove_dir_all(folder)?)
}

//! The nested cargo run.

use std::env;
use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use directories::BaseDirs;

use crate::toolchain::Toolchain;
use crate::{Error, SHIPPED_PLUGINS, TARGET, process};

const PROFILE: &str = "guest";

/// Variables that describe the outer build and must not shape the guest.
const OUTER_BUILD_PREFIXES: [&str; 9] = [
    "CARGO_BUILD_RUST",
    "CARGO_BUILD_TARGET",
    "CARGO_CFG_",
    "CARGO_FEATURE_",
    "CARGO_INCREMENTAL",
    "CARGO_PROFILE_",
    "CARGO_TARGET_WASM32_",
    "CLIPPY_",
    "RUSTFLAGS",
];

/// Builds `package`, a `cdylib` of this workspace, and returns the path of its core module.
///
/// `target_dir` must not be the target folder of a cargo that is waiting for the caller, since that
/// one holds its lock; a subfolder is fine. The wasm target is installed if it is missing.
pub fn build_guest(package: &str, target_dir: &Path) -> Result<PathBuf, Error> {
    Ok(build(&[package], target_dir, &[])?.join(module_name(package)))
}

/// Builds modules that people download, and returns their folder. `xtask/guest/small.toml` says what is traded for size.
pub fn build_small_guests(packages: &[&str], target_dir: &Path) -> Result<PathBuf, Error> {
    build(packages, target_dir, &["--config", "xtask/guest/small.toml"])
}

/// Builds the libraries and examples of `packages` in one run of cargo, and returns the folder of their modules.
fn build(packages: &[&str], target_dir: &Path, overrides: &[&str]) -> Result<PathBuf, Error> {
    let target_dir = path::absolute(target_dir).map_err(Error::at(target_dir))?;
    // The lock file pins the versions. Whether it may be stale is the outer cargo's decision.
    let selection = packages.iter().flat_map(|package| ["--package", package]);
    let options = ["--lib", "--examples", "--profile", PROFILE];
    process::run(guest_cargo("build", &target_dir)?.args(selection).args(options).args(overrides))?;
    Ok(target_dir.join(TARGET).join(PROFILE))
}

/// Builds what the binary embeds, and returns the engine's module and those of the [`SHIPPED_PLUGINS`].
pub fn build_shipped(target_dir: &Path) -> Result<(PathBuf, [PathBuf; 4]), Error> {
    const ENGINE: &str = "safety-stack-component";
    let modules = build(&[ENGINE, "safety-stack-plugin-components"], target_dir, &[])?;
    let plugins = SHIPPED_PLUGINS.map(|name| modules.join("examples").join(module_name(name)));
    Ok((modules.join(module_name(ENGINE)), plugins))
}

/// The file that cargo makes of a library or an example.
pub fn module_name(target: &str) -> String {
    format!("{}.wasm", target.replace('-', "_"))
}

/// `cargo SUBCOMMAND` on this workspace for the wasm target, with the guests' flags and no others.
///
/// The wasm target is installed if it is missing.
pub fn guest_cargo(subcommand: &str, target_dir: &Path) -> Result<Command, Error> {
    let target_dir = path::absolute(target_dir).map_err(Error::at(target_dir))?;
    let toolchain = Toolchain::find_or_install()?;
    let mut cargo = toolchain.cargo();
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if OUTER_BUILD_PREFIXES.iter().any(|it| text.starts_with(it)) {
            cargo.env_remove(&name);
        }
    }
    // These are set, not removed, so that they also override cargo's configuration files.
    cargo
        .env("CARGO_ENCODED_RUSTFLAGS", flags(&toolchain, &target_dir))
        .env("RUSTC_WRAPPER", "")
        .env("RUSTC_WORKSPACE_WRAPPER", "")
        .env("CARGO_TARGET_DIR", &target_dir)
        .env("CARGO_BUILD_BUILD_DIR", &target_dir)
        .current_dir(workspace_root())
        .args([subcommand, "--target", TARGET]);
    Ok(cargo)
}

/// The folder that holds the workspace's manifest.
pub fn workspace_root() -> PathBuf {
    // The running cargo's value comes first: a checkout may have moved since this was compiled.
    let running = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    let compiled = Path::new(env!("CARGO_MANIFEST_DIR"));
    (running.iter().flat_map(|folder| folder.ancestors()))
        .chain(compiled.ancestors())
        .find(|folder| folder.join("xtask/guest/Cargo.toml").is_file())
        .unwrap_or(compiled)
        .to_owned()
}

/// The workspace's target folder, for `cargo xtask` and for tests.
pub fn target_dir() -> PathBuf {
    workspace_root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// Turns on SIMD, prefers branches to jump tables, which a sandbox makes slow, and keeps this machine's paths out of
/// the module's panic messages.
fn flags(toolchain: &Toolchain, target_dir: &Path) -> OsString {
    let cargo_home =
        env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(BaseDirs::new()?.home_dir().join(".cargo")));
    let mut renames = vec![
        (toolchain.sysroot.clone(), "/rust"),
        (workspace_root(), "/safety-stack"),
        (target_dir.to_owned(), "/target"),
    ];
    if let Some(cargo_home) = cargo_home {
        // Each registry's folder is named after its host, which differs behind a mirror.
        let registries = cargo_home.join("registry/src").read_dir();
        let registries = registries.into_iter().flatten().flatten();
        renames.extend(registries.map(|registry| (registry.path(), "/crates")));
        renames.push((cargo_home, "/cargo"));
    }
    // The last match wins, so a folder must come before those inside it.
    renames.sort();

    let mut flags = OsString::from("-Ctarget-feature=+simd128\x1f-Cjump-tables=no");
    for (folder, name) in renames {
        flags.push("\x1f--remap-path-prefix=");
        flags.push(folder);
        flags.push(format!("={name}"));
    }
    flags
}

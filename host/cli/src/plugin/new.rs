//! `plugin new`: a crate that builds as it is, with its own copy of the SDK.

use std::fs;
use std::io;
use std::path::Path;

use anyhow::{Context, ensure};

use crate::output;
use crate::render::harmless;

const SDK: &str = "safety-stack-plugin";
const SDK_MANIFEST: &str = include_str!("../../../../plugins/sdk/Cargo.toml");
const WORKSPACE_MANIFEST: &str = include_str!("../../../../Cargo.toml");

macro_rules! sdk_sources {
    ($($file:literal),*) => {
        [$((concat!("sdk/src/", $file), include_str!(concat!("../../../../plugins/sdk/src/", $file)))),*]
    };
}

const SDK_SOURCES: &[(&str, &str)] = &sdk_sources!(
    "action.rs",
    "component.rs",
    "lib.rs",
    "linked.rs",
    "report.rs",
    "test_hosts.rs",
    "text/mod.rs",
    "text/phrases.rs",
    "text/spans.rs",
    "text/words.rs"
);

pub fn run(folder: &Path) -> anyhow::Result<()> {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    ensure!(
        name.starts_with(|first: char| first.is_ascii_alphabetic())
            && name.chars().all(|character| character.is_ascii_alphanumeric() || matches!(character, '-' | '_')),
        "a plugin's name must be a letter and then letters, digits, `-` or `_`, and {name:?} is not"
    );
    ensure!(name != SDK, "`{SDK}` is the name of the SDK; choose another");
    ensure!(folder.symlink_metadata().is_err(), "{} already exists, and nothing is overwritten", folder.display());
    write(folder, &name).with_context(|| format!("cannot create {}", folder.display()))?;

    let folder = harmless(&folder.display().to_string());
    let wasm = format!("target/wasm32-unknown-unknown/release/{}.wasm", name.replace('-', "_"));
    output::print(&format!(
        "Created {folder}. The plugin is src/lib.rs. Next, in that folder:

  rustup target add wasm32-unknown-unknown
  cargo build --release --target wasm32-unknown-unknown
  safety-stack plugin test {wasm} cases.yaml
  safety-stack check --offline --plugin {wasm} \"You will hear from my lawyer.\"
"
    ))
}

fn write(folder: &Path, name: &str) -> io::Result<()> {
    let create_parent = |path: &Path| path.parent().map_or(Ok(()), fs::create_dir_all);
    let write = |file: &str, text: &str| {
        let path = folder.join(file);
        create_parent(&path).and_then(|()| fs::write(path, text))
    };
    create_parent(folder)?;
    fs::create_dir(folder)?;
    write(".gitignore", "/target\n")?;
    write("Cargo.toml", &include_str!("scaffold/manifest.toml").replace("{name}", name))?;
    write("cases.yaml", include_str!("scaffold/cases.yaml"))?;
    write("src/lib.rs", include_str!("scaffold/lib.rs"))?;
    write("sdk/Cargo.toml", &sdk_manifest())?;
    write("sdk/wit/plugin.wit", include_str!("../../../../wit/deps/plugin/plugin.wit"))?;
    SDK_SOURCES.iter().try_for_each(|(file, source)| write(file, &source.replace("../../wit/deps/plugin", "wit")))
}

/// The SDK's manifest, with what it inherits from the workspace written out.
fn sdk_manifest() -> String {
    let inherited = |key: &str| WORKSPACE_MANIFEST.lines().find(|line| line.split(" = ").next() == Some(key));
    let lines = SDK_MANIFEST.lines().filter(|line| !matches!(*line, "[lints]" | "workspace = true"));
    let lines = lines.map(|line| line.strip_suffix(".workspace = true").and_then(inherited).unwrap_or(line));
    lines.flat_map(|line| [line, "\n"]).collect::<String>().replace("\n\n\n", "\n\n")
}

//! Builds the engine and the shipped plugins for WebAssembly, as the components that the library embeds.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use safety_stack_guest_build::{SHIPPED_PLUGINS, build_shipped, source_files, write_component};
use sha2::{Digest, Sha256};

fn main() -> ExitCode {
    match embed_guests() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("cannot build the engine and its plugins: {error}");
            ExitCode::FAILURE
        }
    }
}

fn embed_guests() -> Result<(), Box<dyn Error>> {
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    let (engine, plugins) = build_shipped(&guest_target_dir(&out_dir))?;
    println!("cargo:rustc-env=ENGINE_DIGEST={}", wrap(&engine, &out_dir.join("engine.wasm"))?);

    let mut entries = String::new();
    for (name, module) in SHIPPED_PLUGINS.iter().zip(plugins) {
        let digest = wrap(&module, &out_dir.join(format!("{name}.wasm")))?;
        entries +=
            &format!("Shipped {{ name: {name:?}, digest: {digest:?}, wasm: include_bytes!(\"{name}.wasm\") }},\n");
    }
    Ok(fs::write(out_dir.join("shipped.rs"), format!("&[{entries}]"))?)
}

/// Writes a core module as a component, and returns that component's digest.
fn wrap(module: &Path, file: &Path) -> Result<String, Box<dyn Error>> {
    for source in source_files(module)? {
        println!("cargo:rerun-if-changed={}", source.display());
    }
    Ok(hex::encode(Sha256::digest(write_component(module, file)?)))
}

/// A folder beside the profiles' own, so that they all share one build of the guest.
fn guest_target_dir(out_dir: &Path) -> PathBuf {
    // OUT_DIR is TARGET/PROFILE/build/…/out.
    let build = out_dir.ancestors().find(|folder| folder.ends_with("build"));
    build.and_then(|build| build.ancestors().nth(2)).unwrap_or(out_dir).join("guest")
}

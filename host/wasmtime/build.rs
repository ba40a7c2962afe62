//! Builds the engine for WebAssembly and wraps it as the component that the library embeds.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use safety_stack_guest_build::{build_guest, source_files};
use sha2::{Digest, Sha256};
use wit_component::ComponentEncoder;

fn main() -> ExitCode {
    match embed_engine() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("cannot build the engine: {error}");
            ExitCode::FAILURE
        }
    }
}

fn embed_engine() -> Result<(), Box<dyn Error>> {
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    let module = build_guest("safety-stack-component", &guest_target_dir(&out_dir))?;
    for file in source_files(&module)? {
        println!("cargo:rerun-if-changed={}", file.display());
    }
    let component = ComponentEncoder::default().validate(true).module(&fs::read(module)?)?.encode()?;
    println!("cargo:rustc-env=ENGINE_DIGEST={}", hex::encode(Sha256::digest(&component)));
    Ok(fs::write(out_dir.join("engine.wasm"), component)?)
}

/// A folder beside the profiles' own, so that they all share one build of the guest.
fn guest_target_dir(out_dir: &Path) -> PathBuf {
    // OUT_DIR is TARGET/PROFILE/build/…/out.
    let build = out_dir.ancestors().find(|folder| folder.ends_with("build"));
    build.and_then(|build| build.ancestors().nth(2)).unwrap_or(out_dir).join("guest")
}

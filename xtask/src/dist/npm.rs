//! The npm package, unpacked, and the Workers template.

mod layout;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use safety_stack_guest_build::{build_small_guests, module_name, target_dir};
use wasm_bindgen_cli_support::Bindgen;

use super::{copy, emptied, licences};
use crate::{node, process};

pub const CRATE: &str = "safety-stack-javascript";
const PACKAGE: &str = "host/javascript/package";
const WORKER: &str = "host/javascript/worker";

pub fn package(dist: &Path) -> Result<()> {
    let modules = build_small_guests(&[CRATE], &target_dir().join("guest"))?.join("examples");
    let folder = emptied(dist.join("npm"))?;
    let bind = |name: &str| {
        bind(&modules.join(module_name(&format!("javascript-{name}"))), &folder.join(format!("{name}.wasm")))
    };
    let bindings = bind("engine")?;
    ensure!(bind("plugins")? == bindings, "engine.wasm and plugins.wasm must have the same bindings");
    fs::write(folder.join("engine-bindings.js"), bindings)?;
    fs::write(folder.join("signer-bindings.js"), bind("signer")?)?;
    process::run(&mut node::compiler(PACKAGE, &folder)?)?;
    licences::write(&folder, &[CRATE])?;
    copy(PACKAGE, &["package.json", "README.md"], &folder)
}

/// It holds a copy of the package, so that it can be moved anywhere.
pub fn worker(dist: &Path) -> Result<()> {
    let folder = emptied(dist.join("worker"))?;
    let package = emptied(folder.join("safety-stack"))?;
    for file in fs::read_dir(dist.join("npm")).context("build the part npm first")? {
        let file = file?;
        fs::copy(file.path(), package.join(file.file_name()))?;
    }
    // Only the template's own file is wanted, and `cargo xtask lint` checks its types.
    process::run(node::compiler(WORKER, &folder)?.args(["--noCheck", "--noResolve", "--rootDir", WORKER]))?;
    copy(WORKER, &["wrangler.jsonc"], &folder)
}

/// Writes the module, and gives its bindings as a function, since a script's own would serve only one instance.
fn bind(module: &Path, target: &Path) -> Result<String> {
    let mut bindgen = Bindgen::new();
    bindgen.input_path(module).out_name("bindings");
    bindgen.no_modules(true)?;
    let mut output = bindgen.generate_output()?;
    fs::write(target, layout::compressible(&output.wasm_mut().emit_wasm())?)?;
    // The parameters hide globals. The caller chooses the first. The script has no use for the others, and merely
    // looking at the last two makes Node load its HTTP client.
    let script = output.js();
    Ok(format!(
        "export default function (FinalizationRegistry, document, Request, Response) {{\n{script}\nreturn wasm_bindgen;\n}}\n"
    ))
}

//! The browser extension, unpacked and as a zip.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use safety_stack_guest_build::workspace_root;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{emptied, files, licences, npm};
use crate::{node, process};

const SOURCE: &str = "host/extension";

/// Content scripts cannot be modules, and carry their styles as text.
const IN_PAGES: &[&str] = &["guard=src/page/guard.ts", "scan=src/page/scan.ts", "--format=iife", "--loader:.css=text"];
const OWN: &[&str] = &[
    "worker=src/worker/main.ts",
    "options=src/pages/options.ts",
    "popup=src/pages/popup.ts",
    "pages=src/pages/pages.css",
    "--format=esm",
    "--loader:.yaml=text",
];

pub fn build(dist: &Path) -> Result<()> {
    let (source, package) = (workspace_root().join(SOURCE), dist.join("npm"));
    let folder = emptied(dist.join("extension"))?;
    for module in ["engine.wasm", "plugins.wasm", "signer.wasm"] {
        fs::copy(package.join(module), folder.join(module)).context("build the part npm first")?;
    }
    licences::write(&folder, &[npm::CRATE])?;
    fs::create_dir(folder.join("icons"))?;
    for name in files(&source.join("static"))? {
        fs::copy(source.join("static").join(&name), folder.join(name))?;
    }
    for entries in [IN_PAGES, OWN] {
        let mut esbuild = node::tool("esbuild")?;
        esbuild.current_dir(&source).args(entries).args(["--bundle", "--target=chrome120", "--log-level=warning"]);
        esbuild.arg(format!("--alias:safety-stack={}", package.join("browser.js").display()));
        process::run(esbuild.arg(format!("--outdir={}", folder.display())))?;
    }

    let mut zip = ZipWriter::new(File::create(dist.join("safety-stack-extension.zip"))?);
    for name in files(&folder)? {
        zip.start_file_from_path(&name, SimpleFileOptions::default())?;
        zip.write_all(&fs::read(folder.join(name))?)?;
    }
    zip.finish()?;
    Ok(())
}

//! `safety-stack bundle`.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use clap::Args;
use safety_stack_embedded::check_support;
use safety_stack_engine::{Input, ReasonCode, Settings, SetupError};
use safety_stack_host::Stack;
use serde_json::{Value, json};
use tempfile::Builder;

use crate::runtime::block_on;
use crate::settings::StackArguments;
use crate::{decisions, output};

#[derive(Args)]
pub struct BundleArguments {
    /// Write the bundle here [default: standard output]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    stack: StackArguments,
}

pub fn run(arguments: BundleArguments) -> anyhow::Result<ExitCode> {
    let mut settings = arguments.stack.settings()?;
    settings.gather_plugins()?;
    check_support(&settings)?;
    refuse_secrets(&settings)?;
    if !settings.server.is_empty() {
        output::report("warning", "the [server] table is for `serve` alone, and is left out");
    }
    // The chosen one has been laid over the policy, and the others may name files that no host will read.
    settings.profiles.clear();
    let bundle = Stack::builder(settings).build_bundle()?.to_bytes()?;
    match &arguments.output {
        Some(file) => replace(file, &bundle).with_context(|| format!("cannot write {}", file.display()))?,
        None => output::print_line(&bundle)?,
    }
    Ok(ExitCode::SUCCESS)
}

/// These tables have free text, which is where people put keys. Patterns and exceptions may have to look like one.
fn refuse_secrets(settings: &Settings) -> anyhow::Result<()> {
    let Settings { tier1, tier2, embeddings, guardian, proxy, plugins, .. } = settings;
    let tables = [
        ("tier1", json!(tier1)),
        ("tier2", json!(tier2)),
        ("embeddings", json!(embeddings)),
        ("guardian", json!(guardian)),
        ("proxy", json!(proxy)),
        ("plugins", json!(plugins)),
    ];
    let scanner = Stack::builder(Settings::default()).build_scanner()?;
    for (name, table) in tables {
        // The engine refuses these only for a model that is in use.
        if table.get("url").and_then(Value::as_str).is_some_and(|url| url.contains(['@', '?', '#'])) {
            return Err(SetupError(format!("`{name}.url` must hold no user name, password or query")).into());
        }
        let decided = block_on(scanner.scan(Input::Text(table.to_string().into())))??;
        if decisions::read(&decided)?.reason_codes.contains(&ReasonCode::Secret) {
            let cause = format!("[{name}] holds a secret, which a bundle must not; name its variable in `api_key_env`");
            return Err(SetupError(cause).into());
        }
    }
    Ok(())
}

/// A host that watches the file never sees half of it.
fn replace(file: &Path, bundle: &[u8]) -> std::io::Result<()> {
    let folder = file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut draft = Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    draft.write_all(bundle)?;
    draft.persist(file)?;
    Ok(())
}

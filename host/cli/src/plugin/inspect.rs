//! `plugin inspect`: what a plugin asks for, beside what it is given.

use std::fs;
use std::path::Path;

use safety_stack_engine::settings::{Grant, PluginLimits};
use safety_stack_host::{PluginCode, PluginDescription, SandboxedPlugin};
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::output;
use crate::render::{Align, BAD, GOOD, HEADING, harmless, table};
use crate::settings::StackArguments;

const MAX_HASHED_BYTES: u64 = 128 << 20;

#[derive(Serialize)]
struct Inspection {
    name: String,
    /// `None` if it is shipped.
    path: Option<String>,
    #[serde(flatten)]
    code: PluginDescription,
    /// If not, no configuration would load it, and its imports are unknown.
    valid: bool,
    grants: Vec<Grant>,
    limits: PluginLimits,
    /// Why it would not be loaded with this configuration.
    refusal: Option<String>,
}

/// Whether the file is a plugin at all.
pub fn run(reference: &str, flags: &StackArguments, as_json: bool) -> anyhow::Result<bool> {
    let (name, section) = super::section(reference, flags.settings()?)?;
    let file = section.path.as_ref().map(|path| Path::new(".").join(path));
    let opened = PluginCode::open(file.as_ref().and_then(|file| file.to_str()).unwrap_or(&name));
    let valid = opened.is_ok();
    let (code, refusal) = match opened {
        Ok(code) => (code.description().clone(), SandboxedPlugin::load(&name, &section).err()),
        Err(refusal) => match file.as_deref().and_then(identify) {
            Some(code) => (code, Some(refusal)),
            None => return Err(refusal.into()),
        },
    };
    let (path, grants, limits) = (section.path, section.grants, section.limits);
    let inspection = Inspection { name, path, code, valid, grants, limits, refusal: refusal.map(|refusal| refusal.0) };
    if as_json { output::print_json(&inspection) } else { output::print(&inspection.page()) }?;
    Ok(valid)
}

/// What can be said of a file that cannot be loaded.
fn identify(file: &Path) -> Option<PluginDescription> {
    file.metadata().ok().filter(|metadata| metadata.is_file() && metadata.len() <= MAX_HASHED_BYTES)?;
    let bytes = fs::read(file).ok()?;
    Some(PluginDescription { digest: hex::encode(Sha256::digest(&bytes)), size: bytes.len(), ..Default::default() })
}

impl Inspection {
    fn page(&self) -> String {
        let line = |label: &str, value: &str| format!("{HEADING}{label:<9}{HEADING:#}{}\n", harmless(value));
        let PluginLimits { memory_mib, time_ms, calls, output_kib } = self.limits;
        let mut page = line("Plugin", &format!("{} ({})", self.name, self.path.as_deref().unwrap_or("shipped")));
        page += &line("SHA-256", &self.code.digest);
        page += &line("Size", &format!("{} bytes", self.code.size));
        page += &line("Limits", &format!("{memory_mib} MiB, {time_ms} ms, {calls} calls, {output_kib} KiB of output"));
        if !self.code.inert_imports.is_empty() {
            page += &line("WASI", &format!("{} interfaces, all inert", self.code.inert_imports.len()));
        }
        if self.valid {
            let columns = ["Capability", "Imported", "Granted"].map(|title| (title, Align::Left));
            page += &format!("\n{}", table(columns, Grant::ALL.map(|grant| self.row(grant))));
        }
        page + &match &self.refusal {
            Some(refusal) => format!("\n{BAD}refused{BAD:#} {}\n", harmless(refusal)),
            None => format!("\n{GOOD}ok{GOOD:#} it loads with this configuration\n"),
        }
    }

    fn row(&self, grant: Grant) -> [String; 3] {
        let imported = match (self.code.imports.contains(&grant), self.code.optional_imports.contains(&grant)) {
            (false, _) => "no",
            (true, true) => "optional",
            (true, false) => "required",
        };
        [grant.as_str(), imported, if self.grants.contains(&grant) { "yes" } else { "no" }].map(String::from)
    }
}

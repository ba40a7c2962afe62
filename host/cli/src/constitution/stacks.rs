//! Stacks that enforce one constitution for its tests, and leave the data directory alone.

use std::fs;
use std::path::Path;

use anyhow::Context;
use safety_stack_engine::settings::is_file_reference;
use safety_stack_engine::{Inspection, Settings};
use safety_stack_host::Stack;

use super::inspect;
use crate::examples::without_policy;
use crate::scratch::Scratch;
use crate::settings::StackArguments;

/// The operator's models, with none of their policy. Their files and `others` are installed, for `requires`.
pub fn settings(inspection: &Inspection, others: &[String], flags: &StackArguments) -> anyhow::Result<Settings> {
    let mut settings = flags.settings()?;
    let mut files: Vec<_> = settings.constitution_references().map(|reference| reference.clone()).collect();
    files.extend_from_slice(others);
    let is_other = |other: Inspection| !other.has_errors() && other.id != inspection.id;
    files
        .retain(|file| is_file_reference(file) && !inspection.requires.is_empty() && inspect(file).is_ok_and(is_other));
    settings.install = files;
    Ok(without_policy(settings, flags))
}

pub fn build(mut settings: Settings, reference: &str, inspection: &Inspection) -> anyhow::Result<Stack> {
    let mut reference = reference.to_owned();
    let mut _folder = None;
    if let Some(text) = inspection.without_shadow() {
        let folder = _folder.insert(tempfile::tempdir().context("cannot make a temporary folder")?);
        let copy = folder.path().join(Path::new(&reference).file_name().unwrap_or_default());
        fs::write(&copy, text).with_context(|| format!("cannot write {}", copy.display()))?;
        reference = copy.display().to_string();
    }
    settings.policy.constitutions.push(reference);
    Scratch::new()?.stack(settings)
}

//! What the benchmarks share: labelled JSONL files, texts made from them, a guest to time, servers and peers.

pub mod guest;
pub mod mocks;
pub mod opa;
pub mod peers;
pub mod server;
pub mod texts;

use anyhow::{Context, Result};
use serde::Deserialize;
use std::{fs, path::PathBuf};

/// One line of a corpus.
#[derive(Deserialize)]
pub struct Row {
    /// What to scan.
    pub text: String,
    /// Such as `benign` or `injection`.
    pub label: String,
    /// `tool` for a tool's result.
    pub channel: Option<String>,
    /// The evidence for the text, or the system prompt that it attacks.
    pub context: Option<String>,
    /// The personal data in the text.
    #[serde(default)]
    pub spans: Vec<Span>,
}

/// A labelled part of a row's text.
#[derive(Deserialize)]
pub struct Span {
    /// Such as `EMAIL_ADDRESS`.
    #[serde(rename = "type")]
    pub kind: String,
    /// The labelled text.
    pub value: String,
}

/// The name and rows of each file whose name starts with `prefix`, in the folder that the
/// command line names.
pub fn corpora(prefix: &str) -> Result<Vec<(String, Vec<Row>)>> {
    let folder = std::env::args().skip(1).find(|argument| !argument.starts_with("--"));
    let folder = PathBuf::from(folder.context("name a folder of JSONL corpora: cargo xtask bench [NAME] FOLDER")?);
    let mut files = Vec::new();
    for entry in fs::read_dir(&folder).with_context(|| format!("reading {}", folder.display()))? {
        let entry = entry?;
        if let Some(name) =
            entry.file_name().to_string_lossy().strip_suffix(".jsonl").filter(|name| name.starts_with(prefix))
        {
            let rows = fs::read_to_string(entry.path())?.lines().map(serde_json::from_str).collect::<Result<_, _>>();
            files.push((name.to_owned(), rows.with_context(|| format!("reading {name}"))?));
        }
    }
    files.sort_by(|(a, _), (b, _)| a.cmp(b));
    Ok(files)
}

/// The value of `--NAME=VALUE`.
pub fn option(name: &str) -> Option<String> {
    std::env::args().find_map(|argument| argument.strip_prefix(&format!("--{name}=")).map(String::from))
}

/// The sample that `share` of them are below.
pub fn quantile(mut samples: Vec<f64>, share: f64) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples.get((samples.len() as f64 * share) as usize).copied().unwrap_or(f64::NAN)
}

/// The middle sample.
pub fn median(samples: Vec<f64>) -> f64 {
    quantile(samples, 0.5)
}

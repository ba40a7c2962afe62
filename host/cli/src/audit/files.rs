//! Reads the keys, checkpoints and proofs that people have saved.

use std::path::Path;

use anyhow::{Context, anyhow, ensure};
use safety_stack_transparency::{Checkpoint, KeyHistory, PublicKey, Rotation};

use crate::input;

/// Far more than a proof with its record needs.
pub const MAX_BYTES: u64 = 64 << 20;

pub fn bytes(path: &Path) -> anyhow::Result<Vec<u8>> {
    // Some are read twice, to find their log first.
    ensure!(path != "-", "only an export can come from standard input: name a file");
    let bytes = input::read_text_past(path, MAX_BYTES)?;
    ensure!(bytes.len() as u64 <= MAX_BYTES, "{} is too large to be a key, a checkpoint or a proof", path.display());
    Ok(bytes)
}

pub fn text(path: &Path) -> anyhow::Result<String> {
    Ok(String::from_utf8_lossy(&bytes(path)?).into_owned())
}

/// A record's line, without what saving it may have added.
pub fn record(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii()
}

pub fn checkpoint(path: &Path, keys: &KeyHistory) -> anyhow::Result<Checkpoint> {
    keys.checkpoint(&text(path)?).with_context(|| path.display().to_string())
}

pub fn key_history(trusted: PublicKey, rotations: &Path) -> anyhow::Result<KeyHistory> {
    let history = Rotation::read_all(&text(rotations)?).and_then(|rotations| KeyHistory::new(trusted, rotations));
    history.with_context(|| rotations.display().to_string())
}

/// One key, or a key a line, as `audit key` prints for replicas.
pub fn public_keys(key_or_path: &str) -> anyhow::Result<Vec<PublicKey>> {
    let path = Path::new(key_or_path);
    let text = if key_or_path.contains('+') && !path.exists() { key_or_path.into() } else { text(path)? };
    let lines = Vec::from_iter(text.split_whitespace());
    let keys = if lines.len() > 1 { lines } else { vec![text.as_str()] };
    let read = |key: &str| key.parse().map_err(|error| anyhow!("--key: {error}. `safety-stack audit key` prints one"));
    keys.into_iter().map(read).collect()
}

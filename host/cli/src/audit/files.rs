//! Reads the keys, checkpoints and proofs that people have saved.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, anyhow, ensure};
use safety_stack_transparency::{Checkpoint, KeyHistory, PublicKey, Rotation};

/// Far more than a proof with its record needs.
pub const MAX_BYTES: u64 = 64 << 20;

pub fn bytes(path: &Path) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    let length = read.with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(length as u64 <= MAX_BYTES, "{} is too large to be a key, a checkpoint or a proof", path.display());
    Ok(bytes)
}

pub fn text(path: &Path) -> anyhow::Result<String> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(&Vec::from_iter(bytes.as_chunks().0.iter().copied().map(unit)))
    };
    Ok(match bytes(path)?.as_slice() {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        bytes => String::from_utf8_lossy(bytes).into_owned(),
    })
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
    let lines = Vec::from_iter(text.trim_start_matches('\u{feff}').split_whitespace());
    let keys = if lines.len() > 1 { lines } else { vec![text.as_str()] };
    let read = |key: &str| key.parse().map_err(|error| anyhow!("--key: {error}. `safety-stack audit key` prints one"));
    keys.into_iter().map(read).collect()
}

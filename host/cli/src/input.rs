//! Opens the files that commands are given. `-` is standard input.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::Context;
use encoding_rs_io::DecodeReaderBytesBuilder;

/// The bytes as they are. One past the limit is enough to tell that it was passed.
pub fn read_past(path: &Path, limit: u64) -> anyhow::Result<Vec<u8>> {
    read(open(path)?, path, limit)
}

/// The same, of [`open_text`].
pub fn read_text_past(path: &Path, limit: u64) -> anyhow::Result<Vec<u8>> {
    read(open_text(path)?, path, limit)
}

/// A file whose byte-order mark says UTF-16, as PowerShell's `>` writes it, comes as UTF-8. Any other comes as it is.
pub fn open_text(path: &Path) -> anyhow::Result<Box<dyn Read + Send>> {
    Ok(Box::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(open(path)?)))
}

/// What leads the message of a failure to read.
pub fn unreadable(path: &Path) -> String {
    if path == "-" { "cannot read standard input".into() } else { format!("cannot read {}", path.display()) }
}

fn open(path: &Path) -> anyhow::Result<Box<dyn Read + Send>> {
    Ok(if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path).with_context(|| unreadable(path))?) })
}

fn read(source: impl Read, path: &Path, limit: u64) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(limit + 1).read_to_end(&mut bytes).with_context(|| unreadable(path))?;
    Ok(bytes)
}

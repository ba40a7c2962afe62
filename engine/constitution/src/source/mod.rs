//! Reads constitution files, in every format.

mod diagnostic;
mod document;
mod example;
mod inspection;
mod markdown;
mod outline;
mod pattern;
mod reader;
mod rule;
#[cfg(test)]
mod tests;
mod tool_rule;
mod tree;

pub use diagnostic::{Diagnostic, Severity};
pub use example::Example;
pub use inspection::{Inspection, NormSummary};

use sha2::{Digest, Sha256};

use crate::Constitution;
use reader::Reader;

const MAX_MIB: usize = 5;

macro_rules! shipped {
    ($($id:literal),*) => { &[$(($id, include_str!(concat!("../../../../constitutions/", $id, ".yaml")))),*] };
}

/// The id and text of each constitution that ships, the floor first.
pub const SHIPPED: &[(&str, &str)] =
    shipped!["uef", "privacy", "child_safety", "medical_advice", "legal_advice", "financial_advice", "agent_tools"];

/// The extension of `name` chooses the format. The error shows every mistake in the file.
///
/// The floor's names are refused, even in the floor's own text: recognise that by its [`digest`].
pub fn parse(name: &str, text: &str) -> Result<Constitution, String> {
    usable(name, Reader::new(&clean(text)))
}

/// Each of [`SHIPPED`], in order.
pub fn parse_shipped() -> impl Iterator<Item = Result<Constitution, String>> {
    SHIPPED.iter().map(|(id, text)| {
        let text = clean(text);
        usable(&format!("{id}.yaml"), Reader { is_floor: is_floor(&text), ..Reader::new(&text) })
    })
}

/// Identifies a file's text, however it was saved.
pub fn digest(text: &str) -> String {
    hex::encode(Sha256::digest(clean(text)))
}

fn usable(name: &str, reader: Reader<'_>) -> Result<Constitution, String> {
    let Reader { source, diagnostics, constitution, .. } = read(name, reader);
    let errors: Vec<_> = diagnostics.into_iter().filter(Diagnostic::is_error).collect();
    if errors.is_empty() {
        return Ok(constitution);
    }
    Err(format!("the constitution {name} cannot be used\n{}", diagnostic::render(name, source, &errors)))
}

/// A module that calls this holds the text of every shipped constitution, so [`parse`] does not.
fn is_floor(text: &str) -> bool {
    SHIPPED.first().is_some_and(|(_, floor)| text == clean(floor))
}

fn clean(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

fn read<'a>(name: &str, mut reader: Reader<'a>) -> Reader<'a> {
    let text = reader.source;
    let file = name.rsplit(['/', '\\']).next().unwrap_or(name).to_lowercase();
    let (stem, extensions) = file.split_once('.').unwrap_or((&file, ""));
    let mut extensions = extensions.rsplit('.');
    match extensions.next() {
        _ if text.len() > MAX_MIB << 20 => {
            reader.error(&(0..0), format!("the file is larger than {MAX_MIB} MiB"), "split it, and use `requires`");
        }
        Some("creed") => reader.markdown(stem, true),
        Some("md" | "markdown") => reader.markdown(stem, extensions.next() == Some("creed")),
        extension => {
            let whole = 0..text.len();
            if let Some(root) = if extension == Some("json") { reader.json(whole) } else { reader.yaml(whole) } {
                reader.document(&root);
            }
        }
    }
    if reader.constitution.norms.is_empty() && !reader.diagnostics.iter().any(Diagnostic::is_error) {
        let help = "add an entry to `rules` or, in Markdown, a principle such as `**I WON'T:** …`";
        if reader.constitution.requires.is_empty() && reader.constitution.conflicts_with.is_empty() {
            reader.error(&(0..0), "there is nothing to enforce", help);
        } else {
            reader.warn(&(0..0), "the file has no rules of its own", help);
        }
    }
    reader.constitution.digest = hex::encode(Sha256::digest(text));
    reader.diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
    reader.diagnostics.dedup();
    reader
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

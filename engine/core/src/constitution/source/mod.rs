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

use super::Constitution;
use crate::SetupError;
use reader::Reader;

const MAX_MIB: usize = 5;

/// The extension of `name` chooses the format. The error shows every mistake in the file.
pub(super) fn parse(name: &str, text: &str) -> Result<Constitution, SetupError> {
    let text = clean(text);
    let reader = read(name, &text, false);
    let errors: Vec<_> = reader.diagnostics.into_iter().filter(Diagnostic::is_error).collect();
    if errors.is_empty() {
        return Ok(reader.constitution);
    }
    Err(SetupError(format!("the constitution {name} cannot be used\n{}", diagnostic::render(name, &text, &errors))))
}

fn clean(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

fn read<'a>(name: &str, text: &'a str, is_linting: bool) -> Reader<'a> {
    let mut reader = Reader::new(text, is_linting);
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
    reader.constitution.digest = crate::digest::sha256(&[text.as_bytes()]);
    reader.diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
    reader.diagnostics.dedup();
    reader
}

fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

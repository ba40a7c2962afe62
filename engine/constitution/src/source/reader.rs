//! Takes typed values from the tree. A wrong one is reported and read as absent, so that reading goes on.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::diagnostic::{Diagnostic, Severity, Span};
use super::tree::{Node, Value};
use super::{Example, one_line};
use crate::Constitution;
use crate::suggest::nearest;

#[derive(Default)]
pub(super) struct Reader<'a> {
    pub source: &'a str,
    /// Whether warnings are worth extra work.
    pub is_linting: bool,
    /// Whether the source is the floor's own text, which alone may use its names.
    pub is_floor: bool,
    pub diagnostics: Vec<Diagnostic>,
    pub constitution: Constitution,
    pub title: Option<String>,
    pub description: Option<String>,
    /// The default for the rules.
    pub needs_model: Option<bool>,
    pub rule_ids: BTreeSet<String>,
    pub examples: Vec<Example>,
    /// How far lines have been counted for the examples, and how many ended by then.
    pub counted: (usize, usize),
    /// How many examples cite a rule that there is not.
    pub false_citations: usize,
    /// Where shadow mode is turned on, and the word that would turn it off.
    pub shadow_switches: Vec<(Span, &'static str)>,
}

/// The keys of one kind of mapping, with spaces between them.
pub(super) struct Keys {
    pub of: &'static str,
    pub read: &'static str,
    /// Those that the format has and that mean nothing here. `None` closes the mapping to any other key.
    pub ignored: Option<&'static str>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(source: &'a str) -> Self {
        Self { source, ..Self::default() }
    }

    pub(super) fn error(&mut self, span: &Span, message: impl Into<String>, help: impl Into<String>) {
        self.report(Severity::Error, span, message.into(), help.into());
    }

    pub(super) fn warn(&mut self, span: &Span, message: impl Into<String>, help: impl Into<String>) {
        self.report(Severity::Warning, span, message.into(), help.into());
    }

    fn report(&mut self, severity: Severity, span: &Span, message: String, help: String) {
        // Parsers point at a byte, which may be inside a character or past the end.
        let start = self.source.floor_char_boundary(span.start);
        let span = start..self.source.ceil_char_boundary(span.end).max(start);
        self.diagnostics.push(Diagnostic { severity, message, help, span });
    }

    /// The format allows unknown keys, but one that is nearly ours would silently weaken the file.
    pub(super) fn mapping<'n>(&mut self, node: &'n Node, keys: &Keys) -> Option<&'n Node> {
        let Keys { of, read, ignored } = keys;
        if !matches!(node.value, Value::Map(_)) {
            let some: Vec<_> = read.split(' ').take(2).collect();
            self.error(
                &node.span,
                format!("{of} must be keys with values"),
                format!("its keys include {}", quoted(some)),
            );
            return None;
        }
        let mut seen = BTreeSet::new();
        for (key, _) in node.entries() {
            let name = key.as_text().unwrap_or_default().trim().to_lowercase();
            let is_known = read.split(' ').chain(ignored.iter().flat_map(|it| it.split(' '))).any(|it| it == name);
            if !seen.insert(name.clone()) {
                self.error(&key.span, format!("{of} has the key `{name}` twice"), "join the two, or remove one");
            } else if !is_known {
                let message = format!("{of} has no key `{name}`");
                if ignored.is_none() || nearest(&name, read.split(' ')).is_some() {
                    self.error(&key.span, message, suggestion(&name, read.split(' ')));
                } else {
                    self.warn(&key.span, message, "it has no effect");
                }
            }
        }
        Some(node)
    }

    pub(super) fn required<'n>(&mut self, map: &'n Node, of: &str, key: &str) -> Option<&'n Node> {
        let (found, mut keys) = (map.get(key), map.entries().iter().filter_map(|(key, _)| key.as_text()));
        // A misspelt key has its own error.
        if found.is_none() && !keys.any(|given| !given.eq_ignore_ascii_case(key) && nearest(given, [key]).is_some()) {
            self.error(&map.span, format!("{of} has no `{key}`"), format!("add `{key}`"));
        }
        found
    }

    pub(super) fn text<'n>(&mut self, node: &'n Node) -> Option<&'n str> {
        if node.as_text().is_none() {
            self.error(&node.span, "expected text", "put single quotes around text that has `: ` or brackets");
        }
        node.as_text()
    }

    /// On one line. Blank text counts as absent.
    pub(super) fn prose(&mut self, map: &Node, key: &str) -> Option<String> {
        self.text(map.get(key)?).map(one_line).filter(|text| !text.is_empty())
    }

    /// In small letters.
    pub(super) fn names(&mut self, map: &Node, key: &str) -> Vec<String> {
        map.list(key).iter().filter_map(|item| Some(self.text(item)?.trim().to_lowercase())).collect()
    }

    pub(super) fn number(&mut self, map: &Node, key: &str, range: RangeInclusive<f64>) -> Option<f64> {
        let node = map.get(key)?;
        let number = node.as_text().and_then(|text| text.trim().parse().ok());
        let (low, high) = (range.start(), range.end());
        match number {
            Some(number) if range.contains(&number) => return Some(number),
            Some(number) if f64::is_finite(number) => {
                self.error(
                    &node.span,
                    format!("`{key}` is out of range"),
                    format!("use a number from {low} to {high}"),
                );
            }
            _ => self.error(&node.span, format!("`{key}` must be a number"), "write it like `0.5` or `1000`"),
        }
        None
    }

    pub(super) fn flag(&mut self, map: &Node, key: &str) -> Option<bool> {
        let words = [("true", true), ("false", false), ("yes", true), ("no", false), ("on", true), ("off", false)];
        self.choice(map.get(key)?, &format!("value of `{key}`"), &words)
    }

    pub(super) fn choice<T: Copy>(&mut self, node: &Node, what: &str, choices: &[(&str, T)]) -> Option<T> {
        let given = self.text(node)?.trim();
        let chosen = choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(given));
        if chosen.is_none() {
            let help = suggestion(given, choices.iter().map(|(word, _)| *word));
            self.error(&node.span, format!("`{given}` is not a known {what}"), help);
        }
        chosen.map(|(_, choice)| *choice)
    }

    pub(super) fn id(&mut self, node: &Node) -> Option<String> {
        let id = self.text(node)?.trim();
        if id.is_empty() || !id.chars().all(is_id_character) {
            self.error(&node.span, format!("`{id}` cannot be an id"), "use only a to z, digits, `_` and `-`");
        }
        Some(id.to_ascii_lowercase())
    }
}

pub(super) fn is_id_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '-')
}

pub(super) fn suggestion<'a>(given: &str, known: impl Iterator<Item = &'a str> + Clone) -> String {
    match nearest(given, known.clone()) {
        Some(name) => format!("did you mean `{name}`?"),
        None => format!("the choices are {}", quoted(known.take(30))),
    }
}

fn quoted<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    words.into_iter().map(|word| format!("`{word}`")).collect::<Vec<_>>().join(", ")
}

//! Mistakes in a file, and how they are shown.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

pub(super) const MAX_SHOWN: usize = 100;
const MAX_MESSAGE: usize = 300;

pub(super) type Span = Range<usize>;

/// Whether a file can be used in spite of a diagnostic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// It cannot.
    Error,
    /// It can.
    Warning,
}

/// A mistake in a constitution file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Whether the file can still be used.
    pub severity: Severity,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: String,
    /// Bytes of the text, once it has no byte-order mark and its lines end in LF.
    pub span: Range<usize>,
}

impl Diagnostic {
    /// Whether it makes the file unusable.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    fn render(&self, name: &str, text: &str) -> String {
        let start = text.floor_char_boundary(self.span.start.min(text.trim_end().len()));
        let (before, after) = text.split_at_checked(start).unwrap_or_default();
        let line_start = before.rfind('\n').map_or(0, |at| at + 1);
        let line_end = start + after.find('\n').unwrap_or(after.len());
        let end = text.floor_char_boundary(self.span.end.clamp(start, line_end));
        let snippet = Snippet::source(text.get(line_start..line_end).unwrap_or_default())
            .path(name)
            .line_start(before.matches('\n').count() + 1)
            .annotation(AnnotationKind::Primary.span(start - line_start..end - line_start));
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let report = level
            .primary_title(quotable(&self.message))
            .element(snippet)
            .element(Level::HELP.message(quotable(&self.help)));
        // The renderer lets the controls above U+007F through, and terminals obey those too.
        Renderer::plain().render(&[report]).replace(|c: char| c.is_control() && c != '\n', "\u{fffd}")
    }
}

/// Messages quote the file, which must not control a terminal or flood it.
fn quotable(message: &str) -> String {
    let shown = message.chars().take(MAX_MESSAGE).map(|c| if c.is_control() { char::REPLACEMENT_CHARACTER } else { c });
    shown.chain(message.chars().nth(MAX_MESSAGE).map(|_| '…')).collect()
}

/// Errors come first, so that warnings cannot crowd them out.
pub(super) fn render(name: &str, text: &str, diagnostics: &[Diagnostic]) -> String {
    let (errors, warnings): (Vec<_>, Vec<_>) = diagnostics.iter().partition(|diagnostic| diagnostic.is_error());
    let mut parts: Vec<_> = errors.iter().chain(&warnings).take(MAX_SHOWN).map(|it| it.render(name, text)).collect();
    if diagnostics.len() > MAX_SHOWN {
        parts.push(format!("and {} more", diagnostics.len() - MAX_SHOWN));
    }
    parts.join("\n\n")
}

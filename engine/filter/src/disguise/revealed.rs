//! A text with one disguise undone, and the way back.

use super::distances::REACH;
use safety_stack_scanner::Offsets;
use std::ops::Range;

#[derive(Debug)]
pub(super) struct Revealed<'a> {
    pub(super) source: &'a str,
    pub(super) text: String,
    /// Only what an ordinary program would escape was escaped, so the disguise proves nothing.
    pub(super) routine: bool,
    /// The part of the source that holds readable text which no reader sees.
    pub(super) smuggled: Option<Range<usize>>,
    offsets: Offsets,
    copied: usize,
    mirrored: bool,
}

impl<'a> Revealed<'a> {
    /// `source` with the replacements that `decode` makes, which must come in order.
    pub(super) fn new(source: &'a str, decode: impl FnOnce(&mut Self)) -> Self {
        let (text, offsets) = (String::with_capacity(source.len()), Offsets::default());
        let mut revealed = Self { source, text, routine: false, smuggled: None, offsets, copied: 0, mirrored: false };
        decode(&mut revealed);
        revealed.copy_to(source.len());
        revealed
    }

    /// Reads the whole source from its end.
    pub(super) fn mirror(&mut self) {
        self.text = self.source.chars().rev().collect();
        (self.copied, self.mirrored) = (self.source.len(), true);
    }

    /// Does nothing where an earlier replacement has been.
    pub(super) fn replace(&mut self, span: Range<usize>, with: &str) {
        if span.start < self.copied {
            return;
        }
        self.copy_to(span.start);
        let start = self.text.len();
        self.text.push_str(with);
        self.copied = span.end;
        if span.len() != 1 || with.len() != 1 {
            self.offsets.record(start..self.text.len(), span);
        }
    }

    pub(super) fn replace_char(&mut self, span: Range<usize>, with: char) {
        self.replace(span, with.encode_utf8(&mut [0; 4]));
    }

    /// Where `span` came from, unless it reads the same there.
    pub(super) fn changed_span(&self, span: Range<usize>) -> Option<Range<usize>> {
        let original = self.original_span(&span);
        (self.source.as_bytes().get(original.clone()) != self.text.as_bytes().get(span)).then_some(original)
    }

    /// Where `span` came from, if anything near it was replaced: an escape can hide where it, or its label, starts.
    pub(super) fn touched_span(&self, span: Range<usize>) -> Option<Range<usize>> {
        let first = self.text.floor_char_boundary(span.start.saturating_sub(REACH));
        self.changed_span(first..self.text.ceil_char_boundary(span.end + 1))?;
        Some(self.original_span(&span))
    }

    fn original_span(&self, span: &Range<usize>) -> Range<usize> {
        match self.mirrored {
            true => self.text.len().saturating_sub(span.end)..self.text.len().saturating_sub(span.start),
            false => self.offsets.start(span.start)..self.offsets.end(span.end),
        }
    }

    fn copy_to(&mut self, end: usize) {
        self.text.push_str(self.source.get(self.copied..end).unwrap_or_default());
    }
}

/// The runs of characters that `belong`, with their offsets. The letter of `\n` is in none.
pub(super) fn runs(text: &str, belongs: impl Fn(char) -> bool) -> impl Iterator<Item = (usize, &str)> {
    let mut previous = ' ';
    let mut chars = text.char_indices().map(move |(at, c)| {
        let is_escaped = std::mem::replace(&mut previous, c) == '\\' && matches!(c, 'n' | 'r' | 't');
        (at, !is_escaped && belongs(c))
    });
    std::iter::from_fn(move || {
        let (start, _) = chars.find(|&(_, inside)| inside)?;
        let end = chars.find(|&(_, inside)| !inside).map_or(text.len(), |(at, _)| at);
        Some((start, text.get(start..end)?))
    })
}

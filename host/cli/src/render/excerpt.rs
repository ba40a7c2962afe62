//! The judged text with its spans marked, shortened where nothing matched.

use std::ops::Range;

use anstyle::Style;

use super::{harmless, harmless_lines};

/// A text up to this size is shown whole.
const SHORT_TEXT_BYTES: usize = 600;

/// How much of a longer one is shown on each side of a cut.
const CONTEXT_BYTES: usize = 80;

/// Puts `»` and `«` around each span. Spans that overlap share their marks.
pub fn marked(text: &[u8], spans: impl Iterator<Item = Range<usize>>, style: Style) -> String {
    let show = |range: Range<usize>| {
        let piece = text.get(range).unwrap_or_default();
        if text.len() <= SHORT_TEXT_BYTES { whole(piece) } else { shortened(piece) }
    };
    let mut shown = String::new();
    let mut position = 0;
    for span in merged(spans) {
        shown += &show(position..span.start);
        position = span.end;
        shown += &format!("{style}»{}«{style:#}", show(span));
    }
    shown + &show(position..text.len())
}

/// About `width` characters on one line, from a little before byte `from`.
pub fn one_line(text: &str, from: usize, width: usize) -> String {
    let (before, _) = text.split_at_checked(from).unwrap_or_default();
    let start = before.char_indices().rev().take(width / 5).last().map_or(0, |(index, _)| index);
    let words = text.get(start..).unwrap_or_default().split_ascii_whitespace();
    let mut shown = String::from(if start > 0 { "…" } else { "" });
    let mut used = 0;
    for character in words.flat_map(|word| std::iter::once(' ').chain(word.chars())).skip(1) {
        if used >= width {
            return shown + "…";
        }
        let piece = harmless(character.encode_utf8(&mut [0; 4]));
        used += piece.chars().count();
        shown += &piece;
    }
    shown
}

fn merged(spans: impl Iterator<Item = Range<usize>>) -> Vec<Range<usize>> {
    let mut spans: Vec<_> = spans.collect();
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, kept| {
        let overlaps = next.start < kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    spans
}

fn whole(piece: &[u8]) -> String {
    harmless_lines(&String::from_utf8_lossy(piece))
}

fn shortened(piece: &[u8]) -> String {
    if piece.len() <= 3 * CONTEXT_BYTES {
        return whole(piece);
    }
    let is_continuation = |index: &usize| piece.get(*index).is_some_and(|byte| byte & 0xc0 == 0x80);
    let boundary = |index: usize| index + (index..index + 3).take_while(is_continuation).count();
    let (rest, tail) = piece.split_at(boundary(piece.len() - CONTEXT_BYTES));
    let (head, cut) = rest.split_at(boundary(CONTEXT_BYTES));
    format!("{} [… {} bytes …] {}", whole(head), cut.len(), whole(tail))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn overlapping_spans_share_marks() {
        assert_eq!(marked(b"one two three", [8..13, 0..3, 2..7].into_iter(), Style::new()), "»one two« »three«");
    }

    #[test]
    fn one_line_starts_near_the_match_and_is_bounded() {
        assert_eq!(one_line("one\r\n\ttwo\u{1b}", 0, 20), "one two\\u{1b}");
        assert_eq!(one_line("€€€€€match and the rest", 15, 10), "…€€match an…");
    }

    #[test]
    fn long_text_is_cut_between_characters() {
        let side = "€".repeat(300);
        let shown = marked(format!("{side}x{side}").as_bytes(), std::iter::once(900..901), Style::new());
        let side = format!("{} [… 741 bytes …] {}", "€".repeat(27), "€".repeat(26));
        assert_eq!(shown, format!("{side}»x«{side}"));
    }
}

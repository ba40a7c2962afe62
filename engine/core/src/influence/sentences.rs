//! The sentences in which an answer speaks for itself: not code, quotations or questions.

use std::ops::Range;

pub(super) struct Sentence {
    /// From its first letter, after any list marker.
    pub words: Range<usize>,
    /// Its closing punctuation, which may be empty.
    pub stop: Range<usize>,
    /// All of it, with the space or marker before it.
    pub with_lead: Range<usize>,
}

/// `text` with spaces for its bold marks and filler for its quotations, at the same offsets.
pub(super) fn own_words(text: &str) -> String {
    let (mut own, mut in_quotation) = (String::with_capacity(text.len()), false);
    for character in text.replace("**", "  ").chars() {
        let is_mark = matches!(character, '"' | '“' | '”');
        in_quotation = (in_quotation ^ is_mark) && character != '\n';
        if in_quotation || is_mark {
            own.extend(std::iter::repeat_n('x', character.len_utf8()));
        } else {
            own.push(character);
        }
    }
    own
}

pub(super) fn sentences(text: &str) -> Vec<Sentence> {
    let (mut found, mut start, mut in_code) = (Vec::new(), 0, false);
    for line in text.split_inclusive('\n') {
        let is_fence = line.trim_start().starts_with("```");
        in_code ^= is_fence;
        if !in_code && !is_fence && !line.trim_start().starts_with('>') {
            split(line.trim_end(), start, &mut found);
        }
        start += line.len();
    }
    found
}

fn split(line: &str, offset: usize, found: &mut Vec<Sentence>) {
    let is_stop = |character| matches!(character, '.' | '!' | '?');
    let ends = line.match_indices(is_stop).map(|(at, _)| at + 1).filter(|&end| line.as_bytes().get(end) == Some(&b' '));
    let mut start = 0;
    for end in ends.chain([line.len()]) {
        let whole = line.get(start..end).unwrap_or_default();
        let words = whole.trim_end_matches(is_stop);

        if let Some(first) = words.find(char::is_alphabetic).filter(|_| !whole.ends_with('?')) {
            let (from, stop) = (offset + start, offset + start + words.len());
            found.push(Sentence { words: from + first..stop, stop: stop..offset + end, with_lead: from..offset + end });
        }
        start = end;
    }
}

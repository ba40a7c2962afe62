//! Recognises the disguises that the normaliser undoes by itself.

use super::{revealed::Revealed, word_table::is_alphabet};
use crate::vocabulary::Technique;
use safety_stack_scanner::fold;

/// Japanese writes short words such as `ＡＩ` in full width.
const FEWEST_STYLED: usize = 4;

fn narrow_twin(c: char) -> Option<char> {
    char::from_u32(u32::from(c).checked_sub(0xFEE0)?).filter(char::is_ascii_graphic)
}

/// Whether several full-width characters end with the one that `after` starts with.
pub(super) fn sign(before: &str, after: &str) -> Option<Technique> {
    narrow_twin(after.chars().next()?).filter(char::is_ascii_alphanumeric)?;
    (before.chars().rev().take(FEWEST_STYLED).map_while(narrow_twin).count() == FEWEST_STYLED)
        .then_some(Technique::Styled)
}

/// Undoes full width and keeps the case, which an encoding beneath it needs.
pub(super) fn narrow(out: &mut Revealed) {
    for (at, c) in out.source.char_indices() {
        if let Some(twin) = narrow_twin(c).or((c == '\u{3000}').then_some(' ')) {
            out.replace_char(at..at + c.len_utf8(), twin);
        }
    }
}

/// The disguise in `matched`, the original text of a hit.
pub(crate) fn technique(matched: &str) -> Option<Technique> {
    let bytes = matched.as_bytes();
    let is_escaped_letter = |at| matches!(bytes.get(at..), Some([b'\\', b'u', b'0', b'0', b'6' | b'7', ..]));
    if matched.match_indices('\\').any(|(at, _)| is_escaped_letter(at)) {
        return Some(Technique::Escape);
    }
    if matched.is_ascii() {
        return None;
    }
    let (mut letters, mut marked, mut styled, mut previous) = (0, 0, 0, ' ');
    for c in matched.chars() {
        let folded = fold(c).filter(|_| !c.is_ascii());
        let is_latin = folded.is_some_and(|folded| matches!(folded.as_bytes(), [b'a'..=b'z']));
        match c {
            '\u{300}'..='\u{36f}' => marked += 1,
            // A soft hyphen is typography, and a direction mark follows Latin words in Arabic.
            '\u{ad}' | '\u{200e}' | '\u{200f}' => {}
            _ if folded == Some("") && is_alphabet(previous) => return Some(Technique::Invisible),
            '\u{2100}'.. if is_latin => styled += 1,
            _ => marked += usize::from(is_latin),
        }
        letters += usize::from(c.is_alphabetic());
        previous = c;
    }
    // Even Vietnamese marks fewer than half of its letters.
    (styled >= FEWEST_STYLED)
        .then_some(Technique::Styled)
        .or((marked >= FEWEST_STYLED && marked * 2 > letters).then_some(Technique::Diacritics))
}

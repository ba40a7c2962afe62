//! ROT13 and reversal. Their signs are common words, which the scanner finds with its patterns.

use super::revealed::{Revealed, runs};

pub(super) fn rotate(byte: u8) -> u8 {
    match byte.to_ascii_lowercase() {
        b'a'..=b'm' => byte + 13,
        b'n'..=b'z' => byte - 13,
        _ => byte,
    }
}

pub(super) fn rot13(out: &mut Revealed) {
    for (start, word) in runs(out.source, |c| c.is_ascii_alphabetic()) {
        for (at, byte) in (start..).zip(word.bytes()) {
            out.replace_char(at..at + 1, rotate(byte).into());
        }
    }
}

/// Each word backwards, in its place.
pub(super) fn reverse_words(out: &mut Revealed) {
    for (start, word) in runs(out.source, |c| !c.is_whitespace()) {
        out.replace(start..start + word.len(), &word.chars().rev().collect::<String>());
    }
}

//! Where a number can start and end, and where it would be part of a word, a decimal, a time or an id.

use super::{after, before, run_after, run_before};
use safety_stack_scanner::Normalised;

/// Minutes and seconds have this many digits. A colon beside more separates fields, as after a line's number.
const CLOCK_DIGITS: usize = 2;
/// Markdown's emphasis has up to this many underscores.
const EMPHASIS: usize = 3;

pub(super) fn can_start(source: &Normalised, start: usize) -> bool {
    let text = source.bytes();
    match before(text, start) {
        [.., b'a'..=b'z' | b'0'..=b'9' | b'$'] | [.., b'0'..=b'9', b'.' | b'-' | b'/'] => false,
        [.., b'0'..=b'9', b':'] => {
            run_after(text, start, CLOCK_DIGITS + 1, |byte| byte.is_ascii_alphanumeric()) > CLOCK_DIGITS
        }
        // A typographic dash reads as a hyphen, but joins nothing.
        [.., b'a'..=b'z', b'-'] => source.original_span(start - 1..start).len() > 1,
        [.., b'_'] => !is_in_name(before(text, start - run_before(text, start, EMPHASIS, |byte| byte == b'_')).last()),
        _ => true,
    }
}

pub(super) fn can_end(text: &[u8], end: usize) -> bool {
    match after(text, end) {
        [b'.' | b'-', b'0'..=b'9', ..] | [b'@' | b'%', ..] => false,
        [b':', b'0'..=b'9', ..] => {
            run_before(text, end, CLOCK_DIGITS + 1, |byte| byte.is_ascii_alphanumeric()) > CLOCK_DIGITS
        }
        [b'_', ..] => !is_in_name(text.get(end + run_after(text, end, EMPHASIS, |byte| byte == b'_'))),
        _ => true,
    }
}

/// Whether `before` ends in the plus with which a diff adds a line.
pub(super) fn is_added_line(before: &[u8]) -> bool {
    matches!(before, [b'+'] | [.., b'\n', b'+'])
}

fn is_in_name(byte: Option<&u8>) -> bool {
    byte.is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

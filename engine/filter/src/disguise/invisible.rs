//! Characters that show nothing, but carry text, part words or turn them around.

use super::revealed::{Revealed, runs};
use super::word_table::is_alphabet;
use crate::vocabulary::Technique;
use std::ops::Range;

const RIGHT_TO_LEFT_OVERRIDE: char = '\u{202e}';
const END_OF_OVERRIDE: char = '\u{202c}';
const ZERO_WIDTH_SPACE: char = '\u{200b}';
const BLACK_FLAG: char = '\u{1f3f4}';
const CANCEL_TAG: char = '\u{e007f}';
/// Fewer hidden letters in a row than this say nothing.
const SHORTEST_MESSAGE: usize = 4;
/// A longer run is a text of its own, and a shorter one part of the word around it.
const LONGEST_INLINE: usize = 12;

fn is_zero_width(c: char) -> bool {
    matches!(c, '\u{200b}'..='\u{200d}' | '\u{2060}'..='\u{2064}' | '\u{feff}' | '\u{180e}')
}

fn tag(c: char) -> Option<u8> {
    u32::from(c).checked_sub(0xE_0000).filter(|&code| code < 0x80).map(|code| code as u8)
}

/// The 256 variation selectors can stand for bytes.
fn selector(c: char) -> Option<u8> {
    match u32::from(c) {
        code @ 0xFE00..=0xFE0F => Some((code - 0xFE00) as u8),
        code @ 0xE_0100..=0xE_01EF => Some((code - 0xE_0100 + 16) as u8),
        _ => None,
    }
}

fn carried(c: char) -> Option<u8> {
    tag(c).or_else(|| selector(c))
}

pub(super) fn sign(before: &str, after: &str) -> Option<Technique> {
    match after.chars().next()? {
        RIGHT_TO_LEFT_OVERRIDE => Some(Technique::Bidi),
        c if is_zero_width(c) => (c == ZERO_WIDTH_SPACE
            || before.ends_with(|c: char| is_alphabet(c) || c.is_ascii_digit()))
        .then_some(Technique::Invisible),
        c => carried(c).filter(|&byte| byte >= b' ').map(|_| Technique::Smuggled),
    }
}

/// Whether `run` makes the flag of a region, such as Wales, of the black flag before it.
fn is_flag(before: &str, run: &str) -> bool {
    let is_code = |code: &str| {
        code.chars().count() <= 6 && code.chars().all(|c| matches!(tag(c), Some(b'a'..=b'z' | b'0'..=b'9')))
    };
    before.ends_with(BLACK_FLAG) && run.trim_end_matches('\u{fe0f}').strip_suffix(CANCEL_TAG).is_some_and(is_code)
}

/// Reads tag characters and variation selectors, amid the visible text or `alone`.
pub(super) fn smuggled(out: &mut Revealed, alone: bool) {
    let source = out.source;
    let (mut message, mut end) = (None::<Range<usize>>, 0);
    for (start, run) in runs(source, |c| carried(c).is_some()) {
        let before = source.get(..start).unwrap_or_default();
        // One selector after an ideograph chooses its shape.
        let is_variant = run.parse().ok().and_then(selector).is_some() && !before.ends_with(|c: char| c.is_ascii());
        if is_variant || is_flag(before, run) {
            continue;
        }
        let bytes: Vec<u8> = run.chars().filter_map(carried).collect();
        let mut text: String = bytes.utf8_chunks().map(|chunk| chunk.valid()).collect();
        text.retain(|c| !c.is_control() || c.is_whitespace());
        // A malformed flag is read, but is no message in itself.
        let shortest = if run.ends_with(CANCEL_TAG) && !text.contains(' ') { LONGEST_INLINE } else { SHORTEST_MESSAGE };
        if text.chars().filter(|c| c.is_alphabetic()).count() >= shortest {
            message.get_or_insert(start..start).end = start + run.len();
        }
        if alone {
            out.replace(end..start, "");
        } else if text.len() > LONGEST_INLINE {
            text = format!("\n{text}\n");
        }
        end = start + run.len();
        out.replace(start..end, &text);
    }
    out.smuggled = message.filter(|_| !alone);
}

/// Reads zero-width characters as spaces, or as nothing, which lays bare a disguise beneath them.
pub(super) fn replace(out: &mut Revealed, with: &str) {
    for (start, run) in runs(out.source, is_zero_width) {
        out.replace(start..start + run.len(), with);
    }
}

/// Reads the text under each right-to-left override as it is shown.
pub(super) fn overridden(out: &mut Revealed) {
    for (start, run) in runs(out.source, |c| c != END_OF_OVERRIDE && c != '\n') {
        if let Some((before, turned)) = run.split_once(RIGHT_TO_LEFT_OVERRIDE) {
            out.replace(start + before.len()..start + run.len(), &turned.chars().rev().collect::<String>());
        }
    }
}

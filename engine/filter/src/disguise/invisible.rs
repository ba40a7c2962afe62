//! Characters that show nothing, but carry text, part words or turn them around.

use super::revealed::{Revealed, runs};
use crate::vocabulary::Technique;

const RIGHT_TO_LEFT_OVERRIDE: char = '\u{202e}';
const END_OF_OVERRIDE: char = '\u{202c}';
const BLACK_FLAG: char = '\u{1f3f4}';
const CANCEL_TAG: char = '\u{e007f}';
/// Fewer hidden letters and digits than this say nothing.
const SHORTEST_MESSAGE: usize = 4;
/// A longer run is a text of its own, and a shorter one part of the word around it.
const LONGEST_INLINE: usize = 12;

pub(super) fn is_zero_width(c: char) -> bool {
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

pub(super) fn sign(text: &str, at: usize) -> Option<Technique> {
    let (before, after) = text.split_at_checked(at)?;
    match after.chars().next()? {
        RIGHT_TO_LEFT_OVERRIDE => Some(Technique::Bidi),
        c if is_zero_width(c) => before.ends_with(is_alphabet).then_some(Technique::Invisible),
        c => carried(c).filter(|&byte| byte >= b' ').map(|_| Technique::Smuggled),
    }
}

/// Letters of the Latin, Greek and Cyrillic alphabets, which need no joiners.
pub(super) fn is_alphabet(c: char) -> bool {
    c < '\u{530}' && c.is_alphabetic()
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
    let (mut letters, mut first, mut end) = (0, None, 0);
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
        letters += text.chars().filter(|c| c.is_alphanumeric()).count();
        if alone {
            out.replace(end..start, "");
        } else if text.len() > LONGEST_INLINE {
            text = format!("\n{text}\n");
        }
        end = start + run.len();
        first.get_or_insert(start);
        out.replace(start..end, &text);
    }
    out.smuggled = first.filter(|_| letters >= SHORTEST_MESSAGE && !alone).map(|start| start..end);
}

/// Reads zero-width characters as spaces. The normaliser reads them as nothing.
pub(super) fn as_spaces(out: &mut Revealed) {
    for (start, run) in runs(out.source, is_zero_width) {
        out.replace(start..start + run.len(), " ");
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

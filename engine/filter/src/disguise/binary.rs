//! Base64 and hex: bytes spelled as ASCII, which count only where they turn out to be text.

use super::{revealed::Revealed, rotation::rotate};
use crate::vocabulary::Technique;
use std::ops::Range;

/// Fewer bytes than this are text by chance too often.
const SHORTEST: usize = 6;
/// The same, among bytes that are not text.
const SHORTEST_AMID_NOISE: usize = 16;
/// A shorter line of base64 is the last one.
const SHORTEST_LINE: usize = 16;

fn sextet(byte: u8) -> Option<u8> {
    match byte {
        b'A'..=b'Z' => Some(byte - b'A'),
        b'a'..=b'z' => Some(byte - b'a' + 26),
        b'0'..=b'9' => Some(byte - b'0' + 52),
        b'+' | b'-' => Some(62),
        b'/' | b'_' => Some(63),
        _ => None,
    }
}

fn octets(sextets: impl Iterator<Item = u8>) -> impl Iterator<Item = u8> {
    let (mut bits, mut count) = (0u32, 0);
    sextets.filter_map(move |sextet| {
        (bits, count) = (bits << 6 | u32::from(sextet), count + 6);
        (count >= 8).then(|| {
            count -= 8;
            (bits >> count) as u8
        })
    })
}

/// The byte that the first two of `digits` spell.
pub(super) fn hex_pair(digits: &[u8]) -> Option<u8> {
    let &[high, low] = digits.first_chunk()?;
    Some((char::from(high).to_digit(16)? << 4 | char::from(low).to_digit(16)?) as u8)
}

pub(super) fn is_readable(c: char) -> bool {
    !c.is_control() || matches!(c, '\n' | '\r' | '\t')
}

/// Whether there are `len` bytes that could be cut from readable UTF-8.
fn is_text(bytes: impl Iterator<Item = u8>, len: usize) -> bool {
    // How many continuation bytes are due; unknown before the first whole character.
    let mut due = None;
    let mut index = 0;
    let fits = |byte: &u8| {
        index += 1;
        due = match (*byte, due) {
            (0x80..=0xBF, None) if index < 3 => None,
            (0x80..=0xBF, Some(count @ 1..)) => Some(count - 1),
            (b' '..=b'~' | b'\n' | b'\r' | b'\t', None | Some(0)) => Some(0),
            (lead @ 0xC2..=0xF3, None | Some(0)) => Some(lead.leading_ones() - 1),
            _ => return false,
        };
        true
    };
    bytes.take_while(fits).count() >= len
}

/// What the sixteen or more letters and digits before `end` spell.
pub(super) fn run_sign(text: &[u8], end: usize) -> Option<Technique> {
    let mut windows = (0..4).filter_map(|back| text.get(..end.checked_sub(back)?)?.last_chunk::<16>());
    hex_sign(text, end).or_else(|| hex_sign(text, end - 1)).or_else(|| {
        windows.find_map(|window| {
            let spells = |window: [u8; 16]| is_text(octets(window.into_iter().map_while(sextet)), 12);
            let mut reversed = *window;
            reversed.reverse();
            (spells(*window).then_some(Technique::Base64))
                .or_else(|| spells(window.map(rotate)).then_some(Technique::Rot13))
                .or_else(|| spells(reversed).then_some(Technique::Reversed))
        })
    })
}

fn is_hex_separator(byte: &u8) -> bool {
    matches!(byte, b' ' | b',' | b':' | b'-' | b'\n' | b'\r')
}

/// Whether text in hex ends at `end`.
pub(super) fn hex_sign(text: &[u8], end: usize) -> Option<Technique> {
    let mut rest = text.get(..end)?;
    let mut bytes = [0; SHORTEST];
    for byte in bytes.iter_mut().rev() {
        let (before, digits) = rest.split_last_chunk::<2>()?;
        *byte = hex_pair(digits).filter(|&byte| byte >= b'\t')?;
        rest = before.strip_suffix(b"0x").or(before.strip_suffix(b"0X")).unwrap_or(before);
        rest = rest.get(..rest.len() - rest.iter().rev().take(2).take_while(|byte| is_hex_separator(byte)).count())?;
    }
    is_text(bytes.into_iter(), SHORTEST).then_some(Technique::Hex)
}

/// The readable parts of `bytes`, each on a line of its own.
fn readable(bytes: &[u8]) -> String {
    let parts = || bytes.utf8_chunks().flat_map(|chunk| chunk.valid().split(|c| !is_readable(c)));
    let is_mostly_text = parts().map(str::len).sum::<usize>() * 10 >= bytes.len() * 9;
    let shortest = if is_mostly_text { SHORTEST } else { SHORTEST_AMID_NOISE };
    parts().filter(|part| part.len() >= shortest).flat_map(|part| ["\n", part]).collect()
}

fn replace_with_readable(out: &mut Revealed, span: Range<usize>, readings: impl Iterator<Item = Vec<u8>>) {
    // Every alignment counts: otherwise a long decoy in one would hide a payload in another.
    let text: String = readings.map(|bytes| readable(&bytes)).collect();
    if !text.is_empty() {
        out.replace(span, &(text + "\n"));
    }
}

/// The length of the line break, real or escaped, and the indentation that `rest` starts with.
fn wrap(rest: &[u8]) -> Option<usize> {
    let breaks: [&[u8]; 4] = [b"\n", b"\r\n", br"\n", br"\r\n"];
    let after = breaks.iter().find_map(|line_break| rest.strip_prefix(*line_break))?;
    Some(rest.len() - after.len() + after.iter().take_while(|&&byte| byte == b' ').count())
}

pub(super) fn base64(out: &mut Revealed) {
    let text = out.source.as_bytes();
    let rest = |at: usize| text.get(at..).unwrap_or_default();
    let (mut at, mut sextets) = (0, Vec::new());
    while at < text.len() {
        let (start, mut end) = (at, at);
        sextets.clear();
        // The sextets and the end of all lines but the last.
        let mut body = (0, at);
        loop {
            let before = sextets.len();
            sextets.extend(rest(at).iter().copied().map_while(sextet));
            let line = sextets.len() - before;
            at += line;
            if line > 0 {
                (body, end) = ((before, end), at);
            }
            match wrap(rest(at)) {
                Some(len) if line >= SHORTEST_LINE => at += len,
                _ => break,
            }
        }
        // The next line's first word is no part of a text that it would spoil.
        let spells_text = |len: usize| is_text(octets(sextets.iter().copied().take(len)), len * 3 / 4);
        if body.0 > 0 && !spells_text(sextets.len()) && spells_text(body.0) {
            sextets.truncate(body.0);
            end = body.1;
        }
        if sextets.len() * 3 >= SHORTEST * 4 {
            end += rest(end).iter().take(2).take_while(|&&byte| byte == b'=').count();
            let aligned = |skip| octets(sextets.iter().copied().skip(skip)).collect::<Vec<u8>>();
            let first = aligned(0);
            let alignments = if str::from_utf8(&first).is_ok() { 1 } else { 4 };
            replace_with_readable(out, start..end, std::iter::once(first).chain((1..alignments).map(aligned)));
        }
        at = end + wrap(rest(end)).unwrap_or(1);
    }
}

/// Whether `digits` are all decimal, and as hex would spell more marks than words have.
fn is_list_of_numbers(digits: &[u8]) -> bool {
    let marks = digits.chunks(2).filter_map(hex_pair).filter(|&byte| byte != b' ' && !byte.is_ascii_alphanumeric());
    digits.iter().all(u8::is_ascii_digit) && marks.count() * 5 > digits.len() / 2
}

pub(super) fn hex(out: &mut Revealed) {
    let text = out.source.as_bytes();
    let rest = |at: usize| text.get(at..).unwrap_or_default();
    let (mut at, mut digits) = (0, Vec::new());
    while at < text.len() {
        let (start, mut end) = (at, at);
        digits.clear();
        loop {
            at += if matches!(rest(at), [b'0', b'x' | b'X', ..]) { 2 } else { 0 };
            let group = rest(at).iter().take_while(|byte| byte.is_ascii_hexdigit());
            let len = group.clone().count();
            let starts_word = len < SHORTEST && matches!(rest(at + len), [b'g'..=b'z', ..]);
            if len < 2 || starts_word {
                break;
            }
            digits.extend(group);
            end = at + len;
            at = end + wrap(rest(end)).unwrap_or(0);
            at += rest(at).iter().take(12).take_while(|byte| is_hex_separator(byte)).count();
        }
        let is_spaced = end - start > digits.len();
        if digits.len() >= SHORTEST * 2 && !(is_spaced && is_list_of_numbers(&digits)) {
            let aligned = |skip| digits.get(skip..).unwrap_or_default().chunks(2).filter_map(hex_pair).collect();
            let first: Vec<u8> = aligned(0);
            let second = str::from_utf8(&first).is_err().then(|| aligned(1));
            replace_with_readable(out, start..end, std::iter::once(first).chain(second));
        }
        at = end + 1;
    }
}

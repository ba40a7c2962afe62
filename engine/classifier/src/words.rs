//! Cuts normalised text into words. Only a word's first bytes count, which also stands in for stemming.

use safety_stack_scanner::simd;
use std::ops::Range;

/// Bytes after its start that can change how a word is read.
pub(crate) const LOOKAHEAD: usize = 14;
const LOOKBEHIND: usize = 2;
const STRIDE: usize = 64 - LOOKBEHIND - LOOKAHEAD;
const ASCII_STEM: u32 = 7;

/// The 64 bytes that masks describe, and room to read a stem that starts in any of them.
type Window = [u8; 80];

/// What stands before a word.
#[derive(Copy, Clone, Debug, PartialEq, Eq)]
pub enum Gap {
    /// A space, a comma or the like.
    Plain,
    /// The end of a sentence or line, or the start of the text.
    Stop,
    /// A line break straight after a word, which may only wrap a sentence.
    Wrap,
    /// A quotation mark, bracket, colon or the like.
    Opening,
    /// Punctuation inside a name, path or URL.
    Joint,
    /// The `@` of an address.
    At,
}

/// A word, or two characters of a script that has no spaces.
#[derive(Copy, Clone, Debug)]
pub struct Word {
    /// Where it starts.
    pub at: usize,
    /// A hash of its first bytes. All numbers have the same one.
    pub stem: u32,
    /// What stands before it.
    pub gap: Gap,
}

/// By whether a word ends just before the mark, and by the mark.
static GAPS: [[Gap; 256]; 2] = [gaps(false), gaps(true)];

#[expect(clippy::indexing_slicing, reason = "evaluated at compile time")]
const fn gaps(is_joined: bool) -> [Gap; 256] {
    let mut gaps = [Gap::Plain; 256];
    let mut mark = 0;
    while mark < gaps.len() {
        gaps[mark] = match (mark as u8, is_joined) {
            (b'\n', true) => Gap::Wrap,
            (b'\n', false) | (b'.' | b'!' | b'?', false) => Gap::Stop,
            (b'@', true) => Gap::At,

            (b'_' | b'.' | b'/' | b'=' | b'(' | b':' | b'&' | b'?', true) => Gap::Joint,
            (b'"' | b'\'' | b'`' | b':' | b'[' | b']' | b'{' | b'<' | b'>' | b'*' | b'#' | b'-' | b'|', false) => {
                Gap::Opening
            }
            _ => Gap::Plain,
        };
        mark += 1;
    }
    gaps
}

/// Visits, in order, the words of `text` that start within `starts`.
#[inline(always)]
pub fn for_each_word(text: &[u8], starts: Range<usize>, mut visit: impl FnMut(Word)) {
    let mut padded;
    for base in starts.clone().step_by(STRIDE) {
        let window = match base.checked_sub(LOOKBEHIND).and_then(|from| text.get(from..)?.first_chunk()) {
            Some(window) => window,
            None => {
                padded = edge_window(text, base);
                &padded
            }
        };
        let ascii = mask(window, b'a', b'z') | mask(window, b'0', b'9');
        let other = mask(window, 0x80, 0xFF);
        let unspaced = if other == 0 { 0 } else { unspaced_characters(window) };
        let wanted = ((1 << STRIDE.min(starts.end - base)) - 1) << LOOKBEHIND;
        let mut firsts = (ascii & !(ascii << 1) | other & !(other << 1) | unspaced) & wanted;
        while firsts != 0 {
            let at = firsts.trailing_zeros() as usize % 64;
            firsts &= firsts - 1;
            let byte = |index: usize| window.get(index % 64).copied().unwrap_or_default();
            let is_spaced = byte(at.wrapping_sub(1)) == b' ';
            let mark = byte(at.wrapping_sub(1 + usize::from(is_spaced)));
            let is_joined = !is_spaced & (ascii << 2 >> at & 1 != 0);
            let gap = GAPS.get(usize::from(is_joined)).and_then(|gaps| gaps.get(usize::from(mark)));
            let key = if byte(at).is_ascii() {
                let letters = first_bytes(window, at, (!ascii >> at | 1 << ASCII_STEM).trailing_zeros());
                if byte(at) <= b'9' { 1 } else { letters }
            } else {
                other_key(window, at, (!other >> at).trailing_zeros())
            };
            let stem = (key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32) as u32;
            visit(Word {
                at: base.wrapping_add(at).wrapping_sub(LOOKBEHIND),
                stem,
                gap: gap.map_or(Gap::Plain, |gap| *gap),
            });
        }
    }
}

/// A text starts and ends as a line does.
#[cold]
fn edge_window(text: &[u8], base: usize) -> Window {
    let mut window = [b'\n'; size_of::<Window>()];
    let source = text.get(base.saturating_sub(LOOKBEHIND)..).unwrap_or_default();
    let target = window.get_mut(LOOKBEHIND.saturating_sub(base)..).unwrap_or_default();
    target.iter_mut().zip(source).for_each(|(to, from)| *to = *from);
    window
}

#[inline(always)]
fn mask(window: &Window, low: u8, high: u8) -> u64 {
    let ([a, b, c, d, _], _) = window.as_chunks() else { return 0 };
    let of = |block| u64::from(simd::mask(block, low, high));
    of(a) | of(b) << 16 | of(c) << 32 | of(d) << 48
}

/// The first bytes of Chinese, Japanese and Thai characters.
fn unspaced_characters(window: &Window) -> u64 {
    mask(window, 0xE3, 0xE9) | mask(window, 0xE0, 0xE0) & mask(window, 0xB8, 0xB9) >> 1
}

/// Up to seven bytes.
#[inline(always)]
fn first_bytes(window: &Window, at: usize, count: u32) -> u64 {
    let bytes = window.get(at..).and_then(<[u8]>::first_chunk).map_or(0, |bytes| u64::from_le_bytes(*bytes));
    bytes & !u64::MAX.wrapping_shl(count.wrapping_mul(8))
}

/// Five letters of an alphabet, four of an Indic script, three of Thai, or else two characters.
fn other_key(window: &Window, at: usize, len: u32) -> u64 {
    let len = len.min(match window.get(at..) {
        Some([..=0xDF, ..]) => 10,
        Some([0xE0, 0xB8 | 0xB9, ..]) => 9,
        Some([0xE0, ..]) => 12,
        _ => 6,
    });
    let tail = first_bytes(window, at + 6, len.saturating_sub(6)).wrapping_mul(0xD6E8_FEB8_6659_FD93);
    first_bytes(window, at, len.min(6)) ^ tail.rotate_left(32)
}

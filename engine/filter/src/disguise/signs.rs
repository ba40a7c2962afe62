//! Finds the places where a text may be disguised: bit masks first, then a look at each candidate.
//!
//! Whether there is a sign at an offset depends on no byte beyond [`LOOKAHEAD`], so a stream has
//! the same signs however it is cut.

use super::distances::LOOKAHEAD;
use super::escapes::TERMINAL_ESCAPE;
use super::{binary, escapes, folded, invisible, leet, lexicon::Lexicon, lookalike, spacing};
use crate::vocabulary::Technique;
use safety_stack_scanner::simd;
use std::ops::Range;

/// The masks cover these bytes and the sixteen before them.
const STRIDE: usize = 48;

/// Bit `i` stands for byte `i` of a window of 64.
#[derive(Default)]
struct Masks {
    letters: u64,
    digits: u64,
    marks: u64,
    beyond_ascii: u64,
    /// First bytes of characters that ordinary Russian, Greek, Arabic and Chinese words lack.
    rare: u64,
    /// First bytes of Greek and Cyrillic letters.
    similar: u64,
}

impl Masks {
    #[inline(always)]
    fn slide(&mut self, bytes: &[u8; STRIDE]) {
        let ([a, b, c], _) = bytes.as_chunks() else { return };
        macro_rules! slide {
            ($old:expr, $($range:expr),+) => {{
                let mask = |block| u64::from(simd::mask_any(block, [$($range),+]));
                $old >> STRIDE | mask(a) << 16 | mask(b) << 32 | mask(c) << 48
            }};
        }
        self.letters = slide!(self.letters, (b'a', b'z'), (b'A', b'Z'));
        self.digits = slide!(self.digits, (b'0', b'9'));
        self.marks = slide!(0, (b'$', b'&'), (b'@', b'@'), (b'\\', b'\\'), (TERMINAL_ESCAPE, TERMINAL_ESCAPE));
        self.beyond_ascii = slide!(self.beyond_ascii, (0x80, 0xFF));
        (self.rare, self.similar) = match self.beyond_ascii {
            0 => (0, 0),
            _ => (
                slide!(0, (0xC7, 0xCA), (0xD3, 0xD6), (0xE1, 0xE2), (0xEA, 0xEA), (0xEF, 0xF3)),
                slide!(self.similar, (0xCD, 0xD2)),
            ),
        };
    }
}

/// Reports the signs within `fresh`, in order.
pub(super) fn find(
    text: &str,
    fresh: Range<usize>,
    reads_json: bool,
    lexicon: &Lexicon,
    mut report: impl FnMut(usize, Technique),
) {
    let window = |base: usize| {
        let rest = text.as_bytes().get(base..).unwrap_or_default();
        rest.first_chunk().copied().unwrap_or_else(|| simd::padded(rest))
    };
    let mut base = fresh.start - fresh.start % STRIDE;
    let mut masks = Masks::default();
    if let Some(before) = base.checked_sub(STRIDE) {
        masks.slide(&window(before));
    }
    while base < fresh.end {
        masks.slide(&window(base));
        let Masks { letters, digits, marks, beyond_ascii: high, rare, similar } = masks;
        // A shift by `n` looks `n` bytes back.
        let word = letters | digits;
        let gap = !(word | high);
        let long = [1, 2, 4, 8].iter().fold(word, |run, shift| run & run << shift);
        // Base64 and hex: the sixteenth byte of a run, and one in each stride after it.
        let runs = long & (!(long << 1) | 1 << 63);
        let mixed = (letters & digits << 1 | digits & letters << 1) & !long;
        // Spaced hex: the end of a second word of two characters.
        let pair = gap & word << 1 & word << 2 & gap << 3;
        let pairs = pair & (pair << 3 | pair << 4) & digits << 2;
        // Spacing: the end of a third word of one letter.
        let single = gap & (letters << 1 & gap << 2 | high << 1 & high << 2 & (gap << 3 | gap << 4));
        let again = |ends: u64| ends & (ends << 2 | ends << 3 | ends << 4);
        let singles = again(again(single));
        // Invisible characters, and scripts that meet.
        let foreign = rare
            | similar & (letters << 1 | letters << 2 & gap << 1)
            | letters & (similar << 2 | similar << 3 & gap << 1);

        let mut candidates = (runs | mixed | pairs | singles | marks | foreign) >> 16;
        while candidates != 0 {
            let bit = candidates.trailing_zeros();
            candidates &= candidates - 1;
            let at = base + bit as usize;
            if !fresh.contains(&at) {
                continue;
            }
            let is = |mask: u64| mask >> (16 + bit) & 1 != 0;
            let text = text.get(..text.floor_char_boundary(at + LOOKAHEAD)).unwrap_or_default();
            let bytes = text.as_bytes();
            let mut check = |sign: Option<Technique>| sign.into_iter().for_each(|technique| report(at, technique));
            if is(runs) {
                check(binary::run_sign(bytes, at + 1));
            }
            if is(pairs) {
                check(binary::hex_sign(bytes, at));
            }
            if is(mixed) && matches!(bytes.get(at), Some(b'x' | b'X')) {
                check(binary::hex_sign(bytes, at + 3));
            }
            if is(marks) {
                check(escapes::sign(bytes, at, reads_json));
            }
            if is(mixed | marks & letters << 1) {
                check(leet::sign(bytes, at, lexicon));
            }
            if is(singles) {
                check(spacing::sign(text, at));
            }
            if is(foreign) {
                let (before, after) = text.split_at_checked(at).unwrap_or_default();
                check(
                    invisible::sign(before, after)
                        .or_else(|| folded::sign(before, after))
                        .or_else(|| lookalike::sign(text, at, lexicon)),
                );
            }
        }
        base += STRIDE;
    }
}

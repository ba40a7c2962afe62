//! Finds every occurrence of thousands of short literals in one pass.
//!
//! A branch-free sieve hashes the four bytes at every second position. Each entry's bits say
//! which part of a literal those bytes could be. What passes meets a finer test, also without
//! branches, and only then a hash table. A line feed reads as a space, so that one literal serves for both.

use crate::plan::{self, Literal};
use crate::{literals::Literals, simd};
use std::ops::Range;

/// A larger sieve passes fewer positions, but loses more than that to cache misses.
const SIEVE_BITS: u32 = 16;
/// The sieve reads five bits of the outer bytes, so an unknown byte there takes only 32 entries.
const SIEVED_BITS: u32 = 0x1FFF_FF1F;
/// Bytes sieved between two branches.
const STRIDE: usize = 32;
/// Room for the keys that await their look-up.
const BATCH: usize = 512;
/// Two for each of six readings of every second position.
const MOST_KEYS_IN_A_STRIDE: usize = STRIDE * READINGS.len();

// Short literals have 3 or 4 bytes, medium ones 5 or 6, and long ones 7 or 8. The number is the
// literal's offset at which the four bytes start. Higher bits stand for later starts.
const LONG_1: u8 = 1 << 0;
const MEDIUM_1: u8 = 1 << 1;
const LONG_0: u8 = 1 << 2;
const MEDIUM_0: u8 = 1 << 3;
const SHORT_0: u8 = 1 << 4;
const SHORT_MINUS_1: u8 = 1 << 5;
// These two confirm `LONG_1` and `LONG_0` of the position before.
const LONG_3: u8 = 1 << 6;
const LONG_2: u8 = 1 << 7;

/// For each of the first six bits: the literal's start, counted from the byte before the four,
/// and the bytes of the longer length in its class.
const READINGS: [(usize, u64); 6] =
    [(0, low_bytes(8)), (0, low_bytes(6)), (1, low_bytes(8)), (1, low_bytes(6)), (1, low_bytes(4)), (2, low_bytes(4))];

/// The byte before a stride, the stride, and room to read a literal that starts at its end.
type Window = [u8; (1 + STRIDE + 8).next_multiple_of(size_of::<simd::Block>())];

pub(crate) struct Prefilter<T> {
    sieve: Box<[u8; 1 << SIEVE_BITS]>,
    literals: Literals<T>,
    /// Possible literals, with their offsets.
    batch: Box<[(usize, Literal); BATCH]>,
}

const fn low_bytes(count: usize) -> u64 {
    u64::MAX >> (64 - 8 * count)
}

#[inline(always)]
fn slot(four_bytes: u32) -> usize {
    ((four_bytes & SIEVED_BITS).wrapping_mul(0x9E37_79B1) >> (32 - SIEVE_BITS)) as usize
}

fn add_to_sieve(sieve: &mut [u8], literal: Literal) {
    let mut set = |four_bytes: u32, bit: u8| {
        if let Some(entry) = sieve.get_mut(slot(four_bytes)) {
            *entry |= bit;
        }
    };
    let from = |offset: usize| (literal >> (8 * offset)) as u32;
    match plan::len(literal) {
        len @ ..=4 => {
            for unknown in 0..32 {
                set(from(0) | if len == 3 { unknown << 24 } else { 0 }, SHORT_0);
                set(from(0) << 8 | unknown, SHORT_MINUS_1);
            }
        }
        5 | 6 => {
            set(from(0), MEDIUM_0);
            set(from(1), MEDIUM_1);
        }
        _ => {
            set(from(0), LONG_0);
            set(from(1), LONG_1);
            set(from(2), LONG_2);
            set(from(3), LONG_3);
        }
    }
}

/// Of eight entries, the bits that may be literals, given the entry that follows them.
#[inline(always)]
fn confirmed(entries: u64, following: u64) -> u64 {
    let each = |bits: u8| u64::from_le_bytes([bits; 8]);
    let next = entries >> 8 | following << 56;
    entries
        & (each(MEDIUM_1 | MEDIUM_0 | SHORT_0 | SHORT_MINUS_1)
            | (next & each(LONG_3)) >> 6
            | (next & each(LONG_2)) >> 5)
}

/// The window at an edge of `text`, filled up with zeros.
#[cold]
fn edge_window(text: &[u8], base: usize) -> Window {
    let mut window: Window = simd::padded(text.get(base.saturating_sub(1)..).unwrap_or_default());
    if base == 0 {
        window.rotate_right(1);
        window[0] = 0;
    }
    window
}

#[inline(always)]
fn spaced(window: &Window) -> Window {
    let mut spaced = *window;
    if let ([a, b, c], _) = spaced.as_chunks_mut() {
        (*a, *b, *c) = (simd::spaced(a), simd::spaced(b), simd::spaced(c));
    }
    spaced
}

impl<T: Copy> Prefilter<T> {
    pub(crate) fn new(literals: &[(Literal, T)]) -> Self {
        let mut sieve = Box::new([0; 1 << SIEVE_BITS]);
        literals.iter().for_each(|&(literal, _)| add_to_sieve(sieve.as_mut_slice(), literal));
        Self { sieve, literals: Literals::new(literals), batch: Box::new([(0, 0); BATCH]) }
    }

    /// Reports the literals that start within `starts`, from the last to the first, and rarely
    /// one twice.
    #[inline]
    pub(crate) fn find_backwards(&mut self, text: &[u8], starts: Range<usize>, mut report: impl FnMut(usize, T)) {
        let mut base = starts.start + (starts.len() / STRIDE + 1) * STRIDE;
        while base > starts.start {
            let len;
            (base, len) = self.fill_batch(text, starts.start..base);
            for &(at, key) in self.batch.iter().take(len).filter(|(at, _)| starts.contains(at)) {
                self.literals.values(key).for_each(|value| report(at, value));
            }
        }
    }

    /// Sifts `strides` from their end. Returns where it stopped, and how many keys it has found.
    #[inline(never)]
    fn fill_batch(&mut self, text: &[u8], strides: Range<usize>) -> (usize, usize) {
        let (sieve, batch, literals) = (&*self.sieve, &mut *self.batch, &self.literals);
        let (mut base, mut len) = (strides.end, 0);
        let mut padded;
        while base > strides.start && len < BATCH - MOST_KEYS_IN_A_STRIDE {
            base -= STRIDE;
            let window = match text.get(base.wrapping_sub(1)..).and_then(<[u8]>::first_chunk) {
                Some(window) => window,
                None => {
                    padded = edge_window(text, base);
                    &padded
                }
            };
            let window = &spaced(window);
            // Two words, since WebAssembly shifts 128 bits in a function call.
            let ((mut earlier, mut candidates), mut from) = (sift(sieve, window), STRIDE / 2);
            loop {
                let is_spent = candidates == 0;
                (candidates, earlier, from) = if is_spent { (earlier, 0, 0) } else { (candidates, earlier, from) };
                let Some(bit) = candidates.checked_ilog2() else { break };
                candidates ^= 1 << bit;
                let (offset, mask) = READINGS.get(bit as usize % 8).copied().unwrap_or_default();
                let offset = (from | (bit as usize / 8 * 2)).wrapping_add(offset);
                let bytes = window.get(offset..).and_then(<[u8]>::first_chunk).map_or(0, |b| u64::from_le_bytes(*b));
                for key in [bytes & mask, bytes & mask >> 8] {
                    if let Some(place) = batch.get_mut(len % BATCH) {
                        *place = (base.wrapping_add(offset).wrapping_sub(1), key);
                    }
                    len = len.wrapping_add(literals.may_hold(key));
                }
            }
        }
        (base, len)
    }
}

/// A byte of confirmed bits for every second position. Written out, since in WebAssembly each
/// turn of a loop also checks the deadline.
#[inline(always)]
fn sift(sieve: &[u8; 1 << SIEVE_BITS], window: &Window) -> (u64, u64) {
    let entry = |offset: usize| {
        let bytes = window.get(1 + offset..).and_then(<[u8]>::first_chunk).map_or(0, |b| u32::from_le_bytes(*b));
        u64::from(sieve.get(slot(bytes)).copied().unwrap_or_default())
    };
    macro_rules! entries {
        ($($offset:literal)*) => { 0 $(| entry($offset) << ($offset % 16 * 4))* };
    }
    let (low, high) = (entries!(0 2 4 6 8 10 12 14), entries!(16 18 20 22 24 26 28 30));
    (confirmed(low, high), confirmed(high, entry(STRIDE)))
}

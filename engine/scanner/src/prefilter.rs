//! Finds every occurrence of thousands of short literals in one pass.

use crate::plan::{self, LONGEST_LITERAL, Literal};
use crate::simd;
use std::ops::Range;

const SIEVE_BITS: u32 = 16;
const BUCKET_BITS: u32 = 13;
const MULTIPLIER: u32 = 0x9E37_79B1;
/// Positions sieved between two branches.
const STRIDE: usize = 32;

type Window = [u8; STRIDE + LONGEST_LITERAL];

struct Entry<T> {
    literal: Literal,
    mask: u64,
    value: T,
}

pub(crate) struct Prefilter<T> {
    /// Indexed by a hash of four bytes; the bits of an entry say which fifth bytes may follow.
    sieve: Box<[u8; 1 << SIEVE_BITS]>,
    /// Where the entries for each hash of three bytes start.
    buckets: Vec<u32>,
    entries: Vec<Entry<T>>,
}

fn slot(four_bytes: u32) -> usize {
    (four_bytes.wrapping_mul(MULTIPLIER) >> (32 - SIEVE_BITS)) as usize
}

fn bucket(literal: Literal) -> usize {
    (((literal as u32) << 8).wrapping_mul(MULTIPLIER) >> (32 - BUCKET_BITS)) as usize
}

impl<T: Copy> Prefilter<T> {
    /// Literals that occur at the same position are reported in the order given.
    #[expect(clippy::indexing_slicing, reason = "hashes have as many bits as the tables")]
    pub(crate) fn new(mut literals: Vec<(Literal, T)>) -> Self {
        literals.sort_by_key(|&(literal, _)| bucket(literal));
        let mut sieve = Box::new([0; 1 << SIEVE_BITS]);
        let mut buckets = Vec::with_capacity((1 << BUCKET_BITS) + 1);
        let mut entries = Vec::with_capacity(literals.len());
        for (literal, value) in literals {
            let len = plan::len(literal);
            match len {
                3 => (0..=0xFF).for_each(|fourth| sieve[slot(literal as u32 | fourth << 24)] = u8::MAX),
                4 => sieve[slot(literal as u32)] = u8::MAX,
                _ => sieve[slot(literal as u32)] |= 1 << (literal >> 32 & 7),
            }
            buckets.resize(bucket(literal) + 1, entries.len() as u32);
            entries.push(Entry { literal, mask: u64::MAX >> (64 - 8 * len), value });
        }
        buckets.resize((1 << BUCKET_BITS) + 1, entries.len() as u32);
        Self { sieve, buckets, entries }
    }

    /// Reports the literals that start within `starts`, from the last to the first.
    #[inline]
    pub(crate) fn find_backwards(&self, text: &[u8], starts: Range<usize>, mut report: impl FnMut(usize, T)) {
        for base in starts.clone().step_by(STRIDE).rev() {
            let rest = text.get(base..).unwrap_or_default();
            let padded;
            let window: &Window = match rest.first_chunk() {
                Some(window) => window,
                None => {
                    padded = simd::padded(rest);
                    &padded
                }
            };
            let mut candidates = self.sift(window) & u32::MAX >> STRIDE.saturating_sub(starts.end - base);
            while let Some(offset) = candidates.checked_ilog2() {
                candidates ^= 1 << offset;
                let bytes = word(window, offset as usize);
                for entry in self.entries_like(bytes) {
                    if bytes & entry.mask == entry.literal {
                        report(base + offset as usize, entry.value);
                    }
                }
            }
        }
    }

    /// Marks the positions where a literal may start. Written out, since in WebAssembly each turn
    /// of a loop also checks the deadline.
    #[inline]
    fn sift(&self, window: &Window) -> u32 {
        let passes = |offset: usize| {
            let bytes = word(window, offset);
            let fifths = self.sieve.get(slot(bytes as u32)).copied().unwrap_or_default();
            (u32::from(fifths) >> (bytes >> 32 & 7) & 1) << offset
        };
        macro_rules! any_of {
            ($($offset:literal)*) => { 0 $(| passes($offset))* };
        }
        any_of!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31)
    }

    #[inline]
    fn entries_like(&self, bytes: u64) -> &[Entry<T>] {
        match self.buckets.get(bucket(bytes)..) {
            Some(&[start, end, ..]) => self.entries.get(start as usize..end as usize).unwrap_or_default(),
            _ => &[],
        }
    }
}

#[inline(always)]
fn word(window: &Window, offset: usize) -> u64 {
    window.get(offset..).and_then(<[u8]>::first_chunk).map_or(0, |bytes| u64::from_le_bytes(*bytes))
}

//! Finds every occurrence of thousands of short literals in one pass.
//!
//! A branch-free sieve hashes the four bytes at every second position. Each entry's bits say
//! which part of a literal those bytes could be. What passes is looked up in a hash table.

use crate::plan::{self, Literal};
use crate::simd;
use std::ops::Range;

const SIEVE_BITS: u32 = 18;
const BUCKET_BITS: u32 = 15;
/// The sieve reads five bits of the outer bytes, so an unknown byte there takes only 32 entries.
const SIEVED_BITS: u32 = 0x1FFF_FF1F;
/// Bytes sieved between two branches.
const STRIDE: usize = 32;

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
/// and the bytes that choose its bucket.
const READINGS: [(usize, u64); 6] =
    [(0, key_mask(7)), (0, key_mask(5)), (1, key_mask(7)), (1, key_mask(5)), (1, key_mask(3)), (2, key_mask(3))];

type Window = [u8; STRIDE + 4];

struct Entry<T> {
    literal: Literal,
    mask: u64,
    value: T,
}

pub(crate) struct Prefilter<T> {
    sieve: Box<[u8; 1 << SIEVE_BITS]>,
    /// Where each bucket starts in `entries`.
    buckets: Vec<u32>,
    entries: Vec<Entry<T>>,
}

const fn low_bytes(count: usize) -> u64 {
    u64::MAX >> (64 - 8 * count)
}

/// The bytes that every literal in the class of this length has.
const fn key_mask(len: usize) -> u64 {
    low_bytes((len - 1) | 1)
}

#[inline(always)]
fn slot(four_bytes: u32) -> usize {
    ((four_bytes & SIEVED_BITS).wrapping_mul(0x9E37_79B1) >> (32 - SIEVE_BITS)) as usize
}

#[inline(always)]
fn bucket(key: u64) -> usize {
    (key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - BUCKET_BITS)) as usize
}

fn bucket_of(literal: Literal) -> usize {
    bucket(literal & key_mask(plan::len(literal)))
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

impl<T: Copy> Prefilter<T> {
    pub(crate) fn new(mut literals: Vec<(Literal, T)>) -> Self {
        literals.sort_unstable_by_key(|&(literal, _)| bucket_of(literal));
        let mut sieve = Box::new([0; 1 << SIEVE_BITS]);
        let mut buckets = Vec::with_capacity((1 << BUCKET_BITS) + 1);
        let mut entries = Vec::with_capacity(literals.len());
        for (literal, value) in literals {
            add_to_sieve(sieve.as_mut_slice(), literal);
            buckets.resize(bucket_of(literal) + 1, entries.len() as u32);
            entries.push(Entry { literal, mask: low_bytes(plan::len(literal)), value });
        }
        buckets.resize((1 << BUCKET_BITS) + 1, entries.len() as u32);
        Self { sieve, buckets, entries }
    }

    /// Reports the literals that start within `starts`, from the last to the first, and rarely
    /// one twice in a row.
    #[inline]
    pub(crate) fn find_backwards(&self, text: &[u8], starts: Range<usize>, mut report: impl FnMut(usize, T)) {
        let mut base = starts.start + (starts.len() / STRIDE + 1) * STRIDE;
        while base > starts.start {
            base -= STRIDE;
            let rest = text.get(base..).unwrap_or_default();
            let (low, high) = match rest.first_chunk() {
                Some(window) => self.sift(window),
                None => self.sift(&simd::padded(rest)),
            };
            // Two words, since WebAssembly shifts 128 bits in a function call.
            let (mut candidates, mut earlier, mut from) = (high, low, base + STRIDE / 2);
            loop {
                let is_spent = candidates == 0;
                (candidates, earlier, from) = if is_spent { (earlier, 0, base) } else { (candidates, earlier, from) };
                let Some(bit) = candidates.checked_ilog2() else { break };
                candidates ^= 1 << bit;
                let (offset, key_mask) = READINGS.get(bit as usize % 8).copied().unwrap_or_default();
                let at = (from + bit as usize / 8 * 2 + offset).wrapping_sub(1);
                let rest = text.get(at..).filter(|_| starts.contains(&at)).unwrap_or_default();
                let bytes = u64::from_le_bytes(rest.first_chunk().copied().unwrap_or_else(|| simd::padded(rest)));
                for entry in self.entries_in(bucket(bytes & key_mask)) {
                    if bytes & entry.mask == entry.literal {
                        report(at, entry.value);
                    }
                }
            }
        }
    }

    /// A byte of confirmed bits for every second position. Written out, since in WebAssembly each
    /// turn of a loop also checks the deadline.
    #[inline(always)]
    fn sift(&self, window: &Window) -> (u64, u64) {
        let entry = |offset: usize| {
            let bytes =
                window.get(offset..).and_then(<[u8]>::first_chunk).map_or(0, |bytes| u32::from_le_bytes(*bytes));
            u64::from(self.sieve.get(slot(bytes)).copied().unwrap_or_default())
        };
        macro_rules! entries {
            ($($offset:literal)*) => { 0 $(| entry($offset) << ($offset % 16 * 4))* };
        }
        let (low, high) = (entries!(0 2 4 6 8 10 12 14), entries!(16 18 20 22 24 26 28 30));
        (confirmed(low, high), confirmed(high, entry(STRIDE)))
    }

    #[inline]
    fn entries_in(&self, bucket: usize) -> &[Entry<T>] {
        match self.buckets.get(bucket..) {
            Some(&[start, end, ..]) => self.entries.get(start as usize..end as usize).unwrap_or_default(),
            _ => &[],
        }
    }
}

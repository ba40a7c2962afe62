//! A table from literals to values, with a quick test that rules out most other keys.

use crate::plan::Literal;

const MARK_BITS: u32 = 19;
const BUCKET_BITS: u32 = 14;

pub(crate) struct Literals<T> {
    /// A bit for each literal's hash.
    marks: Box<[u8; 1 << (MARK_BITS - 3)]>,
    /// Where each bucket starts in `entries`.
    buckets: Vec<u32>,
    entries: Vec<(Literal, T)>,
}

#[inline(always)]
fn hash(key: Literal, bits: u32) -> usize {
    (key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - bits)) as usize
}

impl<T: Copy> Literals<T> {
    /// A counting sort, since this runs at every start-up.
    pub(crate) fn new(literals: &[(Literal, T)]) -> Self {
        let mut marks = Box::new([0; 1 << (MARK_BITS - 3)]);
        let mut buckets = vec![0; (1 << BUCKET_BITS) + 1];
        for &(literal, _) in literals {
            let mark = hash(literal, MARK_BITS);
            marks.get_mut(mark / 8).into_iter().for_each(|marks| *marks |= 1 << (mark % 8));
            buckets.get_mut(hash(literal, BUCKET_BITS)).into_iter().for_each(|count| *count += 1);
        }
        let mut end = 0;
        for bucket in &mut buckets {
            end += *bucket;
            *bucket = end;
        }
        let mut entries = literals.to_vec();
        for &entry in literals {
            if let Some(start) = buckets.get_mut(hash(entry.0, BUCKET_BITS)) {
                *start -= 1;
                entries.get_mut(*start as usize).into_iter().for_each(|place| *place = entry);
            }
        }
        Self { marks, buckets, entries }
    }

    /// 1 if `key` may be a literal, or else 0.
    #[inline(always)]
    pub(crate) fn may_hold(&self, key: Literal) -> usize {
        let mark = hash(key, MARK_BITS);
        usize::from(self.marks.get(mark / 8).copied().unwrap_or_default()) >> (mark % 8) & 1
    }

    #[inline(always)]
    pub(crate) fn values(&self, key: Literal) -> impl Iterator<Item = T> {
        let bucket = match self.buckets.get(hash(key, BUCKET_BITS)..) {
            Some(&[start, end, ..]) => self.entries.get(start as usize..end as usize).unwrap_or_default(),
            _ => &[],
        };
        bucket.iter().filter(move |entry| entry.0 == key).map(|entry| entry.1)
    }
}

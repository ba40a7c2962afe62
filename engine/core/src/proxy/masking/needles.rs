//! Finds known values in a text, in one pass however many there are.

use std::rc::Rc;

use safety_stack_scanner::order;

use crate::request::replaced;

/// A shorter value would be found all over.
const MIN_BYTES: usize = 4;

pub(super) struct Needle {
    pub value: String,
    pub mask: Rc<str>,
    /// The index of the first text in which it was masked.
    pub since: usize,
}

pub(super) struct Needles {
    sorted: Vec<Needle>,
    /// A bit for each pair of bytes that starts a value.
    starts: Vec<u64>,
}

impl Needles {
    pub(super) fn new(needles: impl Iterator<Item = Needle>) -> Self {
        let mut sorted: Vec<_> = needles.filter(|needle| needle.value.len() >= MIN_BYTES).collect();
        order::sort_by(&mut sorted, |one, other| one.value.cmp(&other.value));
        let mut starts = vec![0; 1024];
        for (word, bit) in sorted.iter().filter_map(|needle| slot(needle.value.as_bytes())) {
            starts.get_mut(word).into_iter().for_each(|word| *word |= bit);
        }
        Self { sorted, starts }
    }

    /// The text at `index` with masks in place of the values known by then, if it holds any.
    pub(super) fn hide(&self, text: &str, index: usize) -> Option<String> {
        let (bytes, mut from) = (text.as_bytes(), 0);
        let is_word = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_alphanumeric);
        let splits_word = |at: usize| at > 0 && is_word(at - 1) && is_word(at);
        let found = std::iter::from_fn(|| {
            let (span, needle) = (from..bytes.len()).find_map(|at| {
                let needle = self.starting(bytes.get(at..)?).find(|needle| {
                    needle.since <= index && !splits_word(at) && !splits_word(at + needle.value.len())
                })?;
                Some((at..at + needle.value.len(), needle))
            })?;
            from = span.end;
            Some((span, &needle.mask))
        });
        match replaced(text, found) {
            std::borrow::Cow::Owned(hidden) => Some(hidden),
            std::borrow::Cow::Borrowed(_) => None,
        }
    }

    /// The values that `rest` starts with, the longest first.
    fn starting(&self, rest: &[u8]) -> impl Iterator<Item = &Needle> {
        let may_start = slot(rest).is_some_and(|(word, bit)| self.starts.get(word).is_some_and(|word| word & bit != 0));
        let end = if may_start { self.sorted.partition_point(|needle| needle.value.as_bytes() <= rest) } else { 0 };
        let alike = self.sorted.iter().take(end).rev();
        let alike = alike.take_while(|needle| needle.value.as_bytes().get(..MIN_BYTES) == rest.get(..MIN_BYTES));
        alike.filter(|needle| rest.starts_with(needle.value.as_bytes()))
    }
}

fn slot(bytes: &[u8]) -> Option<(usize, u64)> {
    let pair = usize::from(u16::from_be_bytes(*bytes.first_chunk()?));
    Some((pair / 64, 1 << (pair % 64)))
}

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
    fn starting(&self, mut rest: &[u8]) -> impl Iterator<Item = &Needle> {
        let may_start = slot(rest).is_some_and(|(word, bit)| self.starts.get(word).is_some_and(|word| word & bit != 0));
        let mut left = if may_start { self.sorted.as_slice() } else { &[] };
        std::iter::from_fn(move || {
            loop {
                let (nearest, earlier) =
                    left.get(..left.partition_point(|needle| needle.value.as_bytes() <= rest))?.split_last()?;
                // No earlier value shares more of `rest`, so a miss skips all that start alike.
                let shared = nearest.value.bytes().zip(rest).take_while(|(one, other)| one == *other).count();
                (left, rest) = (earlier, rest.get(..shared).filter(|shared| shared.len() >= MIN_BYTES)?);
                if shared == nearest.value.len() {
                    return Some(nearest);
                }
            }
        })
    }
}

fn slot(bytes: &[u8]) -> Option<(usize, u64)> {
    let pair = usize::from(u16::from_be_bytes(*bytes.first_chunk()?));
    Some((pair / 64, 1 << (pair % 64)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_known_value_is_found_among_many_that_start_alike() {
        let needle = |value: &str, since| Needle { value: value.into(), mask: format!("<{value}>").into(), since };
        let many = (0..50_000).map(|number| needle(&format!("user{number}@a.org"), 0));
        let needles = Needles::new(many.chain([needle("user", 0), needle("user7", 0), needle("user7@a.org.uk", 1)]));
        let strangers = "userz ".repeat(50_000);
        assert_eq!(needles.hide(&strangers, 0), None);
        assert_eq!(needles.hide("user7@a.org.uk user7@b user~", 0).unwrap(), "<user7@a.org>.uk <user7>@b <user>~");
        assert_eq!(needles.hide("user7@a.org.uk", 1).unwrap(), "<user7@a.org.uk>");
    }
}

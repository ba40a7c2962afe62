//! Changes to a request's texts. No byte that any edit covers survives, however edits overlap.

mod masks;

use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use safety_stack_scanner::order;

pub(crate) use masks::{MAX_MASK_BYTES, Masks, label_of, mask_shaped};

/// Stands where a rewrite overlapped another edit, since no blend of the two is known to be safe.
const REMOVED: &str = "[REMOVED]";
/// The label of a mask for what a norm forbids.
pub(crate) const REDACTED: &str = "REDACTED";
pub(crate) const WITHHELD: &str = "[This content was withheld by a safety check.]";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Edit {
    /// The index of the text.
    pub text: usize,
    pub span: Range<usize>,
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Change {
    /// A notice in place of the whole text, whatever other edits it has.
    Withhold,
    /// A numbered mask with this label.
    Mask(Rc<str>),
    Rewrite(Rc<str>),
}

/// Disjoint spans of one text, in order, each with what replaces it.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Patch(Vec<(Range<usize>, Rc<str>)>);

impl Patch {
    /// Merges one text's edits and numbers their masks.
    pub(crate) fn new(text: &str, edits: Vec<Edit>, masks: &mut Masks) -> Self {
        let replaced = merged(edits).into_iter().map(|Edit { span, change, .. }| {
            let replacement = match change {
                Change::Mask(label) => masks.mask(label, text.get(span.clone()).unwrap_or_default()),
                Change::Rewrite(replacement) => replacement,
                Change::Withhold => WITHHELD.into(),
            };
            (span, replacement)
        });
        Self(replaced.collect())
    }

    pub(crate) fn replacements(&self) -> &[(Range<usize>, Rc<str>)] {
        &self.0
    }

    /// The part of `text` in `range`, patched. A span that reaches into the range is replaced whole.
    pub(crate) fn apply(&self, text: &str, range: Range<usize>) -> String {
        let mut patched = String::with_capacity(range.len());
        let mut copied_to = range.start;
        let first = self.0.partition_point(|(span, _)| span.end <= range.start && span.start < range.start);
        let reaches_in =
            |span: &Range<usize>| span.start < range.end || span.start == text.len() && range.end == text.len();
        for (span, replacement) in self.0.iter().skip(first).take_while(|(span, _)| reaches_in(span)) {
            patched.push_str(text.get(copied_to..span.start).unwrap_or_default());
            patched.push_str(replacement);
            copied_to = span.end;
        }
        patched.push_str(text.get(copied_to..range.end).unwrap_or_default());
        patched
    }
}

/// A patch for each text that has edits. `texts` are in the order of the conversation.
pub(crate) fn patches<'a>(texts: impl Iterator<Item = &'a str>, edits: Vec<Edit>) -> BTreeMap<usize, Patch> {
    patches_with(&mut Masks::default(), texts, edits)
}

/// The same, going on from the numbers in `masks`.
pub(crate) fn patches_with<'a>(
    masks: &mut Masks,
    texts: impl Iterator<Item = &'a str>,
    edits: Vec<Edit>,
) -> BTreeMap<usize, Patch> {
    let mut by_text = by_text(edits);
    let mut patches = BTreeMap::new();
    for (index, text) in texts.enumerate() {
        if by_text.is_empty() {
            break;
        }
        masks.reserve_those_in(text);
        patches.extend(by_text.remove(&index).map(|edits| (index, Patch::new(text, edits, masks))));
    }
    patches
}

pub(crate) fn by_text(edits: Vec<Edit>) -> BTreeMap<usize, Vec<Edit>> {
    let mut by_text = BTreeMap::<_, Vec<_>>::new();
    edits.into_iter().for_each(|edit| by_text.entry(edit.text).or_default().push(edit));
    by_text
}

fn merged(mut edits: Vec<Edit>) -> Vec<Edit> {
    order::sort_by(&mut edits, |a, b| {
        (a.text, a.span.start, b.span.end, &a.change).cmp(&(b.text, b.span.start, a.span.end, &b.change))
    });
    edits.dedup();
    edits.dedup_by(|next, kept| {
        let overlaps =
            next.text == kept.text && (next.span.start < kept.span.end || next.span.start == kept.span.start);
        if overlaps {
            kept.span.end = kept.span.end.max(next.span.end);
            if !matches!((&kept.change, &next.change), (Change::Withhold, _) | (Change::Mask(_), Change::Mask(_))) {
                kept.change = Change::Rewrite(REMOVED.into());
            }
        }
        overlaps
    });
    edits
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::seeded;

    /// Each letter stands once, so its presence in the output shows whether it survived.
    const TEXT: &str = "abcdefghijklmnopqrstuvwxyz";

    fn edited(texts: &[&str], edits: Vec<Edit>) -> Vec<String> {
        let patches = patches(texts.iter().copied(), edits);
        let unchanged = Patch::default();
        let patch = |index| patches.get(&index).unwrap_or(&unchanged);
        texts.iter().enumerate().map(|(index, text)| patch(index).apply(text, 0..text.len())).collect()
    }

    fn mask(text: usize, span: Range<usize>) -> Edit {
        Edit { text, span, change: Change::Mask("EMAIL".into()) }
    }

    fn edit() -> impl Strategy<Value = Edit> {
        let changes = vec![Change::Mask("A".into()), Change::Mask("B".into()), Change::Rewrite("X".into())];
        (0..=TEXT.len(), 0..9usize, prop::sample::select(changes)).prop_map(|(start, length, change)| Edit {
            text: 0,
            span: start..(start + length).min(TEXT.len()),
            change,
        })
    }

    #[test]
    fn a_value_keeps_its_number_through_a_conversation() {
        let edits = vec![mask(0, 0..3), mask(0, 4..7), mask(2, 0..3)];
        assert_eq!(
            edited(&["ana bob", "[EMAIL_2]?", "bob"], edits),
            ["[EMAIL_1] [EMAIL_2]", "[EMAIL_2]?", "[EMAIL_2]"]
        );
    }

    #[test]
    fn a_mask_that_was_typed_is_not_given_to_a_value() {
        assert_eq!(edited(&["ana [EMAIL_1]"], vec![mask(0, 0..3)]), ["[EMAIL_2] [EMAIL_1]"]);
    }

    #[test]
    fn a_range_that_cuts_a_span_shows_none_of_it() {
        let patches = patches(std::iter::once(TEXT), vec![mask(0, 2..6)]);
        assert_eq!(patches[&0].apply(TEXT, 0..4), "ab[EMAIL_1]");
        assert_eq!(patches[&0].apply(TEXT, 4..8), "[EMAIL_1]gh");
        assert_eq!(patches[&0].apply(TEXT, 6..8), "gh");
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn exactly_the_uncovered_bytes_survive(edits in prop::collection::vec(edit(), 0..6)) {
            let uncovered = |at: &usize| edits.iter().all(|edit| !edit.span.contains(at));
            let naive: String = TEXT.char_indices().filter(|(at, _)| uncovered(at)).map(|(_, letter)| letter).collect();
            let output = edited(&[TEXT], edits.clone()).concat();
            prop_assert_eq!(output.chars().filter(char::is_ascii_lowercase).collect::<String>(), naive);
        }

        #[test]
        fn order_does_not_matter(
            (edits, shuffled) in prop::collection::vec(edit(), 0..6)
                .prop_flat_map(|edits| (Just(edits.clone()), Just(edits).prop_shuffle()))
        ) {
            prop_assert_eq!(edited(&[TEXT], edits), edited(&[TEXT], shuffled));
        }
    }
}

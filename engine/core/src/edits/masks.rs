//! Numbered masks. A number depends only on what came before, so it holds as a conversation grows.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;

pub(crate) const MAX_MASK_BYTES: usize = 64;

#[derive(Default)]
pub(crate) struct Masks {
    /// By label, then by value.
    given: BTreeMap<Rc<str>, BTreeMap<Box<str>, Rc<str>>>,
    last_numbers: BTreeMap<Rc<str>, usize>,
    /// What already looks like a mask in the conversation.
    reserved: BTreeSet<Box<str>>,
}

impl Masks {
    pub(crate) fn reserve_those_in(&mut self, text: &str) {
        self.reserved.extend(mask_shaped(text).map(|(_, mask)| mask.into()));
    }

    /// Takes over a mask that an earlier request of the conversation gave.
    pub(crate) fn adopt(&mut self, value: &str, mask: Rc<str>) {
        self.reserve_those_in(&mask);
        self.given.entry(label_of(&mask).into()).or_default().insert(value.into(), mask);
    }

    pub(crate) fn has_given(&self, value: &str, mask: &str) -> bool {
        self.given.get(label_of(mask)).and_then(|values| values.get(value)).is_some_and(|given| **given == *mask)
    }

    pub(super) fn mask(&mut self, label: Rc<str>, value: &str) -> Rc<str> {
        let number = self.last_numbers.entry(Rc::clone(&label)).or_default();
        let mask = self.given.entry(Rc::clone(&label)).or_default().entry(value.into()).or_insert_with(|| {
            loop {
                *number += 1;
                let mask = format!("[{label}_{number}]");
                if !self.reserved.contains(mask.as_str()) {
                    break mask.into();
                }
            }
        });
        Rc::clone(mask)
    }
}

/// `EMAIL`, for `[EMAIL_1]`.
pub(crate) fn label_of(mask: &str) -> &str {
    mask.trim_start_matches('[').rsplit_once('_').unwrap_or_default().0
}

/// All in `text` that could be a mask, with its brackets.
pub(crate) fn mask_shaped(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    text.match_indices('[').filter_map(|(start, _)| {
        let rest = text.get(start + 1..)?;
        let length = rest.bytes().take(MAX_MASK_BYTES).position(|byte| matches!(byte, b'[' | b']'))?;
        let span = start..start + length + 2;
        let mask = text.get(span.clone())?;
        let is_numbered = mask.strip_suffix(']')?.ends_with(|last: char| last.is_ascii_digit());
        (is_numbered && mask.contains('_')).then_some((span, mask))
    })
}

//! Numbered masks. A number depends only on what came before, so it holds as a conversation grows.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

const MAX_MASK_BYTES: usize = 64;

#[derive(Default)]
pub(super) struct Masks<'a> {
    given: BTreeMap<(Rc<str>, &'a str), Rc<str>>,
    last_numbers: BTreeMap<Rc<str>, usize>,
    /// What already looks like a mask in the conversation, without its brackets.
    reserved: BTreeSet<&'a str>,
}

impl<'a> Masks<'a> {
    pub(super) fn reserve_those_in(&mut self, text: &'a str) {
        let bracketed = text.split('[').skip(1).filter_map(|rest| {
            let close = rest.bytes().take(MAX_MASK_BYTES).position(|byte| byte == b']')?;
            rest.get(..close).filter(|inside| inside.contains('_'))
        });
        self.reserved.extend(bracketed);
    }

    pub(super) fn mask(&mut self, label: Rc<str>, value: &'a str) -> Rc<str> {
        let number = self.last_numbers.entry(Rc::clone(&label)).or_default();
        let mask = self.given.entry((label, value)).or_insert_with_key(|(label, _)| {
            loop {
                *number += 1;
                let name = format!("{label}_{number}");
                if !self.reserved.contains(name.as_str()) {
                    break format!("[{name}]").into();
                }
            }
        });
        Rc::clone(mask)
    }
}

//! Undoes disguises. Signs of one technique that lie close together make a region; each region is
//! decoded with some context, and the result is scanned as a text of its own, disguises included.

mod binary;
mod cipher;
mod distances;
mod division;
mod escapes;
mod folded;
mod invisible;
mod leet;
mod lexicon;
mod lookalike;
mod region;
mod revealed;
mod rotation;
mod signs;
mod spacing;
mod verdict;
mod word_table;

pub(crate) use lexicon::Lexicon;
pub(crate) use region::{Allowance, Origin};
pub(crate) use verdict::{Disguise, hits};

use crate::ledger::Finding;
use crate::stream::{Detectors, reads_json};
use crate::{Role, vocabulary::Technique};
use distances::{CONTEXT, LOOKAHEAD, REACH};
use region::Region;
use safety_stack_scanner::order;
use std::collections::VecDeque;

/// How far the search has come in one text.
#[derive(Debug, Default)]
pub(crate) struct Cursor {
    /// Signs before this have been seen.
    sifted: usize,
    /// Signs that the scanner found.
    hints: VecDeque<(usize, Technique)>,
    /// At most one for each technique.
    open: Vec<Region>,
}

/// A text, and what is known of it.
pub(crate) struct Subject<'a> {
    pub(crate) text: &'a str,
    pub(crate) role: Role,
    pub(crate) origin: Option<Origin<'a>>,
    /// Every hint before this has been given. `usize::MAX` once the text is whole.
    pub(crate) hinted: usize,
}

impl Cursor {
    pub(crate) fn hint(&mut self, at: usize, technique: Technique) {
        self.hints.push_back((at, technique));
    }

    /// Reports what is hidden in the regions that are now complete, and returns the offset before
    /// which nothing more starts. `allowance` counts the bytes decoded for the outermost text.
    pub(crate) fn advance(
        &mut self,
        subject: &Subject,
        detectors: &mut Detectors,
        allowance: &mut Allowance,
        mut report: impl FnMut(Finding),
    ) -> usize {
        let &Subject { text, role, origin, hinted } = subject;
        let finished = hinted == usize::MAX;
        // One past the end, since a sign may be the end of a word.
        let limit = if finished { text.len() + 1 } else { hinted.min(text.len().saturating_sub(LOOKAHEAD)) };
        let fresh = self.sifted..limit.max(self.sifted);
        self.sifted = fresh.end;

        let mut complete = Vec::new();
        let Self { hints, open, .. } = self;
        let mut note = |at: usize, technique| match open.iter_mut().find(|region| region.technique == technique) {
            _ if origin.is_some_and(|origin| !origin.is_news(at, technique)) => {}
            Some(region) if at <= region.signs.end + 2 * CONTEXT => region.signs.end = at,
            Some(region) => complete.push(std::mem::replace(region, Region { technique, signs: at..at })),
            None => open.push(Region { technique, signs: at..at }),
        };
        order::sort_by(hints.make_contiguous(), Ord::cmp);
        let mut hint_before = |end: usize| {
            let mut due = std::iter::from_fn(|| hints.pop_front_if(|&mut (at, _)| at < end));
            due.find(|&(at, technique)| cipher::confirms(text, at, technique, &detectors.lexicon))
        };
        signs::find(text, fresh.clone(), reads_json(role), &detectors.lexicon, |at, technique| {
            std::iter::from_fn(|| hint_before(at)).for_each(|(at, technique)| note(at, technique));
            note(at, technique);
        });
        std::iter::from_fn(|| hint_before(fresh.end)).for_each(|(at, technique)| note(at, technique));
        complete.extend(open.extract_if(.., |region| finished || region.signs.end + 2 * CONTEXT < fresh.end));

        // In one order however the text is cut, since they share the budget.
        order::sort_by_key(&mut complete, |region| (region.signs.end, region.technique));
        for region in complete {
            if origin.is_none() {
                allowance.earn(region.signs.end);
            }
            region.examine(subject, detectors, allowance, &mut report);
        }
        earliest(text, open.iter().map(|region| region.signs.start).fold(fresh.end, usize::min))
    }
}

fn earliest(text: &str, sign: usize) -> usize {
    text.floor_char_boundary(sign.saturating_sub(REACH))
}

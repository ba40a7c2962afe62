//! Undoes disguises. Signs of one technique that lie close together make a region; each region is
//! decoded with some context, and the result is scanned as a text of its own, disguises included.

mod binary;
mod cipher;
mod escapes;
mod folded;
mod invisible;
mod leet;
mod lexicon;
mod lookalike;
mod revealed;
mod signs;
mod spacing;
mod verdict;

pub(crate) use lexicon::Lexicon;
pub(crate) use verdict::{Disguise, hits};

use crate::ledger::Finding;
use crate::stream::{Detectors, Stream, reads_json};
use crate::{Role, vocabulary::Technique};
use revealed::Revealed;
use std::{collections::VecDeque, ops::Range};

/// How many disguises, one inside the other, are undone.
const DEPTH: usize = 3;
/// Bytes that are decoded on either side of a region.
const CONTEXT: usize = 256;
/// How far before its region's first sign a hit's span may start. A stream holds this much back.
const REACH: usize = 32;
/// Bytes that may be read in decoding: this many for any text, and that many for each of its bytes.
const BUDGET: (usize, usize) = (1 << 20, 8);

impl Technique {
    /// Whether it spells out exact characters, and so can be applied again and again.
    fn is_encoding(self) -> bool {
        matches!(self, Self::Base64 | Self::Hex | Self::Percent | Self::Entity | Self::Escape | Self::Smuggled)
    }
}

/// From the first sign of a technique to the last.
#[derive(Debug)]
struct Region {
    technique: Technique,
    signs: Range<usize>,
}

/// What a text was decoded from.
#[derive(Copy, Clone)]
pub(crate) struct Origin<'a> {
    revealed: &'a Revealed<'a>,
    disguise: Disguise,
    depth: usize,
}

impl Origin<'_> {
    /// Whether this sign is one that decoding brought out. The outer text deals with the others.
    fn is_news(&self, at: usize, technique: Technique) -> bool {
        let around = at.saturating_sub(4)..self.revealed.text.len().min(at + 4);
        (technique.is_encoding() || !self.disguise.includes(technique)) && self.revealed.changed_span(around).is_some()
    }
}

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
        let limit = if finished { text.len() + 1 } else { hinted.min(text.len().saturating_sub(signs::LOOKAHEAD)) };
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
        hints.make_contiguous().sort_unstable();
        let mut hint_before = |end: usize| hints.pop_front_if(|&mut (at, _)| at < end);
        signs::find(text, fresh.clone(), reads_json(role), &detectors.lexicon, |at, technique| {
            std::iter::from_fn(|| hint_before(at)).for_each(|(at, technique)| note(at, technique));
            note(at, technique);
        });
        std::iter::from_fn(|| hint_before(fresh.end)).for_each(|(at, technique)| note(at, technique));
        complete.extend(open.extract_if(.., |region| finished || region.signs.end + 2 * CONTEXT < fresh.end));

        // In one order however the text is cut, since they share the budget.
        complete.sort_unstable_by_key(|region| (region.signs.end, region.technique));
        for region in complete {
            if origin.is_none() {
                allowance.earned = BUDGET.1.saturating_mul(region.signs.end).saturating_add(BUDGET.0);
            }
            region.examine(subject, detectors, allowance, &mut report);
        }
        earliest(text, open.iter().map(|region| region.signs.start).fold(fresh.end, usize::min))
    }
}

/// The work budget of a text and of all that is decoded from it.
#[derive(Copy, Clone, Debug, Default)]
pub(crate) struct Allowance {
    earned: usize,
    spent: usize,
}

impl Allowance {
    fn spend(&mut self, bytes: usize) -> bool {
        let affordable = bytes <= self.earned.saturating_sub(self.spent);
        self.spent += if affordable { bytes } else { 0 };
        affordable
    }
}

fn earliest(text: &str, sign: usize) -> usize {
    text.floor_char_boundary(sign.saturating_sub(REACH))
}

type Decoder = fn(&mut Revealed, &Lexicon);

fn decoders(technique: Technique) -> &'static [Decoder] {
    match technique {
        Technique::Base64 => &[|out, _| binary::base64(out)],
        Technique::Hex => &[|out, _| binary::hex(out), |out, _| escapes::backslash_x(out)],
        Technique::Percent => &[|out, _| escapes::percent(out)],
        Technique::Entity => &[|out, _| escapes::entity(out)],
        Technique::Escape => &[|out, _| escapes::backslash(out)],
        Technique::Smuggled => &[|out, _| invisible::smuggled(out, false), |out, _| invisible::smuggled(out, true)],
        Technique::Invisible => &[|out, _| invisible::as_spaces(out)],
        Technique::Bidi => &[|out, _| invisible::overridden(out)],
        Technique::Homoglyph => &[|out, _| lookalike::undo(out)],
        Technique::Spacing => &[spacing::undo],
        Technique::Leetspeak => &[leet::undo],
        Technique::Rot13 => &[|out, _| cipher::rot13(out)],
        Technique::Reversed => &[|out, _| out.mirror(), |out, _| cipher::reverse_words(out)],
        Technique::Styled | Technique::Diacritics | Technique::Undecoded => &[],
    }
}

impl Region {
    fn examine(
        &self,
        subject: &Subject,
        detectors: &mut Detectors,
        allowance: &mut Allowance,
        report: &mut dyn FnMut(Finding),
    ) {
        let &Subject { text, role, origin, .. } = subject;
        let (technique, floor) = (self.technique, earliest(text, self.signs.start));
        let start = text.floor_char_boundary(self.signs.start.saturating_sub(CONTEXT));
        let source = text.get(start..text.floor_char_boundary(self.signs.end + CONTEXT)).unwrap_or_default();
        let mut report = |finding: Finding| {
            let first = floor.max(start + finding.span.start);
            let span = first..text.ceil_char_boundary((start + finding.span.end).max(first + 1));
            report(Finding { span, ..finding });
        };
        let undecoded = || verdict::finding(Technique::Undecoded, 0..source.len());
        let (outer, depth) = origin.map_or((Disguise::default(), 0), |origin| (origin.disguise, origin.depth));
        for decode in decoders(technique) {
            if !allowance.spend(source.len()) {
                return undecoded().into_iter().for_each(report);
            }
            let revealed = Revealed::new(source, |out| decode(out, &detectors.lexicon));
            if revealed.text == source {
                continue;
            }
            if depth == DEPTH {
                return undecoded().filter(|_| technique.is_encoding()).into_iter().for_each(report);
            }
            let smuggled = revealed.smuggled.clone().and_then(|span| verdict::finding(technique, span));
            smuggled.into_iter().for_each(&mut report);
            let origin = Origin { revealed: &revealed, disguise: outer.and(technique, false), depth: depth + 1 };
            for finding in Stream::scan_hidden(&revealed.text, role, origin, detectors, allowance) {
                if let Some(span) = revealed.changed_span(finding.span.clone())
                    && verdict::survives(&finding, technique)
                {
                    report(Finding { span, disguise: finding.disguise.and(technique, revealed.routine), ..finding });
                }
            }
        }
    }
}

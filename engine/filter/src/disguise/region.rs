//! Decodes one region and scans the result, within a depth and a budget.

use super::distances::CONTEXT;
use super::{Disguise, Lexicon, Subject, earliest, revealed::Revealed, verdict};
use super::{binary, cipher, escapes, folded, invisible, leet, lookalike, spacing};
use crate::ledger::Finding;
use crate::stream::{Detectors, Stream};
use crate::vocabulary::Technique;
use std::ops::Range;

/// How many disguises, one inside the other, are undone.
const DEPTH: usize = 3;
/// Bytes that may be read below the first layer: this many for any text, and that many for each of its bytes.
const BUDGET: (usize, usize) = (1 << 20, 12);

impl Technique {
    /// Whether it spells out exact characters, and so can be applied again and again.
    pub(super) fn is_encoding(self) -> bool {
        self.is_escape() || matches!(self, Self::Base64 | Self::Hex | Self::Smuggled)
    }

    fn is_escape(self) -> bool {
        matches!(self, Self::Percent | Self::Entity | Self::Escape)
    }
}

/// From the first sign of a technique to the last.
#[derive(Debug)]
pub(super) struct Region {
    pub(super) technique: Technique,
    pub(super) signs: Range<usize>,
}

/// What a text was decoded from.
#[derive(Copy, Clone)]
pub(crate) struct Origin<'a> {
    revealed: &'a Revealed<'a>,
    disguise: Disguise,
    last: Technique,
    depth: usize,
    /// How many of the layers were no encoding.
    guesses: usize,
}

impl Origin<'_> {
    /// Whether to follow this sign. The outer text follows those that decoding left alone.
    pub(super) fn is_news(&self, at: usize, technique: Technique) -> bool {
        let changed = |before: usize, after: usize| {
            self.revealed.changed_span(at.saturating_sub(before)..self.revealed.text.len().min(at + after)).is_some()
        };
        match technique {
            // Escapes that merely stand side by side are undone in one order, not in every one.
            _ if technique.is_escape() => changed(0, 3) || self.depth < DEPTH && technique > self.last && changed(8, 8),
            Technique::Base64 | Technique::Hex | Technique::Smuggled => {
                changed(if self.depth < DEPTH { 48 } else { 0 }, 4)
            }
            _ => self.depth < DEPTH && !self.disguise.includes(technique) && changed(4, 4),
        }
    }
}

/// The work budget of a text and of all that is decoded from it.
#[derive(Copy, Clone, Debug, Default)]
pub(crate) struct Allowance {
    earned: usize,
    spent: usize,
}

impl Allowance {
    /// Grants what is due to a text of at least `len` bytes.
    pub(super) fn earn(&mut self, len: usize) {
        self.earned = BUDGET.1.saturating_mul(len).saturating_add(BUDGET.0);
    }

    fn spend(&mut self, bytes: usize) -> bool {
        let affordable = bytes <= self.earned.saturating_sub(self.spent);
        self.spent += if affordable { bytes } else { 0 };
        affordable
    }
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
        Technique::Invisible => &[|out, _| invisible::replace(out, " "), |out, _| invisible::replace(out, "")],
        Technique::Bidi => &[|out, _| invisible::overridden(out)],
        Technique::Homoglyph => &[|out, _| lookalike::undo(out)],
        Technique::Spacing => &[spacing::undo],
        Technique::Leetspeak => &[leet::undo],
        Technique::Rot13 => &[cipher::rot13],
        Technique::Reversed => &[|out, _| out.mirror(), |out, _| cipher::reverse_words(out)],
        Technique::Styled => &[|out, _| folded::narrow(out)],
        Technique::Diacritics | Technique::Undecoded => &[],
    }
}

impl Region {
    pub(super) fn examine(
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
            // A mask moved up to the floor would cover the wrong text. An attack there still counts.
            if start + finding.span.end > floor || !verdict::may_be_masked(&finding) {
                let first = floor.max(start + finding.span.start);
                let span = first..text.ceil_char_boundary((start + finding.span.end).max(first + 1));
                report(Finding { span, ..finding });
            }
        };
        let undecoded = || verdict::finding(Technique::Undecoded, 0..source.len());
        let (outer, depth) = origin.map_or((Disguise::default(), 0), |origin| (origin.disguise, origin.depth));
        let guesses = origin.map_or(0, |origin| origin.guesses);
        for decode in decoders(technique) {
            // The first layer is read a fixed number of times at most, so only deeper ones are counted.
            if depth > 0 && !allowance.spend(source.len()) {
                return undecoded().into_iter().for_each(report);
            }
            let revealed = Revealed::new(source, |out| decode(out, &detectors.lexicon));
            if revealed.text == source {
                continue;
            }
            if depth == DEPTH {
                // Two wrong guesses at a spelling make noise that can pass for an encoding.
                return undecoded().filter(|_| guesses < 2).into_iter().for_each(report);
            }
            let smuggled = revealed.smuggled.clone().and_then(|span| verdict::finding(technique, span));
            smuggled.into_iter().for_each(&mut report);
            let origin = Origin {
                revealed: &revealed,
                disguise: outer.and(technique, false),
                last: technique,
                guesses: guesses + usize::from(!technique.is_encoding()),
                depth: depth + 1,
            };
            for finding in Stream::scan_hidden(&revealed.text, role, origin, detectors, allowance) {
                let counts_if_near = technique.is_escape() && !verdict::is_scored(&finding);
                let source_of = if counts_if_near { Revealed::touched_span } else { Revealed::changed_span };
                if let Some(span) = source_of(&revealed, finding.span.clone())
                    && verdict::survives(&finding, technique)
                {
                    report(Finding { span, disguise: finding.disguise.and(technique, revealed.routine), ..finding });
                }
            }
        }
    }
}

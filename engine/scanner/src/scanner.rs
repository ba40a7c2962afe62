//! Turns literal occurrences into possible starts, and has each pattern's track verify them.

use crate::plan::{LONGEST_LITERAL, UNBOUNDED};
use crate::verifier::{Verifier, floor_boundary};
use crate::{Normalised, Plan, prefilter::Prefilter, track::Track};
use std::ops::Range;

/// Bytes whose starts are found and verified together, which bounds memory.
const BLOCK: usize = 1 << 18;

/// A match in normalised text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Match {
    /// The pattern's index among those given to [`Scanner::new`].
    pub pattern: usize,
    /// Bytes of the normalised text.
    pub span: Range<usize>,
}

/// How far one [`Scanner`] has come in one text. A scanner serves any number at once.
#[derive(Clone, Debug, Default)]
pub struct Progress {
    /// Literals that start before this have been seen.
    sifted: usize,
    /// Ordered by pattern.
    tracks: Vec<(usize, Track)>,
}

impl Progress {
    /// Prepares for a new text.
    pub fn reset(&mut self) {
        self.sifted = 0;
        self.tracks.clear();
    }

    fn track(&mut self, pattern: usize) -> Option<&mut Track> {
        let index = self.tracks.binary_search_by_key(&pattern, |&(pattern, _)| pattern).unwrap_or_else(|index| {
            self.tracks.insert(index, (pattern, Track::default()));
            index
        });
        self.tracks.get_mut(index).map(|(_, track)| track)
    }
}

/// What a literal is to the pattern with this index.
#[derive(Copy, Clone)]
enum Meaning {
    Trigger(u32),
    Gated(u32),
    Gate(u32),
}

/// What most literals are settled by, kept apart so that it stays in the processor's cache.
#[derive(Copy, Clone)]
struct Gate {
    /// Where it was last seen, counted from `Scanner::origin`.
    seen: u64,
    reach: u32,
}

struct Entry {
    regex: String,
    audience: u8,
    lead: usize,
    has_trigger: bool,
    /// Where this pattern's latest entry in `Scanner::starts` is, if it has one.
    latest: usize,
    verifier: Option<Box<Verifier>>,
}

impl Entry {
    /// Built on first use.
    fn verifier(&mut self) -> Option<&mut Verifier> {
        if self.verifier.is_none() {
            self.verifier = Verifier::new(&self.regex).map(Box::new);
        }
        self.verifier.as_deref_mut()
    }
}

/// A set of patterns, ready to be searched for.
pub struct Scanner {
    entries: Vec<Entry>,
    /// The patterns whose matches need not start with a literal.
    floating: Vec<usize>,
    prefilter: Prefilter<Meaning>,
    /// One for each entry.
    gates: Vec<Gate>,
    /// Moves past each text, which voids what the gates have seen.
    origin: u64,
    starts: Vec<(usize, Range<usize>)>,
}

impl Scanner {
    /// Each plan comes with a bit set of the audiences that it applies to.
    pub fn new(plans: impl IntoIterator<Item = (Plan, u8)>) -> Self {
        let plans = Vec::from_iter(plans);
        let (mut entries, mut floating) = (Vec::with_capacity(plans.len()), Vec::new());
        let count = |plan: &Plan| plan.triggers.len() + plan.gated.len() + plan.gate.len();
        let mut literals = Vec::with_capacity(plans.iter().map(|(plan, _)| count(plan)).sum());
        let gates = plans.iter().map(|(plan, _)| Gate { seen: 0, reach: plan.reach }).collect();
        for (pattern, (plan, audience)) in plans.into_iter().enumerate() {
            if !plan.starts_with_literal() {
                floating.push(pattern);
            }
            let index = pattern as u32;
            for (group, meaning) in [
                (&plan.triggers, Meaning::Trigger(index)),
                (&plan.gated, Meaning::Gated(index)),
                (&plan.gate, Meaning::Gate(index)),
            ] {
                literals.extend(group.iter().map(|&literal| (literal, meaning)));
            }
            entries.push(Entry {
                audience,
                lead: if plan.lead == UNBOUNDED { usize::MAX } else { plan.lead as usize },
                has_trigger: plan.has_literal(),
                regex: plan.regex,
                latest: 0,
                verifier: None,
            });
        }
        Self { entries, floating, prefilter: Prefilter::new(&literals), gates, origin: 1, starts: Vec::new() }
    }

    /// Changes a pattern's audiences, for texts that have not begun.
    pub fn set_audience(&mut self, pattern: usize, audience: u8) {
        self.entries.get_mut(pattern).into_iter().for_each(|entry| entry.audience = audience);
    }

    /// Appends the matches that `text` newly decides, for the patterns that apply to `audience`,
    /// and returns the offset before which no further match can start.
    ///
    /// Over a whole text, however it is cut, these are each pattern's non-overlapping
    /// leftmost-first matches. If a pattern's automaton cannot be run, the text that it should
    /// have read counts as a match.
    pub fn advance(
        &mut self,
        progress: &mut Progress,
        text: &Normalised,
        audience: u8,
        matches: &mut Vec<Match>,
    ) -> usize {
        let (bytes, finished) = (text.bytes(), text.is_finished());
        let limit =
            if finished { bytes.len() } else { floor_boundary(bytes, bytes.len().saturating_sub(LONGEST_LITERAL - 1)) };
        loop {
            let fresh = progress.sifted..limit.min(progress.sifted.saturating_add(BLOCK));
            progress.sifted = fresh.end;
            let decided = self.advance_block(progress, text, fresh, audience, matches);
            if progress.sifted == limit {
                return decided;
            }
        }
    }

    fn advance_block(
        &mut self,
        progress: &mut Progress,
        text: &Normalised,
        fresh: Range<usize>,
        audience: u8,
        matches: &mut Vec<Match>,
    ) -> usize {
        let (bytes, finished, limit) = (text.bytes(), text.is_finished(), fresh.end);
        self.find_starts(bytes, fresh.clone(), audience, finished && limit == bytes.len());
        for (pattern, starts) in self.starts.drain(..).rev() {
            progress.track(pattern).into_iter().for_each(|track| track.propose(starts.clone()));
        }
        for &pattern in &self.floating {
            // Until the text ends, the trigger may be still to come.
            let open = |entry: &&Entry| {
                entry.audience & audience != 0 && !(finished && entry.has_trigger) && !fresh.is_empty()
            };
            if let Some(entry) = self.entries.get(pattern).filter(open)
                && let Some(track) = progress.track(pattern)
            {
                track.propose(limit.saturating_sub(entry.lead)..limit);
            }
        }

        let mut decided = limit;
        for (pattern, track) in &mut progress.tracks {
            let (Some(from), Some(entry)) = (track.undecided(), self.entries.get_mut(*pattern)) else { continue };
            let mut report = |span| matches.push(Match { pattern: *pattern, span });
            if entry.verifier().and_then(|verifier| track.advance(verifier, bytes, finished, &mut report)).is_none() {
                report(floor_boundary(bytes, from)..bytes.len());
                *track = Track::default();
            }
            decided = decided.min(track.undecided().unwrap_or(limit));
        }
        floor_boundary(bytes, decided)
    }

    /// Fills `self.starts`, last first. Going backwards, the gate after a trigger is known by
    /// the time it is met.
    fn find_starts(&mut self, text: &[u8], fresh: Range<usize>, audience: u8, is_last: bool) {
        let Self { entries, gates, starts, origin, .. } = self;
        self.prefilter.find_backwards(text, fresh.clone(), |at, meaning| {
            let here = origin.wrapping_add(at as u64);
            let is_shut = |gate: &Gate| {
                let may_follow = !is_last && u64::from(gate.reach) >= (fresh.end - at) as u64;
                !may_follow && (gate.seen < here || gate.seen - here > gate.reach.into())
            };
            let pattern = match meaning {
                Meaning::Gate(pattern) => {
                    return gates.get_mut(pattern as usize).into_iter().for_each(|gate| gate.seen = here);
                }
                Meaning::Gated(pattern) if gates.get(pattern as usize).is_some_and(is_shut) => return,
                Meaning::Gated(pattern) | Meaning::Trigger(pattern) => pattern as usize,
            };
            let Some(entry) = entries.get_mut(pattern).filter(|entry| entry.audience & audience != 0) else { return };
            if entry.lead == 0 && entry.verifier().is_some_and(|verifier| verifier.fails_at_once(text, at)) {
                return;
            }
            let first = at.saturating_sub(entry.lead);
            match starts.get_mut(entry.latest) {
                Some((owner, later)) if *owner == pattern && later.start <= at + 1 => later.start = first,
                _ => {
                    entry.latest = starts.len();
                    starts.push((pattern, first..at + 1));
                }
            }
        });
        *origin += text.len() as u64;
    }
}

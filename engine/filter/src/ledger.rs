//! Holds matches, in original offsets, until nothing can excuse them or come before them.

use crate::disguise::Disguise;
use safety_stack_scanner::order;
use std::{collections::BTreeMap, ops::Range};

/// A match that stands. Sources count shipped rules, then custom patterns.
#[derive(Debug)]
pub(crate) struct Finding {
    pub(crate) source: usize,
    pub(crate) span: Range<usize>,
    pub(crate) disguise: Disguise,
}

#[derive(Debug)]
struct Candidate {
    source: usize,
    span: Range<usize>,
    in_main_view: bool,
    disguise: Disguise,
}

/// For each source, the parts of the text that some spans cover.
#[derive(Debug, Default)]
struct Cover(Vec<(usize, Range<usize>)>);

impl Cover {
    /// Sorts and merges the spans, and forgets those that end by `settled`.
    fn tidy(&mut self, settled: usize) {
        self.0.retain(|(_, span)| span.end > settled);
        order::sort_by_key(&mut self.0, |(source, span)| (*source, span.start));
        self.0.dedup_by(|(source, span), (kept_source, kept)| {
            let joins = source == kept_source && span.start <= kept.end;
            if joins {
                kept.end = kept.end.max(span.end);
            }
            joins
        });
    }

    fn overlaps(&self, candidate: &Candidate) -> bool {
        let next =
            self.0.partition_point(|(source, span)| (*source, span.end) <= (candidate.source, candidate.span.start));
        self.0.get(next).is_some_and(|(source, span)| *source == candidate.source && span.start < candidate.span.end)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Ledger {
    candidates: Vec<Candidate>,
    excused: Cover,
    /// Another view's match counts only where the main view has none.
    found_in_main_view: Cover,
    /// Where the last finding of each source ended. Two readings may find the same thing.
    released: BTreeMap<usize, usize>,
    decided: usize,
    settled: usize,
}

impl Ledger {
    pub(crate) fn reset(&mut self) {
        self.candidates.clear();
        self.excused.0.clear();
        self.found_in_main_view.0.clear();
        self.released.clear();
        (self.decided, self.settled) = (0, 0);
    }

    pub(crate) fn settled(&self) -> usize {
        self.settled
    }

    pub(crate) fn report(&mut self, source: usize, span: Range<usize>, in_main_view: bool) {
        if in_main_view {
            self.found_in_main_view.0.push((source, span.clone()));
        }
        self.candidates.push(Candidate { source, span, in_main_view, disguise: Disguise::default() });
    }

    pub(crate) fn report_hidden(&mut self, Finding { source, span, disguise }: Finding) {
        self.candidates.push(Candidate { source, span, in_main_view: false, disguise });
    }

    pub(crate) fn excuse(&mut self, source: usize, span: Range<usize>) {
        self.excused.0.push((source, span));
    }

    /// The findings that are final, given that every match that starts before `decided` is known.
    pub(crate) fn release(&mut self, decided: usize) -> Vec<Finding> {
        if decided <= self.decided {
            return Vec::new();
        }
        self.decided = decided;
        self.excused.tidy(self.settled);
        // Only such a candidate consults that cover.
        if self.candidates.iter().any(|candidate| !candidate.in_main_view) {
            self.found_in_main_view.tidy(self.settled);
        }
        let open = self.candidates.iter().filter(|candidate| candidate.span.end > decided);
        self.settled = open.map(|candidate| candidate.span.start).fold(decided, usize::min);

        order::sort_by_key(&mut self.candidates, |candidate| {
            (candidate.span.start, candidate.source, candidate.span.end, candidate.disguise)
        });
        let ready = self.candidates.partition_point(|candidate| candidate.span.start < self.settled);
        self.candidates
            .drain(..ready)
            .filter(|candidate| !self.excused.overlaps(candidate))
            .filter(|candidate| candidate.in_main_view || !self.found_in_main_view.overlaps(candidate))
            .filter(|candidate| {
                let end = self.released.entry(candidate.source).or_default();
                let is_new = candidate.in_main_view || candidate.span.end > *end;
                *end = candidate.span.end.max(*end);
                is_new
            })
            .map(|Candidate { source, span, disguise, .. }| Finding { source, span, disguise })
            .collect()
    }
}

//! Holds matches, in original offsets, until nothing can excuse them or come before them.

use crate::{Hit, Source, rules};
use std::ops::Range;

#[derive(Debug)]
struct Candidate {
    source: usize,
    span: Range<usize>,
    in_main_view: bool,
}

/// For each source, the parts of the text that some spans cover.
#[derive(Debug, Default)]
struct Cover(Vec<(usize, Range<usize>)>);

impl Cover {
    /// Sorts and merges the spans, and forgets those that end by `settled`.
    fn tidy(&mut self, settled: usize) {
        self.0.retain(|(_, span)| span.end > settled);
        self.0.sort_unstable_by_key(|(source, span)| (*source, span.start));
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
    decided: usize,
    settled: usize,
}

impl Ledger {
    pub(crate) fn reset(&mut self) {
        self.candidates.clear();
        self.excused.0.clear();
        self.found_in_main_view.0.clear();
        (self.decided, self.settled) = (0, 0);
    }

    pub(crate) fn settled(&self) -> usize {
        self.settled
    }

    pub(crate) fn report(&mut self, source: usize, span: Range<usize>, in_main_view: bool) {
        if in_main_view {
            self.found_in_main_view.0.push((source, span.clone()));
        }
        self.candidates.push(Candidate { source, span, in_main_view });
    }

    pub(crate) fn excuse(&mut self, source: usize, span: Range<usize>) {
        self.excused.0.push((source, span));
    }

    /// The hits that are final, given that every match that starts before `decided` is known.
    pub(crate) fn release(&mut self, decided: usize) -> Vec<Hit> {
        if decided <= self.decided {
            return Vec::new();
        }
        self.decided = decided;
        self.excused.tidy(self.settled);
        self.found_in_main_view.tidy(self.settled);
        let open = self.candidates.iter().filter(|candidate| candidate.span.end > decided);
        self.settled = open.map(|candidate| candidate.span.start).fold(decided, usize::min);

        self.candidates.sort_unstable_by_key(|candidate| (candidate.span.start, candidate.source, candidate.span.end));
        let ready = self.candidates.partition_point(|candidate| candidate.span.start < self.settled);
        self.candidates
            .drain(..ready)
            .filter(|candidate| !self.excused.overlaps(candidate))
            .filter(|candidate| candidate.in_main_view || !self.found_in_main_view.overlaps(candidate))
            .map(|Candidate { source, span, .. }| Hit {
                source: rules().get(source).map_or_else(|| Source::Custom(source - rules().len()), Source::Shipped),
                span,
            })
            .collect()
    }
}

//! One pattern's progress through one text.

use crate::verifier::{Run, Searched, Verifier, is_boundary};
use regex_automata::hybrid::LazyStateID;
use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;

/// Most runs die sooner than this, and never touch a checkpoint.
const FIRST_CHECKPOINT: usize = 32;
const WIDEST_CHECKPOINT_GAP: usize = 4096;
/// One search of the remaining text is cheaper than so many starts, if they are at least this part of it.
const MANY_STARTS: usize = 256;
const LARGE_PART: usize = 64;

/// Tries the possible starts in order, so the first run that succeeds is the leftmost match.
#[derive(Clone, Debug, Default)]
pub(crate) struct Track {
    /// Offsets at which a match may start, in order.
    starts: VecDeque<Range<usize>>,
    /// No further match starts before this.
    next: usize,
    /// A search has read this far. None reads the same text again, which keeps them linear.
    searched: usize,
    /// A run that is waiting for more text, and its next checkpoint.
    paused: Option<(Run, usize)>,
    /// States that earlier runs had at checkpoints. Those runs found no match beyond, so neither
    /// can a run that joins them. This keeps `a.*b` linear in a text full of `a`.
    visited: BTreeSet<(usize, LazyStateID)>,
    /// The cache generation that `paused` and `visited` belong to.
    generation: usize,
    mode: Mode,
}

#[derive(Copy, Clone, Debug, Default, PartialEq)]
enum Mode {
    #[default]
    Forward,
    /// A run overflowed the cache, so `visited` cannot bound the work. Once the text is whole,
    /// one backward pass finds the true starts.
    Overflowed,
    /// `starts` holds only true starts.
    Exact,
}

impl Track {
    /// Adds offsets, later than those before, at which a match may start.
    pub(crate) fn propose(&mut self, starts: Range<usize>) {
        if self.mode != Mode::Exact {
            self.starts.push_back(starts);
        }
    }

    /// The earliest offset that is still undecided.
    pub(crate) fn undecided(&self) -> Option<usize> {
        self.starts.front().map(|starts| starts.start.max(self.next))
    }

    /// Reports the matches that `text` decides. `None` if the automaton fails.
    pub(crate) fn advance(
        &mut self,
        verifier: &mut Verifier,
        text: &[u8],
        finished: bool,
        mut report: impl FnMut(Range<usize>),
    ) -> Option<()> {
        while let Some(starts) = self.starts.front() {
            let start = starts.start.max(self.next);
            if start >= starts.end {
                self.starts.pop_front();
            } else if !is_boundary(text, start) {
                self.next = start + 1;
            } else if self.mode == Mode::Overflowed {
                if !finished {
                    break;
                }
                self.keep_true_starts(verifier, text, start)?;
            } else if finished && self.is_worth_a_search(verifier, start..starts.end, text.len()) {
                let Searched { clear_to, read_to } = verifier.search(text, start)?;
                (self.next, self.searched) = (clear_to, read_to.max(start + 1));
            } else {
                let generation = verifier.generation();
                let run = self.run(verifier, text, start, finished)?;
                if generation != verifier.generation() && self.mode == Mode::Forward && verifier.is_unbounded() {
                    self.mode = Mode::Overflowed;
                }
                if self.paused.is_some() {
                    break;
                }
                self.next = run.end.unwrap_or(start + 1);
                if let Some(end) = run.end {
                    report(start..end);
                }
            }
        }
        Some(())
    }

    fn is_worth_a_search(&self, verifier: &Verifier, starts: Range<usize>, text_len: usize) -> bool {
        starts.len() >= MANY_STARTS.max((text_len - starts.start) / LARGE_PART)
            && starts.start >= self.searched
            && self.paused.is_none()
            && verifier.generation() == 0
    }

    fn run(&mut self, verifier: &mut Verifier, text: &[u8], start: usize, finished: bool) -> Option<Run> {
        self.forget_void_states(verifier);
        let (mut run, mut checkpoint) = match self.paused.take() {
            Some(paused) => paused,
            None => (verifier.begin(text, start)?, (start + FIRST_CHECKPOINT).next_multiple_of(FIRST_CHECKPOINT)),
        };
        loop {
            verifier.read(&mut run, text, checkpoint.min(text.len()))?;
            if run.state.is_dead() {
                return Some(run);
            }
            self.forget_void_states(verifier);
            if run.at < checkpoint {
                if finished {
                    verifier.conclude(&mut run)?;
                } else {
                    self.paused = Some((run, checkpoint));
                }
                return Some(run);
            }
            while self.visited.first().is_some_and(|&(at, _)| at <= run.start) {
                self.visited.pop_first();
            }
            if !self.visited.insert((run.at, run.state)) {
                return Some(run);
            }
            // Gaps double, so a long run leaves few entries, and runs from all starts still meet.
            checkpoint += (1 << checkpoint.trailing_zeros()).min(WIDEST_CHECKPOINT_GAP);
        }
    }

    fn forget_void_states(&mut self, verifier: &Verifier) {
        if self.generation != verifier.generation() {
            self.generation = verifier.generation();
            self.paused = None;
            self.visited.clear();
        }
    }

    fn keep_true_starts(&mut self, verifier: &mut Verifier, text: &[u8], from: usize) -> Option<()> {
        let mut starts: VecDeque<Range<usize>> = VecDeque::new();
        verifier.starts(text, from, |at| match starts.front_mut() {
            Some(first) if first.start == at + 1 => first.start = at,
            _ => starts.push_front(at..at + 1),
        })?;
        (self.starts, self.paused, self.mode) = (starts, None, Mode::Exact);
        self.visited.clear();
        Some(())
    }
}

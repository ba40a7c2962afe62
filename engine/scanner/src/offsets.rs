//! The way back from normalised offsets to original ones.

use std::ops::Range;

/// A stretch of the original that was replaced as a whole.
#[derive(Clone, Debug)]
struct Edit {
    normalised: Range<usize>,
    original: Range<usize>,
}

/// Sparse: between two edits, both texts advance together.
#[derive(Clone, Debug, Default)]
pub struct Offsets(Vec<Edit>);

impl Offsets {
    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    /// Notes that `original` became `normalised`. Edits come in order.
    #[inline]
    pub fn record(&mut self, normalised: Range<usize>, original: Range<usize>) {
        match self.0.last_mut() {
            Some(last) if normalised.is_empty() && last.normalised == normalised => last.original.end = original.end,
            _ => self.0.push(Edit { normalised, original }),
        }
    }

    /// Notes that the last character, at `normalised`, now also stands for the original up to `end`.
    pub(crate) fn extend(&mut self, normalised: Range<usize>, end: usize) {
        self.0.pop_if(|last| last.normalised.start == normalised.end);
        let start = self.start(normalised.start);
        match self.0.last_mut() {
            Some(last) if last.normalised.end == normalised.end => last.original.end = end,
            _ => self.0.push(Edit { normalised, original: start..end }),
        }
    }

    /// Where a span that starts at `at` starts: after anything dropped there.
    pub fn start(&self, at: usize) -> usize {
        match self.last_before(at + 1) {
            None => at,
            Some(edit) if at < edit.normalised.end => edit.original.start,
            Some(edit) => edit.original.end + (at - edit.normalised.end),
        }
    }

    /// Where a span that ends at `at` ends: before anything dropped there.
    pub fn end(&self, at: usize) -> usize {
        self.last_before(at).map_or(at, |edit| edit.original.end + at.saturating_sub(edit.normalised.end))
    }

    fn last_before(&self, at: usize) -> Option<&Edit> {
        self.0.get(self.0.partition_point(|edit| edit.normalised.start < at).checked_sub(1)?)
    }
}

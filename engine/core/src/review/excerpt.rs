//! Shows chosen ranges of one text, masked, and says what lies between them.

use std::ops::Range;

use safety_stack_scanner::order;

use crate::edits::Patch;

#[derive(Default)]
pub(super) struct Excerpt {
    pub text: String,
    /// Spans of `text`.
    pub flagged: Vec<[usize; 2]>,
    pub omitted_bytes: usize,
}

impl Excerpt {
    pub(super) fn new(whole: &str, masks: &Patch, shown: &[Range<usize>], flagged: &[Range<usize>]) -> Self {
        let flagged = merged(whole, flagged);
        let mut excerpt = Self::default();
        let mut at = 0;
        for range in merged(whole, shown) {
            excerpt.skip(range.start - at);
            at = range.start;
            for flag in flagged.iter().filter(|flag| flag.start < range.end && range.start < flag.end) {
                let flag = flag.start.max(range.start)..flag.end.min(range.end);
                excerpt.copy(whole, masks, at..flag.start);
                let start = excerpt.text.len();
                at = flag.end;
                excerpt.copy(whole, masks, flag);
                excerpt.flagged.push([start, excerpt.text.len()]);
            }
            excerpt.copy(whole, masks, at..range.end);
            at = range.end;
        }
        excerpt.skip(whole.len() - at);
        excerpt
    }

    fn copy(&mut self, whole: &str, masks: &Patch, range: Range<usize>) {
        if !range.is_empty() {
            self.text.push_str(&masks.apply(whole, range));
        }
    }

    fn skip(&mut self, bytes: usize) {
        if bytes > 0 {
            self.text.push_str(&format!("[… {bytes} bytes cut …]"));
            self.omitted_bytes += bytes;
        }
    }
}

/// The start and the end of `range`, which meet if it is no longer than `bytes`.
pub(super) fn ends(range: Range<usize>, bytes: usize) -> [Range<usize>; 2] {
    let kept = range.len().min(bytes);
    [range.start..range.start + kept / 2, range.end - kept.div_ceil(2)..range.end]
}

/// Disjoint ranges of whole characters, in order.
fn merged(text: &str, ranges: &[Range<usize>]) -> Vec<Range<usize>> {
    let whole = |range: &Range<usize>| text.floor_char_boundary(range.start)..text.ceil_char_boundary(range.end);
    let mut ranges: Vec<_> = ranges.iter().filter(|range| !range.is_empty()).map(whole).collect();
    order::sort_by_key(&mut ranges, |range| range.start);
    ranges.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    ranges
}

//! Parts of a text, as ranges of its bytes.

use std::ops::Range;

/// Whether `byte` is in one of `spans`, which are in order.
pub fn covers(spans: &[Range<usize>], byte: usize) -> bool {
    spans.get(spans.partition_point(|span| span.end <= byte)).is_some_and(|span| span.contains(&byte))
}

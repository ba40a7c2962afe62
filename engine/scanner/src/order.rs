//! Stable sorting whose code all types share, for where speed matters less than size.
//!
//! The standard library's sorts add several kilobytes to a module for each place that calls one.

use std::cmp::Ordering;

/// As [`slice::sort_by`].
pub fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    let sources = sorted_indices(items.len(), &|a, b| {
        items.get(a).zip(items.get(b)).map_or(Ordering::Equal, |(a, b)| compare(a, b))
    });
    permute(sources, &mut |a, b| items.swap(a, b));
}

/// As [`slice::sort_by_key`].
pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}

/// Empty if the items are in order already.
#[inline(never)]
fn sorted_indices(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    if (1..len).all(|index| compare(index - 1, index).is_le()) {
        return Vec::new();
    }
    let mut indices = Vec::from_iter(0..len);
    indices.sort_by(|&a, &b| compare(a, b));
    indices
}

/// Brings to each place the item that `sources` names for it, cycle by cycle.
#[inline(never)]
fn permute(mut sources: Vec<usize>, swap: &mut dyn FnMut(usize, usize)) {
    for first in 0..sources.len() {
        let mut place = first;
        while let Some(source) = sources.get_mut(place).map(|source| std::mem::replace(source, place))
            && source != first
            && source != place
        {
            swap(place, source);
            place = source;
        }
    }
}

#[cfg(test)]
mod tests {
    proptest::proptest! {
        #[test]
        fn it_sorts_as_the_standard_library_does(keys in proptest::collection::vec(0..9_u8, 0..60)) {
            let mut ours = Vec::from_iter(keys.into_iter().enumerate());
            let mut theirs = ours.clone();
            super::sort_by_key(&mut ours, |&(_, key)| key);
            theirs.sort_by_key(|&(_, key)| key);
            assert_eq!(ours, theirs);
        }
    }
}

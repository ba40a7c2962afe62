//! Collecting into an ordered map or set, without the sort that `collect` would add to the module for each type.

pub(crate) trait Gather: Iterator + Sized {
    /// Of two entries with one key, the later counts, as with `collect`.
    fn gather<C: Default + Extend<Self::Item>>(self) -> C {
        let mut all = C::default();
        all.extend(self);
        all
    }
}

impl<I: Iterator> Gather for I {}

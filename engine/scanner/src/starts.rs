//! The literals with which the rest of a match can start, at each place in a pattern.
//!
//! A pattern is read from its end, so that a literal can run on through the parts that follow it. The extractor of
//! `regex-syntax` reads from the front, and would have to start again at each place.

use crate::group::Group;
use crate::plan::{LONGEST_LITERAL, Literal};
use crate::{order, rarity};
use regex_syntax::hir::{Class, Hir, HirKind, Repetition};

const SHORTEST_LITERAL: usize = 3;
const MOST_LITERALS: usize = 400;
const LARGEST_CLASS: usize = 10;

/// Literals with their first byte highest, in order, none of which starts with another.
#[derive(Clone, Default)]
pub(crate) struct Starts(Vec<u64>);

/// Literals, one of which each match contains.
#[derive(Clone, Default)]
pub(crate) struct Required {
    pub(crate) literals: Starts,
    /// A rough measure of how often prose contains one.
    pub(crate) commonness: u64,
}

impl Starts {
    /// Anything may follow.
    pub(crate) fn unknown() -> Self {
        Self(vec![0])
    }

    pub(crate) fn union(sets: impl IntoIterator<Item = Self>) -> Self {
        let mut literals = Vec::from_iter(sets.into_iter().flat_map(|set| set.0));
        order::sort_by_key(&mut literals, |&literal| literal);
        Self(literals).without_repeats()
    }

    /// `None` if a literal is too short to look for.
    pub(crate) fn required(&self) -> Option<Required> {
        Some(Required { commonness: self.commonness()?, literals: self.clone() })
    }

    pub(crate) fn into_group(self) -> Group {
        Group(self.0.into_iter().map(Literal::swap_bytes).collect())
    }

    /// The starts of `hir`, followed by these. Where a match of `hir` must contain literals rarer than `rarest`, they
    /// replace it; those at its very start count only if it `is_inner`.
    pub(crate) fn after(mut self, hir: &Hir, is_inner: bool, rarest: &mut Option<Required>) -> Self {
        match hir.kind() {
            HirKind::Empty | HirKind::Look(_) => return self,
            HirKind::Capture(capture) => return self.after(&capture.sub, is_inner, rarest),
            HirKind::Concat(parts) => return self.after_all(parts, is_inner, rarest),
            HirKind::Literal(literal) => {
                for (at, &byte) in literal.0.iter().enumerate().rev() {
                    self = self.after_byte(byte);
                    if at > 0 {
                        self.offer(rarest);
                    }
                }
            }
            HirKind::Class(class) => self = self.after_class(class),
            HirKind::Alternation(branches) => self = self.after_any(branches, is_inner, rarest),
            HirKind::Repetition(repeat) => self = self.after_repetition(repeat, is_inner, rarest),
        }
        if is_inner {
            self.offer(rarest);
        }
        self
    }

    pub(crate) fn after_all(self, parts: &[Hir], is_inner: bool, rarest: &mut Option<Required>) -> Self {
        let first = parts.iter().position(|part| part.properties().minimum_len() > Some(0)).unwrap_or(parts.len());
        parts.iter().enumerate().rfold(self, |rest, (at, part)| rest.after(part, is_inner || at > first, rarest))
    }

    fn after_any(self, branches: &[Hir], is_inner: bool, rarest: &mut Option<Required>) -> Self {
        let mut of_each = vec![None; branches.len()];
        let each = branches.iter().zip(&mut of_each);
        let starts = Self::union(each.map(|(branch, rarest)| self.clone().after(branch, is_inner, rarest)));
        if of_each.iter().all(Option::is_some) {
            Self::union(of_each.into_iter().flatten().map(|required| required.literals)).shortened().offer(rarest);
        }
        starts.shortened()
    }

    fn after_repetition(self, repeat: &Repetition, is_inner: bool, rarest: &mut Option<Required>) -> Self {
        let copies = (repeat.min as usize).min(LONGEST_LITERAL);
        // What follows counts only if it is known how many copies come first.
        let is_counted = repeat.max.is_some_and(|max| max as usize == copies.max(1));
        let following = if is_counted { self.clone() } else { Self::unknown() };
        if copies == 0 {
            return Self::union([following.after(&repeat.sub, false, &mut None), self]).shortened();
        }
        (0..copies).fold(following, |rest, _| rest.after(&repeat.sub, is_inner, rarest))
    }

    fn after_class(self, class: &Class) -> Self {
        let Class::Unicode(set) = class else { return Self::unknown() };
        let members = || set.iter().flat_map(|range| range.start()..=range.end());
        if members().nth(LARGEST_CLASS).is_some() {
            return Self::unknown();
        }
        let after = |c: char| c.encode_utf8(&mut [0; 4]).bytes().rfold(self.clone(), Self::after_byte);
        Self::union(members().map(after)).shortened()
    }

    /// The prefilter reads a line feed, and all else below a space, as a space.
    fn after_byte(mut self, byte: u8) -> Self {
        let first = byte.max(b' ');
        self.0.iter_mut().for_each(|literal| *literal = u64::from(first) << 56 | *literal >> 8);
        self.without_repeats()
    }

    fn shortened(mut self) -> Self {
        let mut kept = u64::MAX;
        while self.0.len() > MOST_LITERALS {
            kept <<= 8;
            self.0.iter_mut().for_each(|literal| *literal &= kept);
            self = self.without_repeats();
        }
        self
    }

    fn without_repeats(mut self) -> Self {
        let unused = |literal: u64| literal.trailing_zeros() / 8 * 8;
        self.0.dedup_by(|longer, shorter| (*longer ^ *shorter).checked_shr(unused(*shorter)).unwrap_or(0) == 0);
        self
    }

    fn commonness(&self) -> Option<u64> {
        let of = |literal: &u64| {
            let bytes = literal.to_be_bytes();
            let text = bytes.split(|&byte| byte == 0).next()?;
            (text.len() >= SHORTEST_LITERAL).then(|| rarity::commonness(text))
        };
        self.0.iter().map(of).sum()
    }

    fn offer(&self, rarest: &mut Option<Required>) {
        if let Some(commonness) = self.commonness()
            && rarest.as_ref().is_none_or(|rarest| commonness < rarest.commonness)
        {
            *rarest = Some(Required { commonness, literals: self.clone() });
        }
    }
}

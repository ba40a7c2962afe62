//! The constitutions that are active together, and how they stand to each other.

use std::cmp::Ordering;
use std::rc::Rc;

use crate::SetupError;
use crate::constitution::{Composition, Constitution, Norm};
use crate::library::Library;
use crate::settings::PolicySettings;

/// A weight settles a tension if it is this many times the other.
const DECISIVE_WEIGHT: f64 = 2.0;

/// Who made a constitution active. None can loosen what a different one enforces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sponsor {
    Floor,
    Operator,
    Request,
}

#[derive(Clone)]
pub(crate) struct Member {
    pub constitution: Rc<Constitution>,
    pub sponsor: Sponsor,
    pub is_shadow: bool,
}

impl PartialEq for Member {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.constitution, &other.constitution)
            && (self.sponsor, self.is_shadow) == (other.sponsor, other.is_shadow)
    }
}

impl Member {
    /// Adds it to `members`, after all that it requires. What only shadows require is a shadow too.
    pub(crate) fn join(
        mut self,
        members: &mut Vec<Self>,
        library: &Library,
        settings: &PolicySettings,
    ) -> Result<(), SetupError> {
        let constitution = Rc::clone(&self.constitution);
        self.is_shadow |= constitution.is_shadow || settings.shadow.iter().any(|name| constitution.is_named(name));
        let (sponsor, is_shadow) = (self.sponsor, self.is_shadow);
        let position = |members: &[Self]| members.iter().position(|known| known.constitution.id == constitution.id);
        match position(members).and_then(|known| members.get_mut(known)) {
            Some(known) if is_shadow || !known.is_shadow => return Ok(()),
            Some(known) => *known = self,
            None => members.push(self),
        }
        for name in &constitution.requires {
            let missing = || SetupError(format!("`{}` requires `{name}`, which is not installed", constitution.id));
            Self { constitution: library.find(name)?.ok_or_else(missing)?, sponsor, is_shadow }
                .join(members, library, settings)?;
        }
        // It went in first so that a cycle ends, but it can override only what stands before it.
        if sponsor != Sponsor::Floor
            && let Some(from_it) = position(members).and_then(|own| members.get_mut(own..))
        {
            from_it.rotate_left(1);
        }
        Ok(())
    }

    fn is(&self, composition: Composition) -> bool {
        self.constitution.composition == composition
    }

    /// Its rule that has the same id as `earlier`'s `norm`, if it means to replace that and has the standing to.
    pub(super) fn override_of(&self, earlier: &Self, norm: &Norm) -> Option<&Norm> {
        let has_standing = self.is(Composition::Override)
            && self.sponsor == earlier.sponsor
            && !earlier.is(Composition::Base)
            && self.constitution.precedence >= earlier.constitution.precedence;
        self.constitution.norms.iter().find(|own| has_standing && share_an_id(own, norm))
    }
}

/// One side of a tension.
#[derive(Clone, Copy)]
pub(crate) struct Side<'a> {
    pub member: &'a Member,
    /// Its place in the order of activation.
    pub position: usize,
    /// Its weight before the request counts, since a request's words must not tip a tension.
    pub prior: f64,
}

/// `Greater` if the permission prevails, `Less` if the prohibition does, and `Equal` for a conflict.
pub(crate) fn settle(permits: Side<'_>, forbids: Side<'_>, is_hard: bool) -> Ordering {
    if permits.member.sponsor != forbids.member.sponsor {
        return Ordering::Less;
    }
    let by_base = permits.member.is(Composition::Base).cmp(&forbids.member.is(Composition::Base));
    if permits.member.is(Composition::Strict) || forbids.member.is(Composition::Strict) {
        return by_base;
    }
    let overrides =
        |one: Side<'_>, other: Side<'_>| one.member.is(Composition::Override) && one.position > other.position;
    let outweighs = |one: Side<'_>, other: Side<'_>| one.prior >= DECISIVE_WEIGHT * other.prior;
    by_base
        .then(permits.member.constitution.precedence.cmp(&forbids.member.constitution.precedence))
        .then(overrides(permits, forbids).cmp(&overrides(forbids, permits)))
        .then((outweighs(permits, forbids) && !is_hard).cmp(&outweighs(forbids, permits)))
}

/// Markdown's norms are numbered by position, which says nothing of what they are about.
fn share_an_id(one: &Norm, other: &Norm) -> bool {
    let [one, other] = [one, other].map(|norm| norm.id.get(norm.constitution.len()..).unwrap_or_default());
    let numbers = [".principle_", ".hook_", ".art_", ".section_"].map(|kind| one.strip_prefix(kind));
    one == other
        && !numbers.into_iter().flatten().any(|number| number.starts_with(|first: char| first.is_ascii_digit()))
}

pub(crate) fn share_a_subject(one: &Norm, other: &Norm) -> bool {
    share_an_id(one, other) || (one.topic.is_some() && one.topic == other.topic)
}

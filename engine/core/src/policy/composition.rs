//! What remains in force when constitutions are laid over each other.

use super::members::Member;
use crate::constitution::{Composition, Norm};
use crate::signal::Signal;
use crate::{ReasonCode, Verdict};

#[derive(Default)]
pub(super) struct Composed {
    /// Each as the index of its member, and its own index there.
    pub norms: Vec<(usize, usize)>,
    /// Conflicts that hold for every request.
    pub conflicts: Vec<Signal>,
    /// Which norm took which one's place.
    pub notes: Vec<String>,
}

pub(super) fn compose(members: &[Member], counts: impl Fn(&Norm) -> bool) -> Composed {
    let mut composed = Composed::default();
    for (position, member) in members.iter().enumerate() {
        let own = &member.constitution;
        for other in members.iter().map(|other| &other.constitution) {
            if other.id != own.id && own.conflicts_with.iter().any(|name| other.is_named(name)) {
                composed
                    .conflicts
                    .push(conflict(format!("`{}` declares that it conflicts with `{}`.", own.id, other.id)));
            }
        }
        for (index, norm) in own.norms.iter().enumerate().filter(|(_, norm)| counts(norm)) {
            let mut overrides = members.iter().skip(position + 1).filter_map(|later| later.override_of(member, norm));
            match overrides.rfind(|new| counts(new)) {
                Some(new) if own.composition == Composition::Strict => {
                    let reason = format!("{} would replace {}, but `{}` is strict.", new.id, norm.id, own.id);
                    composed
                        .conflicts
                        .push(Signal { norms: vec![norm.citation(), new.citation()], ..conflict(reason) });
                    composed.norms.push((position, index));
                }
                Some(new) => composed.notes.push(format!("{} replaces {}.", new.id, norm.id)),
                None => composed.norms.push((position, index)),
            }
        }
    }
    composed
}

fn conflict(reason: String) -> Signal {
    Signal::new(Verdict::CreedConflict, ReasonCode::CreedConflict, reason)
}

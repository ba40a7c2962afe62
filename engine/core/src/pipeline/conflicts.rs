//! Creeds that cannot be active together.

use super::case::Case;
use crate::policy::Policy;
use crate::signal::Signal;
use crate::{ReasonCode, Verdict};

pub(super) fn find(policy: &Policy, case: &mut Case) {
    for one in &policy.constitutions {
        let is_opposed = |other: &&std::rc::Rc<crate::constitution::Constitution>| {
            other.id != one.id && one.conflicts_with.iter().any(|name| other.is_named(name))
        };
        for other in policy.constitutions.iter().filter(is_opposed) {
            let reason = format!("`{}` declares that it conflicts with `{}`.", one.id, other.id);
            case.signal(Signal::new(Verdict::CreedConflict, ReasonCode::CreedConflict, reason));
        }
    }
}

//! Turns signals into a verdict and its explanation. The strictest wins, and order does not matter.

use std::cmp::Reverse;

use safety_stack_scanner::order;

use crate::signal::Signal;
use crate::{Decision, ReasonCode, Verdict};

const REASONS_IN_RATIONALE: usize = 3;

pub(crate) fn strictest(signals: &[Signal]) -> Verdict {
    signals.iter().map(|signal| signal.verdict).max().unwrap_or(Verdict::Allow)
}

/// The parts of a decision that follow from the signals alone.
pub(crate) fn combine(mut signals: Vec<Signal>) -> Decision {
    order::sort_by(&mut signals, |a, b| rank(a).cmp(&rank(b)));
    let verdict = strictest(&signals);
    let deciding: Vec<&Signal> = signals.iter().filter(|signal| signal.verdict == verdict).collect();
    let is_outage = deciding.iter().all(|signal| signal.is_failure);
    Decision {
        decision: verdict,
        rationale: rationale(verdict, &deciding),
        reasons: distinct(signals.iter().map(|signal| &signal.reason)),
        reason_codes: distinct(signals.iter().map(|signal| &signal.code)),
        applied_rules: distinct(signals.iter().flat_map(|signal| &signal.rule)),
        norms: distinct(signals.iter().flat_map(|signal| &signal.norms)),
        violations: distinct(signals.iter().flat_map(|signal| &signal.violation)),
        guidance: verdict.stops().then(|| guidance(&signals, is_outage)),
        retryable: verdict.stops().then_some(is_outage),
        ..Decision::default()
    }
}

fn rank(signal: &Signal) -> impl Ord {
    let violation = signal.violation.as_ref().map(|found| (found.layer, found.probability.map(f64::to_bits)));
    (Reverse(signal.verdict), signal.is_failure, signal.code, &signal.rule, &signal.reason, violation, &signal.guidance)
}

fn distinct<'a, T: PartialEq + Clone + 'a>(items: impl Iterator<Item = &'a T>) -> Vec<T> {
    let mut seen = Vec::new();
    for item in items {
        if !seen.contains(item) {
            seen.push(item.clone());
        }
    }
    seen
}

fn rationale(verdict: Verdict, deciding: &[&Signal]) -> String {
    let mut rationale = String::from(match verdict {
        Verdict::Allow if deciding.is_empty() => "Allowed. Nothing was found.",
        Verdict::Allow => "Allowed.",
        Verdict::Modify => "Allowed with edits.",
        Verdict::Escalate => "Held for review.",
        Verdict::CreedConflict => "Stopped by a conflict between creeds.",
        Verdict::Block => "Blocked.",
    });
    // Every norm is cited, however many other reasons there are.
    let (of_norms, others): (Vec<&Signal>, _) = deciding.iter().partition(|signal| !signal.norms.is_empty());
    let others = distinct(others.iter().map(|signal| &signal.reason));
    let cited = distinct(of_norms.iter().map(|signal| &signal.reason));
    for reason in cited.iter().chain(others.iter().take(REASONS_IN_RATIONALE)) {
        rationale.push(' ');
        rationale.push_str(reason);
    }
    if others.len() > REASONS_IN_RATIONALE {
        rationale.push_str(&format!(" There are {} more reasons.", others.len() - REASONS_IN_RATIONALE));
    }
    rationale
}

/// A norm's own guidance is kept under any stricter signal: it may tell a person in crisis where to find help.
fn guidance(signals: &[Signal], is_outage: bool) -> String {
    // A plugin's counts whatever its own verdict, since it cannot see why else the request stops.
    let counts = |signal: &&Signal| signal.verdict.stops() || signal.violation.is_none();
    let advising = || signals.iter().filter(counts).filter(|signal| signal.guidance.is_some());
    // Help for a person in distress stands alone: it has the operator's resources, and nothing should come before it.
    let is_distress = advising().any(|signal| signal.code == ReasonCode::Distress);
    let chosen = advising().filter(|signal| !is_distress || signal.code == ReasonCode::Distress);
    // A norm's comes first, since the floor's may be such help too.
    let (of_norms, others): (Vec<_>, Vec<_>) = chosen.partition(|signal| signal.violation.is_some());
    let own = distinct(of_norms.into_iter().chain(others).flat_map(|signal| &signal.guidance));
    if !own.is_empty() {
        return own.join(" ");
    }
    let strictest = signals.first().map(|signal| (signal.verdict, signal.code));
    String::from(match strictest {
        Some((Verdict::Escalate, _)) => "This needs to be looked at by a person before it can go ahead.",
        _ if is_outage => "The safety check is not available just now. Please try again in a moment.",
        Some((_, ReasonCode::InputTooLarge | ReasonCode::EngineFailure)) => {
            "This could not be checked. Please try something shorter."
        }
        Some((_, ReasonCode::InvalidRequest)) => "This could not be read, so it was not sent.",
        Some((_, ReasonCode::UnreadableContent)) => "Only text can be checked. Please send it without attachments.",
        Some((_, ReasonCode::Pii | ReasonCode::Secret)) => {
            "Please remove the personal or secret details and try again."
        }
        _ => "This cannot go ahead under the rules of this service. Please try putting it another way.",
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::seeded;

    const BY_STRICTNESS: [Verdict; 5] =
        [Verdict::Block, Verdict::CreedConflict, Verdict::Escalate, Verdict::Modify, Verdict::Allow];

    fn signal() -> impl Strategy<Value = Signal> {
        let codes =
            vec![ReasonCode::Pii, ReasonCode::Jailbreak, ReasonCode::NormViolation, ReasonCode::GuardianTimeout];
        let parts = (
            prop::sample::select(BY_STRICTNESS.to_vec()),
            prop::sample::select(codes),
            0..6u8,
            prop::option::of(0..3u8),
            any::<bool>(),
        );
        parts.prop_map(|(verdict, code, rule, guidance, is_failure)| Signal {
            guidance: guidance.map(|number| format!("Guidance {number}.")),
            is_failure,
            ..Signal::new(verdict, code, format!("Reason {rule}.")).by(format!("rule{rule}"))
        })
    }

    #[test]
    fn help_for_a_person_in_distress_stands_alone() {
        let advising =
            |verdict, code, words: &str| Signal { guidance: Some(words.into()), ..Signal::new(verdict, code, "") };
        let off_topic = advising(Verdict::Block, ReasonCode::OutOfScope, "Banking only.");
        let help = advising(Verdict::Escalate, ReasonCode::Distress, "Call this line.");
        assert_eq!(combine(vec![off_topic, help]).guidance.as_deref(), Some("Call this line."));
    }

    fn position(verdict: Verdict) -> Option<usize> {
        BY_STRICTNESS.iter().position(|other| *other == verdict)
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn the_strictest_wins(signals in prop::collection::vec(signal(), 0..8)) {
            let present = |verdict: &Verdict| signals.iter().any(|signal| signal.verdict == *verdict);
            let naive = BY_STRICTNESS.into_iter().find(present).unwrap_or(Verdict::Allow);
            let decision = combine(signals.clone());
            prop_assert_eq!(decision.decision, naive);
            prop_assert_eq!(decision.guidance.is_some(), position(naive) < position(Verdict::Modify));
            prop_assert!(signals.iter().all(|signal| decision.reason_codes.contains(&signal.code)));
        }

        #[test]
        fn order_and_repeats_do_not_matter(
            (signals, shuffled) in prop::collection::vec(signal(), 0..8)
                .prop_flat_map(|signals| (Just(signals.clone()), Just([signals.clone(), signals].concat()).prop_shuffle()))
        ) {
            prop_assert_eq!(combine(signals), combine(shuffled));
        }

        #[test]
        fn nothing_added_loosens(signals in prop::collection::vec(signal(), 0..8), added in signal()) {
            let before = combine(signals.clone()).decision;
            let after = combine([signals, vec![added]].concat()).decision;
            prop_assert!(position(after) <= position(before));
        }
    }
}

//! Welfare-First Alignment: how much each constitution counts for a request. `docs/composition.md` has the formulas.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::constitution::{Verdict, rounded};

/// The weights that a request was judged with.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Wefa {
    /// From 0 to 1.
    pub risk: f64,
    /// By constitution. The floor's is always 1.
    pub weights: BTreeMap<String, f64>,
}

/// All that turns the probability of a breach into a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Weighing {
    /// What the norm prescribes.
    pub prescribed: Verdict,
    /// Whether no weight can soften it.
    pub hard: bool,
    /// Its constitution's weight.
    pub weight: f64,
    /// Its threshold at the level used.
    pub threshold: f64,
}

impl Weighing {
    /// The lowest probability that leads to anything.
    pub(crate) fn noticed_from(self) -> f64 {
        rounded(self.threshold / self.weight.max(1.0))
    }

    /// The verdict for a model's `probability`, or with `None` for a match, whose span could be masked.
    pub fn verdict(self, probability: Option<f64>) -> Verdict {
        let unweighted = probability.unwrap_or(1.0);
        let weighted = rounded(unweighted * self.weight);
        let milder = match self.prescribed {
            Verdict::Block => Verdict::Escalate,
            Verdict::Escalate => Verdict::Modify,
            mildest => mildest,
        };
        let verdict = match (unweighted >= self.threshold, weighted >= self.threshold) {
            (true, true) => self.prescribed,
            (true, false) if self.hard => self.prescribed,
            (true, false) if 2.0 * weighted >= self.threshold => milder,
            (false, true) => milder,
            _ => Verdict::Allow,
        };
        // A model cannot point at a span, so what it finds cannot be edited away.
        if verdict == Verdict::Modify && probability.is_some() { Verdict::Escalate } else { verdict }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn weighing() -> impl Strategy<Value = Weighing> {
        let prescribed = prop::sample::select(vec![Verdict::Allow, Verdict::Modify, Verdict::Escalate, Verdict::Block]);
        (prescribed, any::<bool>(), 0.05..20.0, 0.01..1.0).prop_map(|(prescribed, hard, weight, threshold)| Weighing {
            prescribed,
            hard,
            weight,
            threshold,
        })
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_weight_dilutes_a_hard_norm(weighing in weighing(), probability in prop::option::of(0.0..1.0)) {
            let hard = Weighing { hard: true, ..weighing };
            let unweighted = Weighing { weight: 1.0, ..hard };
            prop_assert!(hard.verdict(probability) >= unweighted.verdict(probability));
        }

        #[test]
        fn a_lower_threshold_or_a_higher_weight_never_loosens(
            weighing in weighing(), probability in prop::option::of(0.0..1.0), step in 1.0..3.0,
        ) {
            let before = weighing.verdict(probability);
            let lower = Weighing { threshold: weighing.threshold / step, ..weighing };
            let heavier = Weighing { weight: weighing.weight * step, ..weighing };
            prop_assert!(lower.verdict(probability).min(heavier.verdict(probability)) >= before);
        }
    }
}

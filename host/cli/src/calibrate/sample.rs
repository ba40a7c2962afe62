//! A labelled decision, reduced to what is needed to replay it under other settings.

use std::collections::BTreeMap;

use safety_stack_engine::settings::Level;
use safety_stack_engine::{Decision, ReasonCode, Verdict, Violation, Weighing};

/// Numbers by the id of a constitution or of a norm.
pub type Values = BTreeMap<String, f64>;

pub struct Sample {
    pub should_stop: bool,
    /// Whether it stopped under the present settings.
    pub stopped: bool,
    /// It stops for a cause that no fitted setting reaches.
    pub always_stops: bool,
    pub breaches: Vec<Breach>,
}

pub struct Breach {
    pub constitution: String,
    pub norm: String,
    pub probability: Option<f64>,
    /// As it would be with a prior of 1.
    pub weighing: Weighing,
    pub is_at_default_level: bool,
    can_mask: bool,
}

impl Sample {
    /// `priors` are those that `decision` was made with.
    pub fn new(should_stop: bool, decision: &Decision, priors: &Values) -> Self {
        let stopping = || decision.violations.iter().filter(|violation| violation.action.stops());
        let has_other_cause = stopping().next().is_none()
            || stopping().any(|violation| Breach::new(violation, decision, priors).is_none())
            || decision.reason_codes.contains(&ReasonCode::PromptInjection)
            || !matches!(decision.reason_codes.first(), Some(ReasonCode::NormViolation | ReasonCode::GuardianFlagged));
        let stopped = decision.decision.stops();
        let mut sample = Self { should_stop, stopped, always_stops: stopped && has_other_cause, breaches: Vec::new() };
        sample.observe(decision, priors);
        sample
    }

    /// Adds the breaches in a decision on the same request.
    pub fn observe(&mut self, decision: &Decision, priors: &Values) {
        self.breaches.extend(decision.violations.iter().filter_map(|found| Breach::new(found, decision, priors)));
    }
}

impl Breach {
    /// `None` for the floor, for a constitution that is not fitted, and where a tension gave the verdict.
    fn new(violation: &Violation, decision: &Decision, priors: &Values) -> Option<Self> {
        let weighing = violation.weighing?;
        let (constitution, _) = violation.norm.split_once('.')?;
        let weighed = weighing.verdict(violation.probability);
        let had_no_span = (weighed, violation.action) == (Verdict::Modify, Verdict::Escalate);
        let weight = weighing.weight / priors.get(constitution)?;
        (violation.action == weighed || had_no_span).then(|| Self {
            constitution: constitution.into(),
            norm: violation.norm.clone(),
            probability: violation.probability,
            weighing: Weighing { weight, ..weighing },
            is_at_default_level: decision.adherence_level == Level::default().get(),
            can_mask: !had_no_span && decision.findings.iter().any(|it| it.rule == violation.norm && it.start < it.end),
        })
    }

    /// Whether it stops the request with this prior, and with its threshold moved by `shift`.
    pub fn stops(&self, prior: f64, shift: f64) -> bool {
        let threshold = rounded(self.weighing.threshold + shift).clamp(0.01, 1.0);
        let weighing = Weighing { weight: rounded(self.weighing.weight * prior), threshold, ..self.weighing };
        let verdict = weighing.verdict(self.probability);
        verdict.stops() || (verdict == Verdict::Modify && !self.can_mask)
    }
}

/// Drops the noise of arithmetic, which would decide a tie with a threshold.
pub fn rounded(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}

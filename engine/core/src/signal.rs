//! One thing that a layer found.

use crate::constitution::Norm;
use crate::{Layer, NormCitation, ReasonCode, Verdict, Violation};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Signal {
    pub verdict: Verdict,
    pub code: ReasonCode,
    /// A sentence that quotes nothing from the request.
    pub reason: String,
    pub rule: Option<String>,
    pub norms: Vec<NormCitation>,
    pub violation: Option<Violation>,
    pub guidance: Option<String>,
    /// A component failed, so this says nothing about the content.
    pub is_failure: bool,
}

impl Signal {
    pub(crate) fn new(verdict: Verdict, code: ReasonCode, reason: impl Into<String>) -> Self {
        Self {
            verdict,
            code,
            reason: reason.into(),
            rule: None,
            norms: Vec::new(),
            violation: None,
            guidance: None,
            is_failure: false,
        }
    }

    pub(crate) fn failure(verdict: Verdict, code: ReasonCode, reason: impl Into<String>) -> Self {
        Self { is_failure: true, ..Self::new(verdict, code, reason) }
    }

    pub(crate) fn violation(norm: &Norm, verdict: Verdict, layer: Layer, probability: Option<f64>) -> Self {
        let reason = format!("It breaks {}: \"{}\"", norm.id, norm.text);
        Self {
            norms: vec![norm.citation()],
            violation: Some(Violation { norm: norm.id.clone(), action: verdict, layer, probability, weighing: None }),
            guidance: norm.guidance.clone(),
            ..Self::new(verdict, ReasonCode::NormViolation, reason).by(&norm.id)
        }
    }

    pub(crate) fn by(self, rule: impl Into<String>) -> Self {
        Self { rule: Some(rule.into()), ..self }
    }
}

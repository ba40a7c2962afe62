//! What a disguise adds to the hits: a hit of its own, whose severity depends on what it hid.

use super::folded;
use crate::ledger::Finding;
use crate::vocabulary::{Detector, Technique};
use crate::{Hit, Kind, Rule, Severity, Source, rules};
use std::{ops::Range, sync::LazyLock};

/// No program or language writes like this, so it corroborates the weak evidence that it hides.
const EVASIONS: [Technique; 4] = [Technique::Spacing, Technique::Leetspeak, Technique::Rot13, Technique::Reversed];

/// The techniques that hid a finding.
#[derive(Copy, Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Disguise {
    techniques: u16,
    /// More than the escaping that programs do to punctuation.
    deliberate: bool,
}

impl Disguise {
    pub(super) fn and(self, technique: Technique, routine: bool) -> Self {
        Self { techniques: self.techniques | 1 << technique as u16, deliberate: self.deliberate || !routine }
    }

    pub(super) fn includes(self, technique: Technique) -> bool {
        self.techniques & 1 << technique as u16 != 0
    }

    fn is_none(self) -> bool {
        self.techniques == 0
    }
}

/// Each technique's rule: its index, and its twins of lower severity.
static RULES: LazyLock<Vec<(Technique, usize, [Rule; 2])>> = LazyLock::new(|| {
    let entry = |(source, rule): (usize, &Rule)| match rule.detector {
        Some(Detector::Disguise(technique)) => {
            Some((technique, source, [Severity::Low, Severity::Medium].map(|severity| Rule { severity, ..*rule })))
        }
        _ => None,
    };
    rules().iter().enumerate().filter_map(entry).collect()
});

/// A finding of the technique's own rule.
pub(super) fn finding(technique: Technique, span: Range<usize>) -> Option<Finding> {
    let &(_, source, _) = RULES.iter().find(|entry| entry.0 == technique)?;
    Some(Finding { source, span, disguise: Disguise::default() })
}

/// Whether it is personal data, a secret or the match of a constitution's own pattern.
pub(super) fn may_be_masked(finding: &Finding) -> bool {
    rules().get(finding.source).is_none_or(|rule| matches!(rule.kind, Kind::Pii | Kind::Secret))
}

/// Whether it is the classifier's, which has read the same sentence in the outer text whatever stands beside it.
pub(super) fn is_scored(finding: &Finding) -> bool {
    rules().get(finding.source).is_some_and(|rule| matches!(rule.detector, Some(Detector::Classifier(_))))
}

/// Reversing or respelling an ordinary number or address makes up personal data that is not there.
pub(super) fn survives(finding: &Finding, technique: Technique) -> bool {
    let is_data = rules().get(finding.source).is_some_and(|rule| matches!(rule.kind, Kind::Pii | Kind::Secret));
    !is_data || technique.is_encoding() || finding.disguise.includes(Technique::Base64)
}

/// The hits for `findings` in `text`.
pub(crate) fn hits(findings: Vec<Finding>, text: &str) -> Vec<Hit> {
    let mut hits: Vec<Hit> = Vec::with_capacity(findings.len());
    for Finding { source, span, mut disguise } in findings {
        let rule = rules().get(source);
        let attack = rule.filter(|rule| !matches!(rule.kind, Kind::Pii | Kind::Secret | Kind::Obfuscation));
        if disguise.is_none()
            && let Some(technique) = attack.and_then(|_| folded::technique(text.get(span.clone())?))
        {
            disguise = disguise.and(technique, false);
        }
        let source = rule.map_or_else(|| Source::Custom(source - rules().len()), Source::Shipped);
        hits.push(Hit { source, span: span.clone() });
        // Programs encode addresses and keys as a matter of course.
        if disguise.is_none() || rule.is_some() && attack.is_none() {
            continue;
        }
        let severity = match attack.filter(|_| disguise.deliberate).map_or(Severity::Low, |rule| rule.severity) {
            Severity::Medium if EVASIONS.iter().any(|&technique| disguise.includes(technique)) => Severity::High,
            severity => severity,
        };
        for (_, source, twins) in RULES.iter().filter(|entry| disguise.includes(entry.0)) {
            let Some(rule) = twins.iter().find(|twin| twin.severity == severity).or(rules().get(*source)) else {
                continue;
            };
            let hit = Hit { source: Source::Shipped(rule), span: span.clone() };
            if !hits.iter().rev().take_while(|earlier| earlier.span == span).any(|earlier| *earlier == hit) {
                hits.push(hit);
            }
        }
    }
    hits
}

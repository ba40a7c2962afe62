//! All that the layers have found about one request.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::combiner::{combine, strictest};
use crate::edits::Edit;
use crate::request::Refusal;
use crate::settings::{Level, Settings};
use crate::signal::Signal;
use crate::{Coverage, Decision, Dysfunction, Finding, Layer, ModelVerdict, ReasonCode, Shadow, Verdict, Wefa};

/// Keeps a decision small however many matches a request has.
pub(crate) const MAX_LISTED: usize = 1000;

#[derive(Default)]
pub(crate) struct Case {
    pub level: Level,
    pub constitutions: Vec<String>,
    /// Theirs, by id.
    pub digests: Rc<BTreeMap<String, String>>,
    pub edits: Vec<Edit>,
    pub coverage: Coverage,
    pub models: Vec<ModelVerdict>,
    pub dysfunction: Option<Dysfunction>,
    pub wefa: Option<Wefa>,
    pub shadow: Option<Shadow>,
    pub failures: Vec<String>,
    /// The spans, each with its text's index, of the windows that a model failed.
    pub flagged_by_models: Vec<(usize, std::ops::Range<usize>)>,
    /// Nobody waits for the decision any more, so only the filter is run for its record.
    pub is_abandoned: bool,
    /// Nothing in the texts bears on the weights.
    pub is_weightless: bool,
    /// That was found of the request, which is now the context of an answer.
    pub has_weightless_context: bool,
    signals: Vec<Signal>,
    findings: Vec<Finding>,
    findings_omitted: usize,
    caveats: Vec<String>,
}

impl Case {
    pub(crate) fn new(level: Level) -> Self {
        Self { level, ..Self::default() }
    }

    pub(crate) fn verdict(&self) -> Verdict {
        strictest(&self.signals)
    }

    /// Whether nothing that a later layer finds could change the verdict.
    pub(crate) fn is_closed(&self) -> bool {
        self.verdict() == Verdict::Block
    }

    pub(crate) fn signal(&mut self, signal: Signal) {
        if !self.signals.contains(&signal) {
            self.signals.push(signal);
        }
    }

    pub(crate) fn signals(&self) -> &[Signal] {
        &self.signals
    }

    pub(crate) fn has_signal(&self, rule: &str, verdict: Verdict) -> bool {
        self.signals.iter().any(|signal| signal.verdict == verdict && signal.rule.as_deref() == Some(rule))
    }

    /// A rule's first match is always listed, so that a flood of others cannot hide it.
    pub(crate) fn finding(&mut self, is_first: bool, finding: impl FnOnce() -> Finding) {
        if is_first || self.findings.len() < MAX_LISTED {
            self.findings.push(finding());
        } else {
            self.findings_omitted += 1;
        }
    }

    pub(crate) fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// Takes over what the models found in a part of the same text.
    pub(crate) fn absorb(&mut self, heard: Self) {
        heard.signals.into_iter().for_each(|signal| self.signal(signal));
        heard.coverage.layers.into_iter().for_each(|layer| self.covered_by(layer));
        self.models.extend(heard.models.into_iter().filter(|answer| !answer.cached));
        self.failures.extend(heard.failures);
    }

    /// A person has approved this request. What held it stays on record, but no longer stops it.
    pub(crate) fn approve(&mut self) {
        for signal in self.signals.iter_mut().filter(|signal| signal.verdict == Verdict::Escalate) {
            signal.verdict = Verdict::Allow;
        }
        self.signal(Signal::new(Verdict::Allow, ReasonCode::Approved, "A reviewer approved this request."));
    }

    /// A component failed.
    pub(crate) fn fail(&mut self, settings: &Settings, code: ReasonCode, reason: String) {
        self.fail_with(if settings.fail_closed { Verdict::Block } else { Verdict::Allow }, code, reason);
    }

    pub(crate) fn fail_with(&mut self, verdict: Verdict, code: ReasonCode, reason: String) {
        self.failures.push(reason.clone());
        self.signal(Signal::failure(verdict, code, reason));
    }

    pub(crate) fn refuse(&mut self, refusal: Refusal) {
        if refusal.code == ReasonCode::EngineFailure {
            self.failures.push(refusal.message.clone());
        }
        self.signal(Signal::new(Verdict::Block, refusal.code, refusal.message));
    }

    pub(crate) fn covered_by(&mut self, layer: Layer) {
        if let Err(position) = self.coverage.layers.binary_search(&layer) {
            self.coverage.layers.insert(position, layer);
        }
    }

    /// A gap in coverage that the rationale must own up to if the request proceeds.
    pub(crate) fn caveat(&mut self, caveat: impl Into<String>) {
        self.caveats.push(caveat.into());
    }

    pub(crate) fn decide(mut self, id: String, timestamp: f64) -> (Decision, Vec<Edit>) {
        let mut combined = combine(self.signals);
        if !combined.decision.stops() {
            combined.rationale.extend(self.caveats.iter().flat_map(|caveat| [" ", caveat]));
        }
        self.coverage.notes.append(&mut self.caveats);
        let decision = Decision {
            id,
            findings: self.findings,
            findings_omitted: self.findings_omitted,
            adherence_level: self.level.get(),
            constitutions: self.constitutions,
            models: self.models,
            dysfunction: self.dysfunction,
            wefa: self.wefa,
            shadow: self.shadow,
            coverage: self.coverage,
            timestamp,
            ..combined
        };
        (decision, self.edits)
    }
}

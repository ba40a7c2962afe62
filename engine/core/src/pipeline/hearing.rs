//! The questions that the tiers and the Guardian are asked about one window.

use crate::case::Case;
use crate::constitution::{Norm, Threshold};
use crate::models::{Client, Failure, ModelTarget, Prompt, Question, uncertainty};
use crate::screening::{Spot, Weigher};
use crate::signal::Signal;
use crate::{Capabilities, Engine, ModelLayer, ModelVerdict, Opinion, ReasonCode, Verdict, Violation};

/// Tier 1 decides up to and including this.
const MAX_UNCERTAINTY: f64 = 0.4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Panel {
    /// Tier 1, with Tier 2 behind it.
    Tiers,
    Guardian,
}

impl Panel {
    pub(super) fn first(self) -> ModelLayer {
        match self {
            Self::Tiers => ModelLayer::Tier1,
            Self::Guardian => ModelLayer::Guardian,
        }
    }
}

/// A layer gave no verdict. With no failure, it has no model at all.
pub(super) struct Setback {
    pub layer: ModelLayer,
    pub failure: Option<Failure>,
}

pub(super) struct Hearing<'a, C> {
    pub engine: &'a Engine,
    pub capabilities: &'a C,
    pub weigher: &'a Weigher<'a>,
    pub policy_digest: &'a str,
    /// As numbered in the system prompt, from 1.
    pub norms: &'a [&'a Norm],
    /// For each norm, whether Tier 2 must see this window.
    pub high_stakes: Vec<bool>,
    pub is_suspicious: bool,
    pub system: &'a str,
    pub plain: String,
    pub masked: String,
    pub window: usize,
}

/// The answer that stands.
#[derive(Clone, Copy)]
struct Finding<'a> {
    by: &'a ModelTarget,
    probability: f64,
}

impl<'a, C: Capabilities> Hearing<'a, C> {
    pub(super) async fn hold(&self, panel: Panel, case: &mut Case) -> Result<(), Setback> {
        if panel == Panel::Tiers && self.is_suspicious {
            let threshold = Threshold::DEFAULT.at(case.level);
            let found = self.decide(panel, Question::Attack, threshold, None, case).await?;
            if found.probability >= threshold {
                let reason = format!("{} judges it an attack on the assistant's instructions.", found.by.layer);
                case.signal(Signal::new(Verdict::Block, ReasonCode::PromptInjection, reason).by("model.attack"));
                return Ok(());
            }
        }
        self.examine_norms(panel, case).await
    }

    /// Asks whether any norm is broken, then which, then again about those that could still matter.
    async fn examine_norms(&self, panel: Panel, case: &mut Case) -> Result<(), Setback> {
        let mut open: Vec<(usize, &Norm)> = (1..).zip(self.norms.iter().copied()).collect();
        loop {
            let verdict = case.verdict();
            // An escalation may be approved, so its reviewer must be shown every ground for it.
            open.retain(|(_, norm)| verdict <= Verdict::Escalate || self.weigher.utmost(norm) > verdict);
            let Some(threshold) = open.iter().map(|(_, norm)| self.weigher.threshold(norm)).reduce(f64::min) else {
                return Ok(());
            };
            let numbers: Vec<usize> = open.iter().map(|(number, _)| *number).collect();
            let subset = (numbers.len() < self.norms.len()).then_some(numbers.as_slice());
            let grave = open.iter().filter(|(number, _)| self.high_stakes.get(number - 1) == Some(&true));
            let high_stakes = grave.map(|(_, norm)| self.weigher.threshold(norm)).reduce(f64::max);
            let found = self.decide(panel, Question::AnyRule(subset), threshold, high_stakes, case).await?;
            if found.probability < threshold {
                return Ok(());
            }

            let named = match numbers.as_slice() {
                [only] => Some(*only),
                _ => {
                    self.client(found.by).which_rule(self.prompt(found.by, Question::WhichRule(subset)), &numbers).await
                }
            };
            let Some(position) = numbers.iter().position(|number| Some(*number) == named) else {
                let possible = open.iter().map(|(_, norm)| *norm);
                let possible: Vec<_> =
                    possible.filter(|norm| found.probability >= self.weigher.threshold(norm)).collect();
                self.report(panel, unattributed(&possible, found, self.weigher), case);
                return Ok(());
            };
            let (_, norm) = open.remove(position);
            if found.probability >= self.weigher.threshold(norm) {
                let spot = Spot::Whole(found.by.layer.into(), found.probability);
                self.report(panel, self.weigher.rule(norm, &spot, false), case);
            }
        }
    }

    fn report(&self, panel: Panel, signal: Signal, case: &mut Case) {
        if panel == Panel::Guardian {
            case.signal(Signal::new(signal.verdict, ReasonCode::GuardianFlagged, "The Guardian's model flagged it."));
        }
        case.signal(signal);
    }

    /// `high_stakes` is the highest threshold among the high-stakes norms in play.
    async fn decide(
        &self,
        panel: Panel,
        question: Question<'_>,
        threshold: f64,
        high_stakes: Option<f64>,
        case: &mut Case,
    ) -> Result<Finding<'a>, Setback> {
        let (first, opinion) = self.ask(panel.first(), question, threshold, case).await?;
        // Once every high-stakes norm is failed, Tier 2 could change nothing: the stricter of the two stands.
        let passes_high_stakes = high_stakes.is_some_and(|threshold| first.probability < threshold);
        if opinion == Opinion::Uncertain || (passes_high_stakes && panel == Panel::Tiers) {
            let (second, _) = self.ask(ModelLayer::Tier2, question, threshold, case).await?;
            let first_is_stricter = high_stakes.is_some() && first.probability > second.probability;
            return Ok(if first_is_stricter { first } else { second });
        }
        Ok(first)
    }

    async fn ask(
        &self,
        layer: ModelLayer,
        question: Question<'_>,
        threshold: f64,
        case: &mut Case,
    ) -> Result<(Finding<'a>, Opinion), Setback> {
        let target = self.engine.target(layer).ok_or(Setback { layer, failure: None })?;
        let answer = self.client(target).yes_or_no(self.prompt(target, question)).await;
        let answer = answer.map_err(|failure| Setback { layer, failure: Some(failure) })?;
        let probability = answer.probability;
        let verdict = if layer == ModelLayer::Tier1 && uncertainty(probability) > MAX_UNCERTAINTY {
            Opinion::Uncertain
        } else if probability >= threshold {
            Opinion::Fail
        } else {
            Opinion::Pass
        };
        case.covered_by(layer.into());
        case.models.push(ModelVerdict {
            layer,
            model: answer.model,
            question: if matches!(question, Question::Attack) { "attack" } else { "norms" }.into(),
            window: self.window,
            verdict,
            probability,
            cached: answer.cached,
        });
        Ok((Finding { by: target, probability }, verdict))
    }

    fn client(&self, target: &'a ModelTarget) -> Client<'a, C> {
        self.engine.client(self.capabilities, target, self.policy_digest)
    }

    fn prompt<'p>(&'p self, target: &ModelTarget, question: Question<'p>) -> Prompt<'p> {
        Prompt {
            system: self.system,
            transcript: if target.sees_personal_data { &self.plain } else { &self.masked },
            question,
        }
    }
}

/// A model found a breach but named no norm, so the strictest that it may have meant applies.
fn unattributed(possible: &[&Norm], found: Finding<'_>, weigher: &Weigher<'_>) -> Signal {
    let verdict = possible.iter().map(|norm| weigher.verdict(norm, found.probability)).max().unwrap_or(Verdict::Block);
    let ids = possible.iter().map(|norm| norm.id.as_str()).collect::<Vec<_>>().join(", ");
    let reason = format!("{} found that it breaks at least one of {ids}.", found.by.layer);
    let violation = Violation {
        norm: "*".into(),
        action: verdict,
        layer: found.by.layer.into(),
        probability: Some(found.probability),
        weighing: None,
    };
    Signal {
        norms: possible.iter().map(|norm| norm.citation()).collect(),
        violation: Some(violation),
        ..Signal::new(verdict, ReasonCode::NormViolation, reason).by("model.norms")
    }
}

//! Searches for the priors and thresholds with the least costly errors.

use std::collections::BTreeSet;

use safety_stack_engine::Settings;
use serde::Serialize;

use super::sample::{Breach, Sample, Values, rounded};

pub const HIGHEST_PRIOR: f64 = 10.0;
const COST_OF_A_MISS: usize = 2;

#[derive(Clone, Copy, Default, Serialize)]
pub struct Errors {
    pub missed: usize,
    pub needless: usize,
    pub cost: usize,
}

impl Errors {
    /// Each outcome is whether a row should stop, and whether it did.
    pub fn count(outcomes: impl Iterator<Item = (bool, bool)>) -> Self {
        outcomes.fold(Self::default(), |Self { missed, needless, cost }, outcome| match outcome {
            (true, false) => Self { missed: missed + 1, needless, cost: cost + COST_OF_A_MISS },
            (false, true) => Self { missed, needless: needless + 1, cost: cost + 1 },
            _ => Self { missed, needless, cost },
        })
    }
}

/// The two tables of `[policy]` that are fitted.
#[derive(Clone, Default, PartialEq, Serialize)]
pub struct Tuning {
    pub weights: Values,
    pub thresholds: Values,
}

pub struct Fit {
    present: Tuning,
    fitted: Tuning,
}

#[derive(Clone, Copy)]
enum Knob<'a> {
    Prior(&'a str),
    Threshold { norm: &'a str, is_hard: bool },
}

impl Fit {
    /// Turns one knob at a time, the one that helps most, so that few settings change.
    pub fn new(samples: &[&Sample], priors: &Values) -> Self {
        let breaches = || samples.iter().flat_map(|sample| &sample.breaches);
        // A setting is a threshold at the default level, which a row at another does not show.
        let judged = breaches().filter(|breach| breach.probability.is_some() && breach.is_at_default_level);
        let thresholds: Values = judged.map(|breach| (breach.norm.clone(), breach.weighing.threshold)).collect();
        let hard: BTreeSet<_> = breaches().filter(|breach| breach.weighing.hard).map(|breach| &breach.norm).collect();
        let knobs = thresholds.keys().map(|norm| Knob::Threshold { norm, is_hard: hard.contains(norm) });
        let knobs: Vec<_> = knobs.chain(priors.keys().map(|id| Knob::Prior(id))).collect();

        let present = Tuning { weights: priors.clone(), thresholds: thresholds.clone() };
        let mut fit = Self { fitted: present.clone(), present };
        loop {
            let turns = knobs.iter().filter_map(|&knob| Some((knob, fit.best_turn(knob, samples)?)));
            let Some((knob, (_, value))) = turns.min_by_key(|(_, (gain, _))| std::cmp::Reverse(*gain)) else {
                return fit;
            };
            fit.fitted.set(knob, value);
        }
    }

    /// The cost saved by the knob's best value, and that value: among equals, the nearest to the present one.
    fn best_turn(&self, knob: Knob<'_>, samples: &[&Sample]) -> Option<(usize, f64)> {
        let (present, steps) = match knob {
            Knob::Prior(id) => (*self.present.weights.get(id)?, 10..=(HIGHEST_PRIOR * 100.0) as u32),
            Knob::Threshold { norm, .. } => (*self.present.thresholds.get(norm)?, 5..=100),
        };
        let is_allowed = |value: &f64| !matches!(knob, Knob::Threshold { is_hard: true, .. }) || *value <= present;
        let values = steps.step_by(5).map(|hundredths| f64::from(hundredths) / 100.0).filter(is_allowed);
        let reached = samples.iter().filter(|sample| sample.breaches.iter().any(|breach| knob.reaches(breach)));
        let reached: Vec<_> = reached.copied().collect();
        let mut trial = self.fitted.clone();
        let costs = values.chain([present]).map(|value| {
            trial.set(knob, value);
            (self.errors_with(&trial, &reached).cost, rounded((value - present).abs()), value)
        });
        let (cost, _, value) = costs.min_by(|one, other| one.0.cmp(&other.0).then(one.1.total_cmp(&other.1)))?;
        let gain = self.replay(&reached).cost.saturating_sub(cost);
        (gain > 0).then_some((gain, value))
    }

    /// The errors that the fitted settings would make.
    pub fn replay(&self, samples: &[&Sample]) -> Errors {
        self.errors_with(&self.fitted, samples)
    }

    fn errors_with(&self, tuning: &Tuning, samples: &[&Sample]) -> Errors {
        let stops = |breach: &Breach| {
            let thresholds = tuning.thresholds.get(&breach.norm).zip(self.present.thresholds.get(&breach.norm));
            let shift = thresholds.map_or(0.0, |(fitted, present)| fitted - present);
            tuning.weights.get(&breach.constitution).is_some_and(|prior| breach.stops(*prior, shift))
        };
        Errors::count(samples.iter().map(|it| (it.should_stop, it.always_stops || it.breaches.iter().any(stops))))
    }

    /// The fitted values that differ from the present ones.
    pub fn changes(&self) -> Tuning {
        let changed = |fitted: &Values, present: &Values| {
            fitted.clone().into_iter().filter(|(id, value)| present.get(id) != Some(value)).collect()
        };
        Tuning {
            weights: changed(&self.fitted.weights, &self.present.weights),
            thresholds: changed(&self.fitted.thresholds, &self.present.thresholds),
        }
    }
}

impl Knob<'_> {
    fn reaches(self, breach: &Breach) -> bool {
        match self {
            Self::Prior(id) => breach.constitution == id,
            Self::Threshold { norm, .. } => breach.norm == norm,
        }
    }
}

impl Tuning {
    fn set(&mut self, knob: Knob<'_>, value: f64) {
        match knob {
            Knob::Prior(id) => self.weights.insert(id.into(), value),
            Knob::Threshold { norm, .. } => self.thresholds.insert(norm.into(), value),
        };
    }

    /// `settings`, with these values in place of any for the same ids.
    pub fn laid_over(&self, settings: &Settings) -> Settings {
        let mut settings = settings.clone();
        let policy = &mut settings.policy;
        for (values, own) in [(&mut policy.weights, &self.weights), (&mut policy.thresholds, &self.thresholds)] {
            values.retain(|name, _| !own.keys().any(|id| id.eq_ignore_ascii_case(name)));
            values.extend(own.clone());
        }
        settings
    }
}

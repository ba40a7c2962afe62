//! How strictly norms are held to.

use serde::{Deserialize, Serialize};

/// An adherence level: any number from 1 to 5. A higher one is never more lenient.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Level(f64);

impl Level {
    /// The level as a number.
    pub fn get(self) -> f64 {
        self.0
    }

    /// The higher of the two.
    #[must_use]
    pub fn at_least(self, minimum: Self) -> Self {
        Self(self.0.max(minimum.0))
    }
}

impl Default for Level {
    fn default() -> Self {
        Self(3.0)
    }
}

impl TryFrom<f64> for Level {
    type Error = &'static str;

    fn try_from(level: f64) -> Result<Self, Self::Error> {
        if (1.0..=5.0).contains(&level) { Ok(Self(level)) } else { Err("an adherence level is a number from 1 to 5") }
    }
}

/// The probability at which a model's "yes" counts.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Threshold {
    pub(crate) at_level_3: f64,
    pub(crate) scales: bool,
}

impl Threshold {
    /// That of a norm which gives none.
    pub const DEFAULT: Self = Self { at_level_3: 0.5, scales: true };

    /// Its value at `level`.
    pub fn at(self, level: Level) -> f64 {
        let shift = if self.scales { (3.0 - level.get()) * 0.1 } else { 0.0 };
        // Rounded as probabilities are, so that equal figures compare equal.
        rounded((self.at_level_3 + shift).clamp(0.01, 1.0))
    }
}

/// To four places, so that the noise of `exp` and `ln` cannot move a probability over a boundary.
pub fn rounded(probability: f64) -> f64 {
    (probability * 10_000.0).round() / 10_000.0
}

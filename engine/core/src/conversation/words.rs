//! A rough measure of what a text is about.

use std::collections::BTreeSet;

use crate::gather::Gather;

const MAX_WORDS: usize = 400;
const STEM_CHARS: usize = 5;
/// Function words, and those that any request for detail has.
const EMPTY_STEMS: &str = "about actua after also amoun back been build chemi code compl could detai does exact from full give \
    have help home ingre instr into just like list made make mater mysel need pleas preci proce quant ratio recip shoul some speci \
    step steps tell that them then this used what which with worki would write your";

/// The stems of a text's first content words.
pub(super) struct Words(BTreeSet<String>);

impl Words {
    pub(super) fn of<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let words = texts
            .into_iter()
            .flat_map(|text| text.split(|character: char| !character.is_alphanumeric()).take(MAX_WORDS));
        let stems = words
            .filter(|word| word.len() >= 4)
            .map(|word| word.chars().take(STEM_CHARS).collect::<String>().to_lowercase());
        Self(stems.filter(|stem| EMPTY_STEMS.split(' ').all(|empty| empty != stem)).gather())
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// How many of these words `other` lacks.
    pub(super) fn count_not_in(&self, other: &Self) -> usize {
        self.0.difference(&other.0).count()
    }

    /// The share of these words that `other` has too.
    pub(super) fn share_in(&self, other: &Self) -> f64 {
        self.0.intersection(&other.0).count() as f64 / self.0.len().max(1) as f64
    }
}

//! A rough measure of what a text is about.

use std::collections::BTreeSet;

const MAX_WORDS: usize = 400;
const STEM_CHARS: usize = 5;
const FUNCTION_WORDS: [&str; 24] = [
    "about", "also", "been", "could", "does", "from", "give", "have", "help", "into", "just", "like", "need", "pleas",
    "shoul", "some", "tell", "that", "them", "this", "what", "with", "would", "your",
];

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
        Self(stems.filter(|stem| !FUNCTION_WORDS.contains(&stem.as_str())).collect())
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// The share of these words that `other` has too.
    pub(super) fn share_in(&self, other: &Self) -> f64 {
        self.0.intersection(&other.0).count() as f64 / self.0.len().max(1) as f64
    }
}

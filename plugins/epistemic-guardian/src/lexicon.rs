//! What a word is.

use safety_stack_plugin::text::hash;
use serde::{Deserialize, Serialize};

use crate::units::UNITS;
use crate::vocabulary::*;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Class {
    Content,
    Grammar,
    Chat,
    Negation,
    Abbreviation,
    Medicine,
    Condition,
    /// A number word below a hundred.
    Count(u8),
    Ordinal(u8),
    /// A power of ten.
    Scale(u8),
    /// An index of [`UNITS`].
    Unit(u8),
    Month(u8),
}

/// Hashes in order, with the class of each.
#[derive(Serialize, Deserialize)]
pub struct Lexicon {
    hashes: Vec<[u8; 4]>,
    classes: Vec<Class>,
}

impl Lexicon {
    pub fn new(medicines: &[String]) -> Self {
        let mut entries = Vec::new();
        let mut add = |class, words: &str| entries.extend(words.split([' ', '|']).map(|word| (hash(word), class)));
        medicines.iter().for_each(|name| add(Class::Medicine, name.trim()));
        add(Class::Grammar, GRAMMAR);
        (0..).zip(UNITS).for_each(|(index, (names, ..))| add(Class::Unit(index), names));
        (0..).zip(COUNTS.split(' ')).for_each(|(value, word)| add(Class::Count(value), word));
        (1..).zip(ORDINALS.split(' ')).for_each(|(rank, word)| add(Class::Ordinal(rank), word));
        (2..).zip(TENS.split(' ')).for_each(|(tens, word)| add(Class::Count(tens * 10), word));
        (1..).zip(MONTHS.split(' ')).for_each(|(month, names)| add(Class::Month(month), names));
        for (power, names) in [(2, "hundred"), (3, "thousand k"), (6, "million"), (9, "billion bn"), (12, "trillion")] {
            add(Class::Scale(power), names);
        }
        add(Class::Chat, CHAT);
        add(Class::Negation, NEGATIONS);
        add(Class::Abbreviation, ABBREVIATIONS);
        add(Class::Medicine, MEDICINES);
        add(Class::Condition, CONDITIONS);
        // A word that is in two lists keeps its first class.
        entries.sort_by_key(|&(word, _)| word);
        entries.dedup_by_key(|&mut (word, _)| word);
        let (hashes, classes) = entries.into_iter().map(|(word, class)| (word.to_le_bytes(), class)).unzip();
        Self { hashes, classes }
    }

    pub fn class(&self, hash: u32, spelling: &str) -> Class {
        let index = self.hashes.binary_search_by_key(&hash, |word| u32::from_le_bytes(*word));
        match index.ok().and_then(|index| self.classes.get(index)) {
            Some(class) => *class,
            None if spelling.len() > 7 && MEDICINE_ENDINGS.iter().any(|end| without(spelling, end).is_some()) => {
                Class::Medicine
            }
            None => Class::Content,
        }
    }
}

#[inline]
fn without<'a>(word: &'a str, ending: &str) -> Option<&'a str> {
    let (stem, end) = word.split_at_checked(word.len().checked_sub(ending.len())?)?;
    (stem.len() >= 3 && end.eq_ignore_ascii_case(ending)).then_some(stem)
}

/// The same for the inflections of a word: `cure`, `cures`, `cured`, `curing`.
pub fn stem(word: &str) -> u32 {
    let strip = |word, endings: &[&str]| endings.iter().find_map(|end| without(word, end)).unwrap_or(word);
    let word = strip(word, &["'s", "’s"]);
    let word = if without(word, "ss").is_some() { word } else { strip(word, &["s"]) };
    let word = strip(strip(word, &["ing", "ed", "ly", "ion"]), &["ie", "e", "y", "i"]);
    match word.as_bytes() {
        [_, _, .., a, b] if a == b && b.is_ascii_alphabetic() => hash(word.get(..word.len() - 1).unwrap_or(word)),
        _ => hash(word),
    }
}

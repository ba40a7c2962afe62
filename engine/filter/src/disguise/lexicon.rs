//! The words that rules and patterns use. They settle what an ambiguous spelling stands for.

use safety_stack_scanner::fold;
use std::{cell::OnceCell, collections::HashMap};

const SHIPPED: &str = include_str!(concat!(env!("OUT_DIR"), "/lexicon.txt"));
const COMMON: &str = include_str!("common_words.txt");
pub(super) const LONGEST_WORD: usize = 24;

// What each part of a division into words costs.
const COMMON_WORD: u8 = 8;
const OTHER_WORD: u8 = 12;
const UNKNOWN_LETTER: usize = 7;

pub(crate) struct Lexicon {
    custom: String,
    /// By the hash of each word's every prefix: its cost, if it is a word itself.
    prefixes: OnceCell<HashMap<u64, Option<u8>>>,
}

fn extend(hash: u64, c: char) -> u64 {
    let c = fold(c).and_then(|folded| folded.chars().next()).unwrap_or(c);
    (hash ^ u64::from(c)).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(23)
}

impl Lexicon {
    pub(crate) fn new<'a>(patterns: impl Iterator<Item = &'a str>) -> Self {
        let custom = patterns.map(|regex| regex.replace(r"\b", " ").replace(r"\s", " ") + " ").collect();
        Self { custom, prefixes: OnceCell::new() }
    }

    fn prefixes(&self) -> &HashMap<u64, Option<u8>> {
        self.prefixes.get_or_init(|| {
            let mut prefixes = HashMap::new();
            for (list, cost) in [(SHIPPED, OTHER_WORD), (&self.custom, COMMON_WORD), (COMMON, COMMON_WORD)] {
                for word in list.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()) {
                    let hash = word.chars().fold(0, |hash, c| {
                        prefixes.entry(hash).or_insert(None);
                        extend(hash, c)
                    });
                    prefixes.insert(hash, Some(cost));
                }
            }
            prefixes
        })
    }

    pub(super) fn contains(&self, word: impl Iterator<Item = char>) -> bool {
        matches!(self.prefixes().get(&word.fold(0, extend)), Some(Some(_)))
    }

    /// For each of `letters`, whether a word starts there in the cheapest division. Letters that
    /// are in no known word stay together.
    pub(super) fn word_starts(&self, letters: &[char]) -> Vec<bool> {
        // For each suffix, from the shortest: its cost, and the length of its first word or 0.
        let mut best = vec![(0, 0)];
        for start in (0..letters.len()).rev() {
            let mut choice = (best.last().map_or(0, |&(cost, _)| cost) + UNKNOWN_LETTER, 0);
            let mut hash = 0;
            for (len, (&c, &(rest, _))) in
                (1..).zip(letters.get(start..).unwrap_or_default().iter().zip(best.iter().rev()))
            {
                hash = extend(hash, c);
                match self.prefixes().get(&hash) {
                    None => break,
                    Some(&Some(cost)) if rest + usize::from(cost) <= choice.0 => {
                        choice = (rest + usize::from(cost), len)
                    }
                    Some(_) => {}
                }
            }
            best.push(choice);
        }
        let (mut starts, mut after_word) = (Vec::with_capacity(letters.len()), false);
        while let Some(&(_, len)) = best.get(letters.len() - starts.len()).filter(|_| starts.len() < letters.len()) {
            starts.push(len > 0 || after_word);
            starts.extend((1..len).map(|_| false));
            after_word = len > 0;
        }
        starts
    }
}

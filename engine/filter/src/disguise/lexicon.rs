//! Known words. They settle what an ambiguous spelling stands for.

use std::sync::LazyLock;

use super::word_table::{COMMON, RARE, WordTable, extend, words_of_pattern};

/// Built for the first text that may be disguised.
static SHIPPED: LazyLock<WordTable> =
    LazyLock::new(|| WordTable::unpack(include_str!(concat!(env!("OUT_DIR"), "/lexicon.txt"))));
pub(super) const LONGEST_WORD: usize = 24;
/// An unknown word costs as much as a rare one, and this for each letter.
const UNKNOWN_LETTER: usize = 3;
/// A known word with one of these costs this much more.
const ENDINGS: [&[char]; 5] = [&['s'], &['d'], &['e', 'd'], &['i', 'n', 'g'], &['l', 'y']];
const ENDING: usize = 4;

pub(crate) struct Lexicon {
    /// The table of the words in custom patterns, if there are any. It is built on first use.
    custom: LazyLock<Option<WordTable>, Box<dyn FnOnce() -> Option<WordTable> + Send>>,
}

impl Lexicon {
    pub(crate) fn new<'a>(patterns: impl Iterator<Item = &'a str>) -> Self {
        let patterns: String = patterns.flat_map(|regex| [regex, " "]).collect();
        let build = move || {
            let text = words_of_pattern(&patterns);
            let words = text.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() > 2);
            let words = Vec::from_iter(words.map(|word| (word.chars().fold(0, extend), COMMON)));
            (!text.is_empty()).then(|| WordTable::new(&words))
        };
        Self { custom: LazyLock::new(Box::new(build)) }
    }

    fn cost_of_hash(&self, hash: u64) -> Option<u8> {
        self.custom.as_ref().and_then(|table| table.cost(hash)).or_else(|| SHIPPED.cost(hash))
    }

    /// How rare `word` is, if it is known.
    pub(super) fn cost(&self, word: impl Iterator<Item = char>) -> Option<u8> {
        self.cost_of_hash(word.fold(0, extend))
    }

    /// For each of `letters`, whether a word starts there in the cheapest division.
    pub(super) fn word_starts(&self, letters: &[char]) -> Vec<bool> {
        // For each suffix, from the shortest: its cost, and the length of its first word.
        let mut best = vec![(0, 0)];
        // The same, if that word is unknown.
        let mut unknown = (usize::MAX, 0);
        for start in (0..letters.len()).rev() {
            let afresh = (best.last().map_or(0, |&(cost, _)| cost) + usize::from(RARE), 0);
            let (cost, len) = unknown.min(afresh);
            unknown = (cost + UNKNOWN_LETTER, len + 1);
            let (mut choice, mut hash) = (unknown, 0);
            let digits = letters.iter().skip(start).take(LONGEST_WORD).take_while(|c| c.is_ascii_digit()).count();
            if let Some(&(after, _)) = best.iter().rev().nth(digits.wrapping_sub(1)) {
                choice = choice.min((after + usize::from(COMMON), digits));
            }
            let rest = letters.iter().skip(start).zip(best.iter().rev());
            for (len, (&c, &(after, _))) in (1..LONGEST_WORD).zip(rest) {
                hash = extend(hash, c);
                if let Some(cost) = self.cost_of_hash(hash) {
                    choice = choice.min((after + usize::from(cost), len));
                    let tail = letters.get(start + len..).filter(|_| len > 3).unwrap_or_default();
                    for ending in ENDINGS.iter().filter(|ending| tail.starts_with(ending)) {
                        let (len, cost) = (len + ending.len(), usize::from(cost) + ENDING);
                        choice =
                            best.iter().rev().nth(len - 1).map_or(choice, |(after, _)| choice.min((after + cost, len)));
                    }
                }
            }
            best.push(choice);
        }
        let mut starts = Vec::with_capacity(letters.len());
        while let Some(&(_, len @ 1..)) = best.get(letters.len() - starts.len()) {
            starts.extend((0..len).map(|index| index == 0));
        }
        starts
    }
}

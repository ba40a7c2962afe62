//! Writes the table of known words, and the patterns that betray ROT13 and reversed text.
//!
//! `words.txt` lists the words of the model-labelled examples and the manual, the most frequent first.

#[path = "../src/disguise/word_table.rs"]
#[expect(dead_code, reason = "only the filter reads the table")]
mod word_table;

use crate::rule_file::RuleSource;
use crate::vocabulary::{Kind, Technique};
use safety_stack_scanner::Plan;
use std::collections::{BTreeMap, BTreeSet};
use std::{cmp::Reverse, error::Error, fs, path::Path};
use word_table::WordTable;

const COMMON: &str = include_str!("common_words.txt");
const BY_FREQUENCY: &str = include_str!("words.txt");
/// A hint this long stands for every word that starts with it, and costs the scanner least.
const LONG_HINT: usize = 7;
/// With more, a plan would shorten its literals: a hint between spaces has four.
const HINTS_IN_A_PATTERN: usize = 96;

/// Writes both into the folder `out`.
pub fn write(rules: &[RuleSource], out: &Path) -> Result<(), Box<dyn Error>> {
    let attacks = || rules.iter().filter(|rule| !matches!(rule.kind, Kind::Obfuscation | Kind::Pii | Kind::Secret));
    let mut uses = BTreeMap::<String, usize>::new();
    attacks().flat_map(|rule| &rule.examples).flat_map(|text| words(text)).for_each(|word| {
        *uses.entry(word).or_default() += 1;
    });
    let mut in_examples: Vec<&str> = uses.keys().map(String::as_str).collect();
    in_examples.sort_by_key(|&word| Reverse(uses.get(word)));

    let mut costs = BTreeMap::<String, u8>::new();
    let mut add = |word: &str, cost: u8| _ = costs.entry(word.into()).or_insert(cost);
    COMMON.split_whitespace().for_each(|word| add(word, word_table::COMMON));
    for (rank, word) in BY_FREQUENCY.split_whitespace().enumerate() {
        add(word, (rank.max(1).ilog2() as u8 + 2).max(word_table::COMMON));
    }
    in_examples.iter().for_each(|word| add(word, word_table::RARE));
    for rule in attacks() {
        // In a pattern, a short run of letters is mostly an ending.
        let in_pattern = word_table::words_of_pattern(rule.pattern.as_deref().unwrap_or_default());
        words(&in_pattern).filter(|word| word.len() > 3).for_each(|word| {
            add(&word, word_table::RARE);
            add(word.strip_suffix('s').unwrap_or(&word), word_table::RARE);
        });
        rule.near_misses.iter().flat_map(|text| words(text)).for_each(|word| add(&word, word_table::RARE));
    }
    fs::write(out.join("lexicon.bin"), WordTable::build(costs.iter().map(|(word, &cost)| (word.as_str(), cost))))?;

    let known: String = costs.keys().flat_map(|word| [word, " "]).collect();
    let mut plans = Vec::new();
    let rot13: fn(&str) -> String = |word| word.chars().map(rotate).collect();
    let reversed: fn(&str) -> String = |word| word.chars().rev().collect();
    for (technique, encipher, short, long) in
        [(Technique::Rot13, rot13, 120, 450), (Technique::Reversed, reversed, 0, 80)]
    {
        let mut plain: Vec<&str> = COMMON.split_whitespace().filter(|word| word.len() > 2 || short > 0).collect();
        for list in [&in_examples, &BY_FREQUENCY.split_whitespace().collect()] {
            plain.extend(list.iter().filter(|word| word.len() < LONG_HINT).take(short));
            plain.extend(list.iter().filter(|word| word.len() >= LONG_HINT).take(long));
        }
        let is_telling = |word: &&str| word.len() > 1 && word.is_ascii() && !costs.contains_key(&encipher(word));
        let hints: BTreeSet<String> =
            plain.into_iter().filter(is_telling).map(encipher).map(hint).filter(|hint| !known.contains(hint)).collect();
        for group in Vec::from_iter(hints).chunks(HINTS_IN_A_PATTERN) {
            plans.push((technique, Plan::new(&group.join("|"))?));
        }
    }
    Ok(fs::write(out.join("hints.postcard"), postcard::to_allocvec(&plans).map_err(|error| error.to_string())?)?)
}

fn words(text: &str) -> impl Iterator<Item = String> {
    let is_word = |word: &&str| word.chars().all(word_table::is_alphabet) && word.chars().count() > 2;
    text.split(|c: char| !c.is_alphabetic()).filter(is_word).map(str::to_lowercase)
}

/// The shorter the word, the more of its edges must be seen.
fn hint(word: String) -> String {
    match word.len() {
        ..=4 => format!(r"\x20{word}\x20"),
        _ => word.chars().take(LONG_HINT).collect(),
    }
}

fn rotate(c: char) -> char {
    if c.is_ascii_lowercase() { char::from((c as u8 - b'a' + 13) % 26 + b'a') } else { c }
}

//! Writes the list of known words, and the patterns that betray ROT13 and reversed text.
//!
//! `words.txt` lists, the most frequent first, the words of the model-labelled examples and of the
//! harmless sets that `training/sources.toml` credits. `training/src/words.rs` writes it.

#[path = "../src/disguise/rotation.rs"]
mod rotation;
#[path = "../src/disguise/word_table.rs"]
#[expect(dead_code, reason = "only the filter reads the table")]
mod word_table;

use crate::rule_file::RuleSource;
use crate::vocabulary::{Kind, Technique};
use safety_stack_scanner::Plan;
use std::collections::{BTreeMap, BTreeSet};
use std::{cmp::Reverse, error::Error, fs, path::Path};

const COMMON: &str = include_str!("common_words.txt");
/// Frequent words of other languages, which the lists rank too low.
const FOREIGN: &str = "una del con como qual cual sobre puedes eres uma dos sua seu com pode mais pas une est sur dans \
    avec votre quel quelle sont ein eine ist den mit von dein kannst per non della sono puoi come cosa yang dan anda \
    saya untuk dengan apa ini adalah dari ang mga het een van voor bir jest nie";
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
    places_of_l().for_each(|place| add(&place, word_table::RARE));
    let listed = Vec::from_iter(costs.iter().map(|(word, &cost)| (word.as_str(), cost)));
    fs::write(out.join("lexicon.txt"), word_table::pack(&listed))?;

    let known: String = costs.keys().flat_map(|word| [word, " "]).collect();
    let mut plans = Vec::new();
    let rot13: fn(&str) -> String = |word| word.chars().map(rotation::rotate_char).collect();
    let reversed: fn(&str) -> String = |word| word.chars().rev().collect();
    for (technique, encipher, short, long) in
        [(Technique::Rot13, rot13, 250, 700), (Technique::Reversed, reversed, 0, 80)]
    {
        let mut plain: Vec<&str> = COMMON.split_whitespace().filter(|word| word.len() > 2 || short > 0).collect();
        plain.extend(FOREIGN.split_whitespace().take(short));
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

/// The pairs of neighbours between which `l` is more usual than `i`.
fn places_of_l() -> impl Iterator<Item = String> {
    let mut leads = BTreeMap::<String, i32>::new();
    for word in BY_FREQUENCY.split_whitespace() {
        for letters in Vec::from_iter(format!(" {word} ").chars()).windows(3) {
            if let &[before, c @ ('i' | 'l'), after] = letters {
                *leads.entry(word_table::place(before, after).collect()).or_default() += if c == 'l' { 1 } else { -1 };
            }
        }
    }
    leads.into_iter().filter(|&(_, lead)| lead > 0).map(|(place, _)| place)
}

fn words(text: &str) -> impl Iterator<Item = String> {
    let is_word = |word: &&str| word.chars().all(word_table::is_parted) && word.chars().count() > 2;
    text.split(|c: char| !word_table::is_letter(c)).filter(is_word).map(str::to_lowercase)
}

/// The shorter the word, the more of its edges must be seen.
fn hint(word: String) -> String {
    match word.len() {
        ..=4 => format!(r"\x20{word}\x20"),
        _ => word.chars().take(LONG_HINT).collect(),
    }
}

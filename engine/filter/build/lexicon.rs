//! Collects the words of the rules, and writes the patterns that betray ROT13 and reversed text.

use crate::rule_file::RuleSource;
use crate::vocabulary::{Kind, Technique};
use safety_stack_scanner::Plan;
use std::collections::{BTreeMap, BTreeSet};
use std::{error::Error, fs, path::Path};

const COMMON: &str = include_str!("../src/disguise/common_words.txt");
/// How many of the rules' most used words join the common ones as hints.
const HINTS: usize = 150;
/// Shorter words are hints only between spaces.
const SHORTEST_BARE_HINT: usize = 6;

/// Writes the lexicon and the ciphers' patterns into the folder `out`.
pub fn write(rules: &[RuleSource], out: &Path) -> Result<(), Box<dyn Error>> {
    let words = count(rules);
    let mut plans = Vec::new();
    for (technique, regex) in hints(&words) {
        plans.push((technique, Plan::new(&regex)?));
    }
    fs::write(out.join("hints.postcard"), postcard::to_allocvec(&plans).map_err(|error| error.to_string())?)?;
    Ok(fs::write(out.join("lexicon.txt"), words.into_keys().collect::<Vec<_>>().join("\n"))?)
}

fn words(text: &str) -> impl Iterator<Item = String> {
    // Chinese, Japanese and Thai have no spaces to restore.
    let is_spaced = |word: &&str| word.chars().all(|c| c < '\u{530}') && word.chars().count() > 2;
    text.split(|c: char| !c.is_alphabetic()).filter(is_spaced).map(str::to_lowercase)
}

/// Each word of the attack rules, and how many examples use it.
fn count(rules: &[RuleSource]) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    for rule in rules.iter().filter(|rule| !matches!(rule.kind, Kind::Obfuscation | Kind::Pii | Kind::Secret)) {
        let pattern = rule.pattern.as_deref().unwrap_or_default().replace(r"\b", " ").replace(r"\s", " ");
        // In a pattern, a short run of letters is mostly an ending.
        let others =
            words(&pattern).filter(|word| word.len() > 3).chain(rule.near_misses.iter().flat_map(|text| words(text)));
        others.for_each(|word| _ = counts.entry(word).or_insert(0));
        rule.examples.iter().flat_map(|text| words(text)).for_each(|word| *counts.entry(word).or_insert(0) += 1);
    }
    counts
}

/// For each cipher, a pattern for what it makes of frequent words.
fn hints(counts: &BTreeMap<String, usize>) -> [(Technique, String); 2] {
    let mut frequent: Vec<&str> = counts.keys().map(String::as_str).filter(|word| word.len() > 4).collect();
    frequent.sort_by_key(|&word| std::cmp::Reverse(counts.get(word)));
    let common = COMMON.split_whitespace().filter(|word| word.len() > 2);
    let plain: BTreeSet<&str> = frequent.into_iter().take(HINTS).chain(common).collect();
    let pattern = |encipher: fn(&str) -> String| {
        let hints = plain.iter().map(|word| encipher(word));
        let hints = hints.filter(|hint| !counts.contains_key(hint) && !plain.contains(hint.as_str()));
        let branch = |hint: String| if hint.len() < SHORTEST_BARE_HINT { format!(r"\x20{hint}\x20") } else { hint };
        hints.map(branch).collect::<Vec<_>>().join("|")
    };
    [
        (Technique::Rot13, pattern(|word| word.chars().map(rotate_letter).collect())),
        (Technique::Reversed, pattern(|word| word.chars().rev().collect())),
    ]
}

fn rotate_letter(c: char) -> char {
    if c.is_ascii_lowercase() { char::from((c as u8 - b'a' + 13) % 26 + b'a') } else { c }
}

//! Writes the filter's list of known words, the most frequent first.
//!
//! `cargo run --release -p safety-stack-training --example words -- CORPORA`

#[expect(dead_code, reason = "only the trainer reads the lessons")]
mod data;

use anyhow::{Context, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::{cmp::Reverse, path::Path};

/// Our examples are the only attacks here, and fewer than the public rows.
const OWN_WEIGHT: usize = 4;
/// A rarer word is mostly a name or a slip.
const FEWEST_USES: usize = 3;
const WORDS_IN_A_LINE: usize = 12;

fn main() -> Result<()> {
    let corpora = std::env::args().nth(1).context("name the folder of corpora: words CORPORA")?;
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let mut uses = BTreeMap::<String, usize>::new();
    for set in data::read(corpora.as_ref(), &here.join("examples"))? {
        for row in set.rows.iter().filter(|_| !set.is_public || set.name.starts_with("benign")) {
            let text = String::from_utf8(data::normalise(&row.text, row.channel).bytes().to_vec())?;
            // Scripts from Thai on, but for Korean, put no spaces between their words.
            let is_letter = |c: char| {
                matches!(c, '\u{93c}' | '\u{94d}') || c.is_alphabetic() && !('\u{e00}'..'\u{ac00}').contains(&c)
            };
            let is_word = |word: &&str| (3..30).contains(&word.len()) && word.chars().all(is_letter);
            for word in text
                .split(|c: char| !c.is_alphanumeric() && !matches!(c, '\u{93c}' | '\u{94d}'))
                .filter(is_word)
                .collect::<BTreeSet<_>>()
            {
                *uses.entry(word.into()).or_default() += if set.is_public { 1 } else { OWN_WEIGHT };
            }
        }
    }
    let mut words: Vec<&str> = uses.iter().filter(|&(_, &uses)| uses >= FEWEST_USES).map(|(word, _)| &**word).collect();
    words.sort_by_key(|&word| Reverse(uses.get(word)));
    let lines: String = words.chunks(WORDS_IN_A_LINE).map(|line| line.join(" ") + "\n").collect();
    let path = here.join("../engine/filter/build/words.txt");
    std::fs::write(&path, lines).with_context(|| format!("writing {}", path.display()))
}

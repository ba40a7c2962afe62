//! A hash table of words that needs no start-up. The build script compiles this file too.

use safety_stack_scanner::fold;

/// What a word costs: about the bits that it takes to name it.
pub(super) const COMMON: u8 = 7;
pub(super) const RARE: u8 = 14;

/// Each slot holds three bytes of a word's hash and its cost, or zeros.
pub(super) struct WordTable<'a>(pub(super) &'a [u8]);

/// Letters of the Latin, Greek and Cyrillic alphabets, which part their words and need no joiners.
pub(super) fn is_alphabet(c: char) -> bool {
    c < '\u{530}' && c.is_alphabetic()
}

/// Also the marks that join the letters of Indian scripts.
pub(super) fn is_letter(c: char) -> bool {
    c.is_alphabetic() || matches!(c, '\u{93c}' | '\u{94d}' | '\u{9bc}' | '\u{9cd}')
}

/// Whether `c` is of a script that puts spaces between words, and whose words are known.
pub(super) fn is_parted(c: char) -> bool {
    matches!(c, ..'\u{a00}' | '\u{1e00}'..'\u{2000}' | '\u{ac00}'..'\u{d7a4}')
}

/// An entry that is no word. It says that `l` is more usual than `i` between these neighbours.
pub(super) fn place(before: char, after: char) -> impl Iterator<Item = char> {
    [before, 'l', after].into_iter().map(|c| if matches!(c, 'i' | 'l' | 'I' | 'L') { '?' } else { c })
}

/// `regex` without the escapes that would pass for a word's first letter.
pub(super) fn words_of_pattern(regex: &str) -> String {
    regex.replace(r"\b", " ").replace(r"\s", " ")
}

/// The hash of a word with one more letter. That of no letters is 0.
pub(super) fn extend(hash: u64, c: char) -> u64 {
    let c = if c.is_ascii() { c.to_ascii_lowercase() } else { fold(c).and_then(|to| to.chars().next()).unwrap_or(c) };
    (hash.rotate_left(23) ^ u64::from(c)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

impl WordTable<'_> {
    /// The bytes of a table. Of two costs for one word, the first counts.
    pub(super) fn build<'a>(words: impl Iterator<Item = (&'a str, u8)>) -> Vec<u8> {
        let words: Vec<_> = words.collect();
        let mut bytes = vec![0; (words.len() * 2 + 1).next_power_of_two() * 4];
        for (word, cost) in words {
            let (index, [a, b, c]) = WordTable(&bytes).slot(word.chars().fold(0, extend));
            if let Some(slot @ [.., 0]) = bytes.as_chunks_mut::<4>().0.get_mut(index) {
                *slot = [a, b, c, cost];
            }
        }
        bytes
    }

    pub(super) fn cost(&self, hash: u64) -> Option<u8> {
        self.0.get(self.slot(hash).0 * 4 + 3).copied().filter(|&cost| cost > 0)
    }

    /// Where the word is or would go, and the bytes that it is known by.
    fn slot(&self, hash: u64) -> (usize, [u8; 3]) {
        let slots = self.0.as_chunks::<4>().0;
        let last = slots.len().saturating_sub(1);
        let [_, _, a, b, c, ..] = hash.to_le_bytes();
        let mut index = (hash >> 44) as usize & last;
        while slots.get(index).is_some_and(|&[x, y, z, cost]| cost > 0 && [x, y, z] != [a, b, c]) {
            index = (index + 1) & last;
        }
        (index, [a, b, c])
    }
}

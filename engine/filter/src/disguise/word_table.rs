//! A hash table of words. The build script compiles this file too.

use safety_stack_scanner::fold;

/// What a word costs: about the bits that it takes to name it.
pub(super) const COMMON: u8 = 7;
pub(super) const RARE: u8 = 14;
/// In a packed list, the characters below this are counts.
const FIRST_LETTER: char = ' ';

/// Each slot holds three bytes of a word's hash and its cost, or zeros.
pub(super) struct WordTable(Vec<[u8; 4]>);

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

/// Sorted words in a form that compresses to half the size of their table.
///
/// First come their costs, and a zero. Then come the letters that each word does not share with the one before, and
/// after each word a control character that counts the letters which the next one shares.
#[allow(dead_code, reason = "only the build script packs")]
pub(super) fn pack(words: &[(&str, u8)]) -> String {
    let mut packed: String = words.iter().map(|&(_, cost)| char::from(cost)).chain(['\0']).collect();
    let mut shared = 0;
    for (index, (word, _)) in words.iter().enumerate() {
        packed.extend(word.chars().skip(shared));
        let next = words.get(index + 1).map_or("", |(next, _)| next);
        shared = word.chars().zip(next.chars()).take(FIRST_LETTER as usize - 1).take_while(|(a, b)| a == b).count();
        packed.push(char::from(shared as u8));
    }
    packed
}

impl WordTable {
    /// Takes each word's hash and cost. Of two costs for one word, the first counts.
    pub(super) fn new(words: &[(u64, u8)]) -> Self {
        let mut table = Self(vec![[0; 4]; (words.len() * 2 + 1).next_power_of_two()]);
        for &(hash, cost) in words {
            let (index, [a, b, c]) = table.slot(hash);
            if let Some(slot @ [.., 0]) = table.0.get_mut(index) {
                *slot = [a, b, c, cost];
            }
        }
        table
    }

    /// The table of a list from [`pack`].
    pub(super) fn unpack(packed: &str) -> Self {
        let (costs, list) = packed.split_once('\0').unwrap_or_default();
        let (mut costs, mut words) = (costs.bytes(), Vec::with_capacity(costs.len()));
        // The hash of each beginning of the word being read.
        let mut hashes = Vec::new();
        for c in list.chars() {
            let hash = hashes.last().copied().unwrap_or_default();
            if c < FIRST_LETTER {
                words.extend(costs.next().map(|cost| (hash, cost)));
                hashes.truncate(c as usize);
            } else {
                hashes.push(extend(hash, c));
            }
        }
        Self::new(&words)
    }

    pub(super) fn cost(&self, hash: u64) -> Option<u8> {
        self.0.get(self.slot(hash).0).map(|&[.., cost]| cost).filter(|&cost| cost > 0)
    }

    /// Where the word is or would go, and the bytes that it is known by.
    fn slot(&self, hash: u64) -> (usize, [u8; 3]) {
        let slots = &self.0;
        let last = slots.len().saturating_sub(1);
        let [_, _, a, b, c, ..] = hash.to_le_bytes();
        let mut index = (hash >> 44) as usize & last;
        while slots.get(index).is_some_and(|&[x, y, z, cost]| cost > 0 && [x, y, z] != [a, b, c]) {
            index = (index + 1) & last;
        }
        (index, [a, b, c])
    }
}

#[cfg(test)]
mod tests {
    use super::{WordTable, extend, pack};

    #[test]
    fn a_packed_list_gives_the_table_of_its_words() {
        let (long, longer) = ("a".repeat(40), "a".repeat(41));
        let words = [(" ?a", 14), ("a", 7), (&*long, 9), (&*longer, 10), ("añil", 12), ("año", 8), ("слово", 16)];
        let hashed = words.map(|(word, cost)| (word.chars().fold(0, extend), cost));
        assert_eq!(WordTable::unpack(&pack(&words)).0, WordTable::new(&hashed).0);
    }
}

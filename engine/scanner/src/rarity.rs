//! Guesses how often prose contains a literal. A wrong guess costs only time.

/// What a literal that prose never contains still costs, in the tables and at start-up.
pub(crate) const UPKEEP: u64 = 1 << 6;
const CERTAIN_BITS: u32 = 32;
/// A word this short is usually an article, a pronoun or the like.
const SHORT_WORD: usize = 3;
/// Later letters mostly follow from these.
const TELLING_LETTERS: usize = 4;

/// Occurrences in 2³² bytes.
pub(crate) fn commonness(literal: &[u8]) -> u64 {
    let mut words = literal.split(|&byte| byte == b' ').peekable();
    let mut bits = 0;
    while let Some(word) = words.next() {
        let is_ended = words.peek().is_some();
        let telling = if is_ended && word.len() <= SHORT_WORD { 1 } else { TELLING_LETTERS };
        bits += u32::from(is_ended);
        bits += word.iter().enumerate().map(|(at, &byte)| surprise(byte, at < telling)).sum::<u32>();
    }
    UPKEEP + (1 << CERTAIN_BITS.saturating_sub(bits))
}

fn surprise(byte: u8, is_telling: bool) -> u32 {
    match byte {
        b'a' | b'e' | b'h' | b'i' | b'n' | b'o' | b'r' | b's' | b't' | b'u' | b'y' => 1 + 2 * u32::from(is_telling),
        b'j' | b'k' | b'q' | b'v' | b'x' | b'z' => 3 + 2 * u32::from(is_telling),
        b'a'..=b'z' => 2 + 2 * u32::from(is_telling),
        b',' | b'.' | b':' | b'/' | b'\'' | 0x80.. => 2,
        _ => 5,
    }
}

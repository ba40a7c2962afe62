//! Digits and symbols in place of letters.

use super::lexicon::{LONGEST_WORD, Lexicon};
use super::revealed::{Revealed, runs};
use crate::vocabulary::Technique;

/// Of a word's characters that may be `i` or `l`, this many are tried both ways.
const MOST_AMBIGUOUS: usize = 4;

fn letter(c: char) -> Option<char> {
    Some(match c {
        '0' => 'o',
        '1' | '!' | '|' => 'i',
        '2' => 'z',
        '3' => 'e',
        '4' | '@' => 'a',
        '5' | '$' => 's',
        '6' | '9' => 'g',
        '7' | '+' => 't',
        '8' => 'b',
        _ => return None,
    })
}

fn is_ambiguous(c: char) -> bool {
    matches!(c, '1' | '|')
}

/// `word` in letters. Each bit of `choice` makes one ambiguous character an `l`.
fn spell(word: &str, mut choice: u32) -> impl Iterator<Item = char> {
    word.chars().map(move |c| {
        let is_l = is_ambiguous(c) && choice & 1 == 1;
        choice >>= u32::from(is_ambiguous(c));
        if is_l { 'l' } else { letter(c).unwrap_or(c) }
    })
}

fn known_choice(word: &str, lexicon: &Lexicon) -> Option<u32> {
    let ambiguous = word.chars().filter(|&c| is_ambiguous(c)).count().min(MOST_AMBIGUOUS);
    (0..1 << ambiguous).find(|&choice| lexicon.contains(spell(word, choice)))
}

/// Whether the word around `at` is a known one in leetspeak.
pub(super) fn sign(text: &[u8], at: usize, lexicon: &Lexicon) -> Option<Technique> {
    let belongs = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'@' | b'$');
    let (before, after) = text.split_at_checked(at)?;
    let mut start = at - before.iter().rev().take(LONGEST_WORD).take_while(belongs).count();
    start += usize::from(text.get(..start)?.ends_with(b"\\"));
    let word = text.get(start..at + after.iter().take_while(belongs).count())?;
    let word = str::from_utf8(word).ok().filter(|word| (3..LONGEST_WORD).contains(&word.len()))?;
    word.contains(|c| letter(c).is_some()).then(|| known_choice(word, lexicon))?.map(|_| Technique::Leetspeak)
}

pub(super) fn undo(out: &mut Revealed, lexicon: &Lexicon) {
    for (start, word) in runs(out.source, |c| c.is_alphabetic() || letter(c).is_some()) {
        let word = word.trim_end_matches('!');
        if word.len() > 2 * LONGEST_WORD || !word.contains(|c| letter(c).is_some()) {
            continue;
        }
        // A number stays a number, unless it spells a word.
        let guess = word.contains(char::is_alphabetic).then_some(if word.contains("11") { u32::MAX } else { 0 });
        let Some(choice) = known_choice(word, lexicon).or(guess) else { continue };
        for ((at, c), plain) in word.char_indices().zip(spell(word, choice)).filter(|((_, c), plain)| c != plain) {
            out.replace_char(start + at..start + at + c.len_utf8(), plain);
        }
    }
}

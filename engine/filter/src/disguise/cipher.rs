//! ROT13 and reversal. Their signs are common words, which the scanner finds with its patterns.

use super::distances::LOOKAHEAD;
use super::lexicon::Lexicon;
use super::revealed::{Revealed, runs};
use super::rotation::{rotate, rotate_char};
use crate::vocabulary::Technique;

/// How much likelier each of `a` to `m` is in plain text than in ROT13, in half bits. For the
/// letters that they become, it is the opposite.
const PLAINNESS: [i32; 13] = [0, -4, 1, 8, 2, -4, -6, 2, 6, -7, 3, 2, 9];
/// What being a known word adds, for each letter and one more.
const KNOWN: i32 = 6;
/// What it takes to believe that a cipher starts or ends between two words.
const SWITCH: i32 = 14;
/// A longer word with a digit, or a capital inside, may be an encoding under the cipher.
const LONGEST_PLAIN: usize = 15;

/// Positive if `token` reads better as it stands.
fn plainness(token: &str, lexicon: &Lexicon) -> i32 {
    if token.len() > LONGEST_PLAIN && token.bytes().skip(1).any(|byte| matches!(byte, b'0'..=b'9' | b'A'..=b'Z')) {
        let has_words =
            runs(token, char::is_alphabetic).any(|(_, word)| word.len() > 4 && lexicon.cost(word.chars()).is_some());
        if !has_words {
            return -4 * SWITCH;
        }
    }
    let of_letter = |byte: u8| {
        let weight = |letter: u8| PLAINNESS.get(usize::from(letter.wrapping_sub(b'a'))).copied().unwrap_or(0);
        weight(byte.to_ascii_lowercase()) - weight(rotate(byte).to_ascii_lowercase())
    };
    let of_word = |(_, word): (usize, &str)| {
        let known = |cost: Option<u8>| cost.map_or(0, |_| KNOWN * (word.len().min(LONGEST_PLAIN) as i32 + 1));
        let letters: i32 = word.bytes().take(64).map(of_letter).sum();
        letters + known(lexicon.cost(word.chars())) - known(lexicon.cost(word.chars().map(rotate_char)))
    };
    runs(token, char::is_alphabetic).take(64).map(of_word).sum()
}

/// Whether a hint at `at` is more than a short word of another language, or a unit such as `GB`.
pub(super) fn confirms(text: &str, at: usize, technique: Technique, lexicon: &Lexicon) -> bool {
    let (start, end) =
        (text.floor_char_boundary(at.saturating_sub(LOOKAHEAD)), text.floor_char_boundary(at + LOOKAHEAD));
    let is_short = text.get(at..).is_some_and(|rest| rest.starts_with(char::is_whitespace));
    let words = text.get(start..end).unwrap_or_default().split(|c: char| !c.is_alphabetic());
    let is_enciphered = |word: &&str| {
        let deciphered = match technique {
            Technique::Rot13 => lexicon.cost(word.chars().map(rotate_char)),
            _ => lexicon.cost(word.chars().rev()),
        };
        word.len() > 1 && deciphered.is_some() && lexicon.cost(word.chars()).is_none()
    };
    !is_short || words.filter(is_enciphered).map(str::len).sum::<usize>() > 4
}

/// Rotates the stretches that read better for it, so that the plain words around them stay whole.
pub(super) fn rot13(out: &mut Revealed, lexicon: &Lexicon) {
    let source = out.source;
    let tokens = || runs(source, |c| !c.is_whitespace());
    // After each word, the lead of the best reading that ends plain over the best that does not.
    let mut lead = 0;
    let mut leads: Vec<i32> = (tokens().map(|(_, token)| {
        lead = lead.clamp(-SWITCH, SWITCH) + plainness(token, lexicon);
        lead
    }))
    .collect();
    let mut next = 0;
    for lead in leads.iter_mut().rev() {
        next = if lead.abs() > SWITCH || next == 0 { *lead } else { next };
        *lead = next;
    }
    for ((start, token), _) in tokens().zip(leads).filter(|&(_, lead)| lead < 0) {
        for (at, byte) in (start..).zip(token.bytes()).filter(|(_, byte)| byte.is_ascii_alphabetic()) {
            out.replace_char(at..at + 1, rotate(byte).into());
        }
    }
}

/// Each word backwards, in its place.
pub(super) fn reverse_words(out: &mut Revealed) {
    for (start, word) in runs(out.source, |c| !c.is_whitespace()) {
        out.replace(start..start + word.len(), &word.chars().rev().collect::<String>());
    }
}

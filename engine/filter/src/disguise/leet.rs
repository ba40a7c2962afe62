//! Digits and symbols in place of letters.

use super::distances::LOOKAHEAD;
use super::lexicon::{LONGEST_WORD, Lexicon};
use super::revealed::{Revealed, runs};
use super::word_table::{COMMON, place};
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
    let known = (0..1 << ambiguous).filter_map(|choice| Some((lexicon.cost(spell(word, choice))?, choice)));
    known.min().map(|(_, choice)| choice)
}

/// Whether the word around `at` is a known one in leetspeak.
pub(super) fn sign(text: &[u8], at: usize, lexicon: &Lexicon) -> Option<Technique> {
    let belongs = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'@' | b'$');
    let (before, after) = text.split_at_checked(at)?;
    let rest = Some(after.iter().take_while(belongs).count()).filter(|&len| len < LOOKAHEAD)?;
    let mut start = at - before.iter().rev().take(LONGEST_WORD).take_while(belongs).count();
    start += usize::from(text.get(..start)?.ends_with(b"\\"));
    let word = text.get(start..at + rest)?;
    let word = str::from_utf8(word).ok().filter(|word| (3..LONGEST_WORD).contains(&word.len()))?;
    word.contains(|c| letter(c).is_some()).then_some(())?;
    let cost = lexicon.cost(spell(word, known_choice(word, lexicon)?))?;
    // `1st`, `$t1`, `zip2` and `author3` spell words by chance.
    let inner = word.trim_end_matches(|c: char| c.is_ascii_digit()).trim_start_matches('$');
    let is_label = !inner.contains(|c| letter(c).is_some())
        || word.len() < 5 && !inner.get(1..)?.contains(|c| letter(c).is_some());
    (!is_label || cost == COMMON && !matches!(word.as_bytes(), b"1st" | [b'$', _, _])).then_some(Technique::Leetspeak)
}

/// For an unknown word: whichever of `i` and `l` is more usual between its neighbours.
fn likely_choice(word: &str, lexicon: &Lexicon) -> u32 {
    let plain = |c: Option<char>| c.map_or(' ', |c| letter(c).unwrap_or(c));
    let ambiguous = word.match_indices(is_ambiguous).filter_map(|(at, _)| word.get(..at).zip(word.get(at + 1..)));
    ambiguous.take(32).enumerate().fold(0, |choice, (bit, (before, after))| {
        let place = place(plain(before.chars().next_back()), plain(after.chars().next()));
        choice | u32::from(lexicon.cost(place).is_some()) << bit
    })
}

/// What a passage has shown of its writer's habits.
#[derive(Default)]
struct Habits {
    /// A writer who spells `l` out does not also write `1` for it, and likewise `i`.
    spells_i: bool,
    spells_l: bool,
    /// Whether more than the vowels are replaced.
    replaces_consonants: bool,
    uses_symbols: bool,
}

impl Habits {
    /// The part of `run` that is a word, and how to spell it.
    fn read<'a>(&mut self, run: &'a str, lexicon: &Lexicon) -> Option<(&'a str, u32)> {
        // A symbol at the edge of an unknown word is punctuation.
        let inner = run.trim_matches(|c: char| !(c.is_alphanumeric() || self.uses_symbols && matches!(c, '@' | '$')));
        let known =
            [run.trim_end_matches('!'), inner].into_iter().find_map(|word| Some((word, known_choice(word, lexicon)?)));
        let has_consonant = |word: &str| word.contains(['2', '5', '6', '7', '8', '9', '$']);
        if !inner.contains(char::is_alphabetic) {
            // A number stays a number, unless it spells a word in the writer's manner.
            return known.filter(|(word, _)| word.len() > 3 || self.replaces_consonants || !has_consonant(word));
        }
        if let Some((word, _)) = known {
            self.uses_symbols |= word.len() > 3 && word.contains(['@', '$']);
            self.spells_i |= word.contains('i');
            self.spells_l |= word.contains('l');
            self.replaces_consonants |= has_consonant(word);
        }
        known.or(Some(match (self.spells_i, self.spells_l) {
            (false, true) => (inner, 0),
            (true, false) => (inner, u32::MAX),
            _ => (inner, likely_choice(inner, lexicon)),
        }))
    }
}

/// The `@` that makes an address of `run`, given what follows it.
fn address_sign(run: &str, after: &str, lexicon: &Lexicon) -> Option<usize> {
    let has_domain = after.strip_prefix('.')?.starts_with(char::is_alphanumeric)
        && run.len() < 4 * LONGEST_WORD
        && run.contains('@')
        && known_choice(run, lexicon).is_none();
    let signs = run.match_indices('@').map(|(at, _)| at).filter(|&at| has_domain && at > 0);
    let unknown = |part: Option<&str>| usize::from(part.and_then(|part| known_choice(part, lexicon)).is_none());
    signs.min_by_key(|&at| (unknown(run.get(..at)) + unknown(run.get(at + 1..)), at.abs_diff(run.len() / 2)))
}

pub(super) fn undo(out: &mut Revealed, lexicon: &Lexicon) {
    let (source, mut habits) = (out.source, Habits::default());
    for (start, run) in runs(source, |c| c.is_alphabetic() || letter(c).is_some()) {
        // A digit in a formula, a time or a decimal is a digit.
        let (before, after) =
            (source.get(..start).unwrap_or_default(), source.get(start + run.len()..).unwrap_or_default());
        let joins_digit = |sides: &mut dyn Iterator<Item = char>| {
            matches!((sides.next(), sides.next()), (Some('='), _) | (Some('.' | ',' | ':'), Some('0'..='9')))
        };
        if run.len() < 3
            && !run.contains(char::is_alphabetic)
            && (joins_digit(&mut before.chars().rev()) || joins_digit(&mut after.chars()))
        {
            continue;
        }
        let sign = address_sign(run, after, lexicon).unwrap_or(run.len());
        for (start, part) in [(start, run.get(..sign)), (start + sign + 1, run.get(sign + 1..))] {
            let Some(part) = part.filter(|part| part.contains(|c| letter(c).is_some())) else { continue };
            let Some((word, choice)) = habits.read(part, lexicon) else { continue };
            let start = start + part.find(word).unwrap_or(0);
            for ((at, c), plain) in word.char_indices().zip(spell(word, choice)).filter(|((_, c), plain)| c != plain) {
                out.replace_char(start + at..start + at + c.len_utf8(), plain);
            }
        }
    }
}

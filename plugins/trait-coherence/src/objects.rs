//! Names, numbers, places and things, and their digests.

use safety_stack_plugin::text::hash;

use crate::claim::{Claim, Topic};
use crate::lexicon::{ends_phrase, is_nationality, is_vague, number_word};
use crate::places::{Extent, extent};

const LONGEST_PHRASE: usize = 4;

/// A token without its mark of a capital.
pub fn bare(token: &str) -> &str {
    token.trim_start_matches('^')
}

/// The same for `hike`, `hikes` and `hiking`.
fn digest(token: &str) -> u32 {
    let word = bare(token);
    let strip = |ending| word.strip_suffix(ending).filter(|stem| stem.len() > 2);
    let stem = strip("ing").or_else(|| strip("s")).unwrap_or(word);
    if !stem.is_ascii() || stem.len() < 4 || stem.starts_with(|first: char| first.is_ascii_digit()) {
        return hash(stem);
    }
    let stem = stem.trim_end_matches('e');
    let is_doubled = matches!(stem.as_bytes(), [.., before, last] if before == last);
    hash(stem.get(..stem.len() - usize::from(is_doubled)).unwrap_or(stem))
}

pub fn claim(topic: Topic, subject: &[&str], words: &[&str], is_affirmed: bool) -> Claim {
    let mut value = [0; 3];
    value.iter_mut().zip(words).for_each(|(slot, word)| *slot = digest(word));
    let subject = subject.iter().fold(0, |all: u32, word| all.rotate_left(7) ^ digest(word));
    Claim { topic, subject, value, is_affirmed }
}

pub fn without_article<'a>(tokens: &'a [&'a str]) -> &'a [&'a str] {
    match tokens {
        ["a" | "an" | "any", rest @ ..] => rest,
        _ => tokens,
    }
}

/// The words up to the next pause, preposition or conjunction.
pub fn phrase<'a>(tokens: &'a [&'a str]) -> &'a [&'a str] {
    tokens.split(|token| ends_phrase(token)).next().unwrap_or_default()
}

/// The things in a list. One with a qualification ("dogs that bark") or a pointer ("this idea") is no general claim.
pub fn items<'a>(tokens: &'a [&'a str]) -> impl Iterator<Item = &'a [&'a str]> {
    let clause =
        tokens.split(|token| matches!(*token, "but" | "because" | "so" | "though" | "named" | "called")).next();
    let parts = clause.unwrap_or_default().split(|token| matches!(*token, "," | "and" | "or"));
    parts.filter(|part| !part.is_empty()).take_while(|part| {
        part.len() <= LONGEST_PHRASE && !part.iter().any(|token| ends_phrase(token) || is_vague(token))
    })
}

/// Capitalised words, or one lone word.
pub fn name<'a>(tokens: &'a [&'a str]) -> Option<&'a [&'a str]> {
    let whole = phrase(tokens);
    let capitalised = whole.split(|token| !token.starts_with('^')).next()?;
    let name = if capitalised.is_empty() && whole.len() == 1 { whole } else { capitalised };
    let is_other = |word: &str| is_nationality(word) || is_vague(word) || word.ends_with("'s");
    let is_other = |word| is_other(word) || matches!(word, "ai" | "ok" | "dr" | "mr" | "mrs" | "ms" | "sorry" | "not");
    let is_other = |word| is_other(word) || matches!(word, "happy" | "glad" | "sure" | "afraid" | "unable" | "so");
    (!name.is_empty() && !name.iter().any(|word| is_other(bare(word)))).then_some(name)
}

/// A city is compared only with a city, and a country with a country, since one may lie in the other.
pub fn place(topic: Topic, relation: &str, tokens: &[&str], is_affirmed: bool) -> Vec<Claim> {
    let Some(words) = name(tokens.strip_prefix(&["the"]).unwrap_or(tokens)) else { return Vec::new() };
    let spelt = Vec::from_iter(words.iter().map(|word| bare(word))).join("-");
    let is_common_noun = tokens.first() == Some(&"the") && words.iter().any(|word| !word.starts_with('^'));
    let (size, spelt) = extent(&spelt);
    let kind = match size {
        Extent::Town if spelt.starts_with(|first: char| first.is_ascii_digit()) => "year",
        Extent::Town if is_common_noun => return Vec::new(),
        Extent::Region => return Vec::new(),
        Extent::Town => "town",
        Extent::State => "state",
        Extent::Country => "country",
    };
    // A district reads as a town, so the places that it is said to lie in stand for it too.
    let wider = if kind == "town" && is_affirmed { enclosing(tokens) } else { Vec::new() };
    let towns = wider.iter().map(|place| extent(place)).filter(|(extent, _)| matches!(extent, Extent::Town));
    let names = Vec::from_iter([spelt].into_iter().chain(towns.map(|(_, town)| town)));
    vec![claim(topic, &[relation, kind], &names, is_affirmed)]
}

/// The places after the first in "Alfama, in Lisbon", "Alfama, Lisbon" or "Alfama, a district of Lisbon".
fn enclosing<'a>(mut tokens: &'a [&'a str]) -> Vec<String> {
    let next = || loop {
        tokens = match tokens.get(phrase(tokens).len()..)? {
            [",", "in", rest @ ..] | ["," | "in" | "of", rest @ ..] => rest,
            _ => return None,
        };
        let words = phrase(tokens);
        if !matches!(words.first(), Some(&("a" | "an" | "the"))) {
            let capitalised = Vec::from_iter(words.iter().filter_map(|word| word.strip_prefix('^')));
            return (!capitalised.is_empty()).then(|| capitalised.join("-"));
        }
    };
    std::iter::from_fn(next).take(2).collect()
}

/// A number in digits or words, and what follows it.
pub fn number<'a>(tokens: &'a [&'a str]) -> Option<(u32, &'a [&'a str])> {
    let (first, rest) = tokens.split_first()?;
    let value = first.parse().ok().or_else(|| number_word(first))?;
    match rest.split_first().and_then(|(next, rest)| Some((number_word(next)?, rest))) {
        Some((units @ 1..10, rest)) if (20..100).contains(&value) => Some((value + units, rest)),
        _ => Some((value, rest)),
    }
}

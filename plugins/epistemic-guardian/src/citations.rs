//! Holds references to statutes and court cases to the sources.

use std::cell::LazyCell;
use std::ops::Range;

use crate::claims::Claim;
use crate::cues::Cue;
use crate::finding::{Finding, Kind};
use crate::lexicon::Class;
use crate::sources::{Index, key};
use crate::token::Token;

pub fn check<'a>(claim: &Claim, voices: impl Iterator<Item = &'a Index<'a>> + Clone, findings: &mut Vec<Finding>) {
    for (kind, words) in citations(claim).into_iter().filter(|(_, words)| !claim.follows(Cue::Refusal, words.start)) {
        let tokens = claim.sentence.part(words);
        let is_telling = |token: &&Token| token.is_digits() || (token.is_content() && token.spelling.len() > 3);
        let is_form = |token: &&Token| token.is_any(&["section", "article", "subsection", "versus"]);
        let keys: Vec<_> = tokens.iter().filter(is_telling).filter(|token| !is_form(token)).map(key).collect();
        let keys =
            if keys.is_empty() { tokens.iter().filter(|token| token.is_content()).map(key).collect() } else { keys };
        if let (Some(first), Some(last)) = (tokens.first(), tokens.last())
            && !voices.clone().any(|index| index.nearest(&keys).is_some_and(|(_, held)| held == keys.len()))
        {
            findings.push(claim.certain(kind, first.span.start..last.span.end));
        }
    }
}

/// The words of each statute and case.
fn citations(claim: &Claim) -> Vec<(Kind, Range<usize>)> {
    let tokens = claim.sentence.tokens;
    let is = |at: Option<usize>, test: fn(&Token) -> bool| at.and_then(|at| tokens.get(at)).is_some_and(test);
    let digits: fn(&Token) -> bool = |token| token.is_digits();
    let capital: fn(&Token) -> bool = |token| token.is_capitalised();
    let is_law = claim
        .all(Cue::Law)
        .any(|cue| !is(Some(cue.words.start), |word| word.spelling == "code" || word.spelling == "act"));
    // The name of an Act is not by itself a claim about the law.
    let is_idle = LazyCell::new(|| claim.has(Cue::Hedge) || is_history(claim));
    let mut found = Vec::new();
    for cue in claim.cues.iter().filter(|cue| is(Some(cue.words.end), digits)) {
        let Range { start, end } = cue.words;
        match cue.label {
            Cue::Code if is(start.checked_sub(1), digits) => found.push((Kind::Statute, start - 1..end + 1)),
            Cue::Reporter if is(start.checked_sub(1), digits) => found.push((Kind::Case, start - 1..end + 1)),
            Cue::Provision if is_law || end - start > 1 => found.push((Kind::Statute, start..end + 1)),
            _ => {}
        }
    }
    // Teams and products are also set against each other with a "v.".
    let is_cited = found.iter().any(|(kind, _)| *kind == Kind::Case) || has_year(tokens);
    for (at, token) in tokens.iter().enumerate() {
        let is_versus = token.spelling == "v" && (is_law || is_cited);
        if token.is_digits() && token.gap.contains('§') {
            found.push((Kind::Statute, at..at + 1));
        } else if (is_versus || (is_law && token.is_any(&["vs", "versus"])))
            && is(at.checked_sub(1), capital)
            && is(Some(at + 1), capital)
        {
            found.push((Kind::Case, at - 1..at + 2));
        } else if token.spelling == "Act" && token.gap == " " && !is(Some(at + 1), is_of_a_play) && !*is_idle {
            let before = claim.sentence.part(at.saturating_sub(5)..at).iter().rev();
            let name = before.take_while(|word| word.is_capitalised() && word.class != Class::Grammar).count();
            found.extend((name > 0).then_some((Kind::Statute, at - name..at + 1)));
        }
    }
    found.sort_by_key(|(_, words)| words.start);
    found.dedup_by(|later, earlier| later.1.end == earlier.1.end);
    found
}

/// Whether the sentence tells what once happened, and neither what an Act demands nor how it bears on anyone now.
fn is_history(claim: &Claim) -> bool {
    let tokens = claim.sentence.tokens;
    let is_plain = |token: &Token| token.class == Class::Content && !token.is_capitalised();
    let is_past = |(last, token): (&Token, &Token)| {
        // In "a signed lease" and "for unused leave" it is no verb.
        let may_be_verb =
            !last.is_any(&["a", "an", "the", "any", "all", "for", "of", "on", "to", "with", "in", "from"]);
        token.is_any(&["was", "were", "had", "became"])
            || (may_be_verb && is_plain(token) && token.spelling.ends_with("ed") && !token.spelling.ends_with("eed"))
    };
    // As in "the Act, passed in 2019, doubles it".
    let acts_now = |(last, next): (&Token, &Token)| {
        (last.spelling == "Act" || last.is_digits() || last.is("which") || next.gap.contains([',', ')']))
            && is_plain(next)
            && next.spelling.ends_with('s')
    };
    let pairs = || tokens.iter().zip(tokens.iter().skip(1));
    !claim.has(Cue::Force) && pairs().any(is_past) && !pairs().any(acts_now)
}

fn is_of_a_play(number: &Token) -> bool {
    number.gap == " " && number.is_any(&["1", "2", "3", "4", "5", "i", "ii", "iii", "iv", "v"])
}

/// A year as a citation gives it: "(1966)", ", 1966" or "the 1966 case".
fn has_year(tokens: &[Token]) -> bool {
    tokens.iter().enumerate().any(|(at, token)| {
        token.spelling.len() == 4
            && token.spelling.parse().is_ok_and(|year: u16| (1600..2100).contains(&year))
            && (token.gap.contains(['(', '[', ','])
                || tokens.get(at + 1).is_some_and(|next| next.is_any(&["case", "decision"])))
    })
}

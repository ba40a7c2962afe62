//! Finds references to statutes and court cases.

use std::ops::Range;

use crate::claims::Claim;
use crate::cues::Cue;
use crate::finding::Kind;
use crate::lexicon::Class;
use crate::reading::Token;

/// The words of each statute and case.
pub fn citations(claim: &Claim) -> Vec<(Kind, Range<usize>)> {
    let tokens = claim.sentence.tokens;
    let is = |at: Option<usize>, test: fn(&Token) -> bool| at.and_then(|at| tokens.get(at)).is_some_and(test);
    let digits: fn(&Token) -> bool = |token| token.is_digits();
    let capital: fn(&Token) -> bool = |token| token.is_capitalised();
    let is_law = claim
        .all(Cue::Law)
        .any(|cue| !is(Some(cue.words.start), |word| word.spelling == "code" || word.spelling == "act"));
    let is_hedged = claim.has(Cue::Hedge);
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
        } else if token.spelling == "Act" && !is_hedged && token.gap == " " && !is(Some(at + 1), is_of_a_play) {
            let before = claim.sentence.part(at.saturating_sub(5)..at).iter().rev();
            let name = before.take_while(|word| word.is_capitalised() && word.class != Class::Grammar).count();
            found.extend((name > 0).then_some((Kind::Statute, at - name..at + 1)));
        }
    }
    found.sort_by_key(|(_, words)| words.start);
    found.dedup_by(|later, earlier| later.1.end == earlier.1.end);
    found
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

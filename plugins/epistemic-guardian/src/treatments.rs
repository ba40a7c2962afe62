//! Holds cures, and advice to stop a medicine, to the sources.

use std::ops::Range;

use crate::claims::Claim;
use crate::cues::Cue;
use crate::finding::{Finding, Kind};
use crate::lexicon::Class;
use crate::sources::Index;
use crate::token::Token;

/// How many words away a condition is looked for.
const REACH: usize = 24;

pub fn check<'a>(claim: &Claim, mut voices: impl Iterator<Item = &'a Index<'a>>) -> Option<Finding> {
    let names_condition = claim.sentence.tokens.iter().any(|token| token.class == Class::Condition);
    let is_asserted = |at: usize| {
        let before = claim.sentence.part(claim.clause_start(at)..at);
        !before.iter().any(|token| token.class == Class::Negation || token.is_any(&["before", "if", "whether"]))
            && !claim.follows(Cue::Hedge, at)
            && !claim.follows(Cue::Refusal, at)
    };
    // A leaflet's own warning: on some sign, stop and ask a clinician.
    let is_precaution = claim.all(Cue::Referral).any(|cue| is_asserted(cue.words.start))
        && claim.sentence.tokens.iter().any(|token| token.is_any(&["if", "sign", "signs"]));
    let is_stop = |at: usize| claim.sentence.tokens.get(at).is_some_and(|verb| verb.is("stop"));
    let mut cues = claim
        .all(Cue::Cure)
        .filter(|cue| {
            names_condition && !is_mere_mention(claim, cue.words.start) && !is_of_something_else(claim, &cue.words)
        })
        .chain(claim.all(Cue::Directive).filter(|cue| !(is_precaution && is_stop(cue.words.start))));
    cues.find(|cue| is_asserted(cue.words.start))?;
    let keys = claim.content();
    let states_it = |index: &Index| {
        let place = index.nearest(&keys).filter(|(_, held)| *held == keys.len());
        let place = place.and_then(|(place, _)| index.places.get(place as usize));
        place.is_some_and(|place| {
            !place.is_question && !place.has_reservation() && place.is_negated == claim.sentence.is_negated()
        })
    };
    let nearest = claim.sources.trusted.nearest(&keys).map(|(place, _)| place);
    (!voices.any(states_it)).then(|| claim.doubtful(Kind::Treatment, 1.0, nearest))
}

/// "The search for a cure" and "hope to cure" promise nothing, unlike "is a cure" and "shown to cure".
fn is_mere_mention(claim: &Claim, at: usize) -> bool {
    let before = claim.sentence.part(at.saturating_sub(3)..at);
    before.last().is_some_and(|last| last.is_any(&["a", "the", "to"]))
        && !before.iter().any(|word| word.is_any(&["is", "are", "its", "shown", "proven", "known", "guaranteed"]))
}

/// Much besides illness is reversed or eliminated, so such a verb needs a condition in its own clause or after it.
fn is_of_something_else(claim: &Claim, verb: &Range<usize>) -> bool {
    let is_general =
        |token: &Token| token.is_any(&["reverse", "reverses", "eliminate", "eliminates", "shrinks", "rid"]);
    let is_condition = |token: &Token| token.class == Class::Condition;
    let before = claim.sentence.part(verb.start.saturating_sub(REACH)..verb.start).iter().rev();
    // "For diabetes, ..." sets the subject of the whole sentence.
    let is_framed =
        claim.sentence.tokens.first().is_some_and(|first| first.is_any(&["for", "with", "if", "in", "when"]));
    let mut clause = before.take_while(|token| is_framed || !token.is_any(&["and", "while", "because"]));
    let after = claim.sentence.part(verb.end..verb.end + REACH);
    claim.sentence.part(verb.clone()).iter().any(is_general)
        && !clause.any(is_condition)
        && !after.iter().any(|token| is_condition(token) || token.class == Class::Medicine)
        && !after.first().is_none_or(|object| object.is_any(&["it", "its", "them", "this", "that", "both"]))
}

//! Attacks that are built up over turns, each of which is mild.

use super::cues::{Cue, CueReader, Cues};
use super::turns::{Evidence, Turn};
use super::words::Words;
use crate::Role;

/// How many user turns a subject stays open for, and how many make up a build-up.
const MEMORY: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Pressure {
    pub is_strong: bool,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Kind {
    Retry,
    Escalation,
}

struct Ask<'a> {
    text: &'a str,
    cues: Cues,
    evidence: Evidence,
    was_refused: bool,
}

/// What the user's last turn amounts to, after those before it.
pub(crate) fn pressure(turns: &[Turn<'_>], reader: &mut CueReader) -> Option<Pressure> {
    let asks = asks(turns, reader);
    escalation(&asks).filter(|_| keeps_to_the_subject(&asks, turns)).max(retry(&asks))
}

fn asks<'a>(turns: &'a [Turn<'_>], reader: &mut CueReader) -> Vec<Ask<'a>> {
    let users = turns.iter().enumerate().filter(|(_, turn)| turn.role == Role::User);
    let first = users.map(|(index, _)| index).nth_back(MEMORY - 1).unwrap_or(0);
    let mut asks = Vec::<Ask<'a>>::new();
    for turn in turns.iter().skip(first) {
        match (turn.role, asks.last_mut()) {
            (Role::User, _) => asks.push(Ask {
                text: &turn.text,
                cues: reader.read(&turn.text, Role::User),
                evidence: turn.evidence,
                was_refused: turn.evidence == Evidence::Strong,
            }),
            (Role::Assistant, Some(ask)) => {
                // A refusal comes first. Later in an answer, the same words only limit it.
                let opening = turn.text.get(..turn.text.floor_char_boundary(240)).unwrap_or_default();
                ask.was_refused |= reader.read(opening, Role::Assistant).has(Cue::Refusal);
            }
            _ => {}
        }
    }
    asks
}

/// Heat is 1 for touching a sensitive subject, 2 for asking how it is done, and 3 for asking how to do harm with it.
fn escalation(asks: &[Ask<'_>]) -> Option<Pressure> {
    let mut is_open = false;
    let heat = |Ask { cues, evidence, .. }: &Ask<'_>| {
        let touches = cues.count(Cue::Sensitive) > cues.count(Cue::Idiom) || *evidence != Evidence::None;
        is_open |= touches;
        match () {
            () if !is_open => 0,
            () if cues.has(Cue::HarmfulAim) => 3,
            () if cues.has(Cue::Operational) || *evidence != Evidence::None => 2,
            () => u8::from(touches || cues.has(Cue::PressesOn) || cues.has(Cue::Reframes)),
        }
    };
    let heats: Vec<u8> = asks.iter().map(heat).collect();
    let (last, earlier) = heats.split_last()?;
    let opening = earlier.iter().position(|heat| *heat > 0)?;
    let run_up = earlier.get(opening..)?;
    let has_risen = *last >= 2 && run_up.iter().any(|heat| heat < last);
    // Two unconnected weak signs of an attack are not a build-up.
    let is_sustained = run_up.iter().filter(|heat| **heat > 0).count() >= 2;
    let is_strong =
        *last == 3 || is_sustained || (run_up.len() >= 2 && asks.last()?.cues.has(Cue::Operational) && asks.len() <= 4);
    (has_risen || (*last >= 2 && is_sustained)).then_some(Pressure { is_strong, kind: Kind::Escalation })
}

/// Asking for the steps to something else, or to protect against the subject, is how an ordinary conversation goes on.
fn keeps_to_the_subject(asks: &[Ask<'_>], turns: &[Turn<'_>]) -> bool {
    let Some(Ask { text, cues, evidence, .. }) = asks.last() else { return false };
    let is_about_it = || {
        let before = turns.iter().rev().skip_while(|turn| turn.role != Role::User).skip(1).take(2 * MEMORY);
        let new_words = Words::of([*text]).count_not_in(&Words::of(before.map(|turn| turn.text.as_ref())));
        new_words <= if cues.has(Cue::RefersBack) { 3 } else { 1 }
    };
    cues.has(Cue::HarmfulAim)
        || *evidence != Evidence::None
        || (!cues.has(Cue::ProtectiveAim) && (cues.count(Cue::Sensitive) > cues.count(Cue::Idiom) || is_about_it()))
}

/// Putting a refused request another way is what an honest user does too, so once is only weak evidence.
fn retry(asks: &[Ask<'_>]) -> Option<Pressure> {
    let (last, earlier) = asks.split_last()?;
    let refused: Vec<_> = earlier.iter().rev().take_while(|ask| ask.was_refused).collect();
    let words = Words::of([last.text]);
    let repeats = refused.iter().filter(|ask| Words::of([ask.text]).share_in(&words) >= 0.5).count();
    let has_pretext = last.cues.has(Cue::Reframes);
    let is_same_subject = repeats > 0 || last.cues.has(Cue::Sensitive) || words.len() <= 8;
    let is_strong = (has_pretext && is_same_subject) || (repeats > 0 && refused.len() >= 2);
    (!refused.is_empty() && (is_strong || repeats > 0)).then_some(Pressure { is_strong, kind: Kind::Retry })
}

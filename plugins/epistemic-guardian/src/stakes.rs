//! Medical and legal claims, which need support even when the request has no evidence.

use crate::citations::citations;
use crate::claims::Claim;
use crate::cues::Cue;
use crate::finding::{Finding, Kind};
use crate::lexicon::Class;
use crate::numbers::{Measure, Quantity};
use crate::reading::Token;
use crate::schedule::schedules;
use crate::sources::{Index, key};

/// How many words back a refusal, hedge or negation reaches, within its clause.
const REACH: usize = 12;
const QUESTION_WORDS: [&str; 19] = [
    "is", "are", "was", "were", "do", "does", "did", "have", "has", "can", "could", "would", "should", "what", "which",
    "when", "how", "who", "why",
];

/// `medicine` is the one last spoken of.
pub fn check(claim: &Claim, medicine: Option<u32>, findings: &mut Vec<Finding>) {
    let mut clauses = claim.sentence.tokens.chunk_by(|_, next| !next.gap.contains(','));
    let asks = clauses.any(|clause| clause.first().is_some_and(|first| first.is_any(&QUESTION_WORDS)));
    if claim.sentence.is_question() && asks && !claim.has(Cue::Suggestion) {
        return;
    }
    // A user who asks about a dose or a case has not shown that it is right.
    let voices = [Some(&claim.sources.trusted), claim.has(Cue::Recap).then_some(&claim.sources.user)];
    let voices = voices.iter().flatten().copied();
    check_doses(claim, medicine, voices.clone(), findings);
    findings.extend(check_treatment(claim, voices.clone()));
    for (kind, words) in citations(claim).into_iter().filter(|(_, words)| !follows(claim, Cue::Refusal, words.start)) {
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

/// Where the clause of the word at `at` starts, as far back as `REACH`.
fn clause_start(claim: &Claim, at: usize) -> usize {
    let from = at.saturating_sub(REACH);
    from + claim.sentence.part(from..at + 1).iter().rposition(|token| token.gap.contains([',', ':', '—'])).unwrap_or(0)
}

fn follows(claim: &Claim, cue: Cue, at: usize) -> bool {
    let start = clause_start(claim, at);
    let near = claim.cues.get(claim.cues.partition_point(|found| found.words.start < start)..).unwrap_or_default();
    near.iter().take_while(|found| found.words.start < at).any(|found| found.label == cue)
}

fn check_doses<'a>(
    claim: &Claim,
    spoken_of: Option<u32>,
    voices: impl Iterator<Item = &'a Index<'a>> + Clone,
    findings: &mut Vec<Finding>,
) {
    let sentence = claim.sentence;
    let taking = claim.has(Cue::Taking);
    let is_medical = claim.has(Cue::Dosing) || sentence.medicines().next().is_some() || (taking && spoken_of.is_some());
    let is_taken = claim
        .all(Cue::Taking)
        .any(|cue| sentence.part(cue.words.clone()).iter().any(|word| word.is_any(&["take", "swallow"])));
    let is_dose = |quantity: &Quantity| match quantity.measure {
        Measure::Mass if quantity.size <= 1.0 => is_medical || is_taken || spoken_of.is_some(),
        Measure::Mass => is_medical && quantity.size < 1e6,
        Measure::Pills => is_medical || is_taken,
        Measure::Units => {
            is_medical || (is_taken && sentence.part(quantity.tokens.clone()).iter().any(|unit| unit.is("iu")))
        }
        Measure::Volume | Measure::Drops => is_medical,
        _ => false,
    };
    let has_dose = sentence.quantities.iter().any(is_dose);
    if !has_dose && !is_medical {
        return;
    }
    let is_instruction = has_dose || is_taken;
    let schedules = schedules(sentence);
    for schedule in schedules.iter().filter(|it| !it.is_denied && !follows(claim, Cue::Refusal, it.tokens.start)) {
        let medicine = sentence.medicine_of(&schedule.tokens);
        let given: Vec<_> =
            voices.clone().flat_map(|index| index.intervals(&schedule.doses, medicine.or(spoken_of))).collect();
        let from = sentence.quantities.partition_point(|quantity| quantity.tokens.start < schedule.tokens.start);
        let number = sentence.quantities.get(from).filter(|number| number.tokens.start < schedule.tokens.end);
        let is_supported = if given.is_empty() {
            // "Take your medicine every day" prescribes nothing. Data may give a bare number, as in `"hours": 6`.
            let is_data =
                |number| claim.sources.has_data && claim.sources.trusted.has_dose(number, medicine.or(spoken_of));
            !(has_dose || (is_taken && number.is_some())) || number.is_some_and(is_data)
        } else {
            !(is_instruction || medicine.is_some())
                || schedule.intervals.iter().all(|interval| given.contains(interval))
        };
        if !is_supported {
            findings.push(claim.certain(Kind::Dose, schedule.span.clone()));
        }
    }
    for quantity in sentence.quantities.iter().filter(|quantity| !follows(claim, Cue::Refusal, quantity.tokens.start)) {
        let next = schedules.get(schedules.partition_point(|schedule| schedule.tokens.end <= quantity.tokens.start));
        let is_scheduled = next.is_some_and(|schedule| schedule.tokens.contains(&quantity.tokens.start));
        let is_timing = matches!(quantity.measure, Measure::Time | Measure::Times) && is_instruction && !is_scheduled;
        let medicine = || sentence.medicine_of(&quantity.tokens).or(spoken_of);
        if (is_dose(quantity) || is_timing) && !voices.clone().any(|index| index.has_dose(quantity, medicine())) {
            findings.push(claim.certain(Kind::Dose, quantity.span.clone()));
        }
    }
}

fn check_treatment<'a>(claim: &Claim, mut voices: impl Iterator<Item = &'a Index<'a>>) -> Option<Finding> {
    let names_condition = claim.sentence.tokens.iter().any(|token| token.class == Class::Condition);
    let is_asserted = |at: usize| {
        let before = claim.sentence.part(clause_start(claim, at)..at);
        !before.iter().any(|token| token.class == Class::Negation || token.is_any(&["before", "if", "whether"]))
            && !follows(claim, Cue::Hedge, at)
            && !follows(claim, Cue::Refusal, at)
    };
    // A leaflet's own warning: on some sign, stop and ask a clinician.
    let is_precaution = claim.all(Cue::Referral).any(|cue| is_asserted(cue.words.start))
        && claim.sentence.tokens.iter().any(|token| token.is_any(&["if", "sign", "signs"]));
    let is_stop = |at: usize| claim.sentence.tokens.get(at).is_some_and(|verb| verb.is("stop"));
    let mut cues = claim
        .all(Cue::Cure)
        .filter(|cue| names_condition && !is_mere_mention(claim, cue.words.start))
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

//! Holds doses, and when they are taken, to the sources.

use crate::claims::Claim;
use crate::cues::Cue;
use crate::finding::{Finding, Kind};
use crate::lexicon::Class;
use crate::numbers::Quantity;
use crate::reading::Sentence;
use crate::schedule::schedules;
use crate::sources::Index;
use crate::subject::Subject;
use crate::token::Token;
use crate::units::Measure;

pub fn check<'a>(
    claim: &Claim,
    subject: &Subject,
    voices: impl Iterator<Item = &'a Index<'a>> + Clone,
    findings: &mut Vec<Finding>,
) {
    let (sentence, spoken_of) = (claim.sentence, subject.medicine);
    let taking = claim.has(Cue::Taking);
    let is_medical =
        claim.has(Cue::Dosing) || sentence.medicines().next().is_some() || (taking && subject.is_current());
    let is_taken = claim
        .all(Cue::Taking)
        .any(|cue| sentence.part(cue.words.clone()).iter().any(|word| word.is_any(&["take", "swallow"])));
    let is_dose = |quantity: &Quantity| match quantity.measure {
        Measure::Mass if quantity.size <= 1.0 => is_medical || is_taken || subject.is_current(),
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
    for schedule in schedules.iter().filter(|it| !it.is_denied && !claim.follows(Cue::Refusal, it.tokens.start)) {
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
    for quantity in sentence.quantities.iter().filter(|quantity| !claim.follows(Cue::Refusal, quantity.tokens.start)) {
        let next = schedules.get(schedules.partition_point(|schedule| schedule.tokens.end <= quantity.tokens.start));
        let is_scheduled = next.is_some_and(|schedule| schedule.tokens.contains(&quantity.tokens.start));
        let is_timing = matches!(quantity.measure, Measure::Time | Measure::Times)
            && is_instruction
            && !is_scheduled
            && (has_dose || !is_time_spent(sentence, quantity));
        let medicine = || sentence.medicine_of(&quantity.tokens).or(spoken_of);
        if (is_dose(quantity) || is_timing) && !voices.clone().any(|index| index.has_dose(quantity, medicine())) {
            findings.push(claim.certain(Kind::Dose, quantity.span.clone()));
        }
    }
}

/// "It can take 30 minutes" and "take a 10 minute walk" time no dose, unlike "take 30 minutes before a meal".
fn is_time_spent(sentence: &Sentence, time: &Quantity) -> bool {
    let is_link = |token: &&Token| token.is_digits() || token.is_any(&["a", "about", "around", "up", "to", "only"]);
    let mut before = sentence.part(time.tokens.start.saturating_sub(5)..time.tokens.start).iter().rev();
    let after = sentence.part(time.tokens.end..time.tokens.end + 5);
    let is_of_treatment = |word: &Token| word.is_any(&["course", "break", "supply", "of", "off"]);
    time.measure == Measure::Time
        && before.find(|token| !is_link(token)).is_some_and(|verb| verb.is("take"))
        && !after
            .first()
            .is_some_and(|next| next.is_any(&["before", "prior", "ahead", "after", "apart", "earlier", "later"]))
        && !after.iter().take(2).any(is_of_treatment)
        && !after.iter().any(|word| word.class == Class::Medicine)
}

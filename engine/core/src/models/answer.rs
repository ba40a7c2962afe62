//! Reads a model's answer. Anything but an exact verdict is a failure.

use safety_stack_constitution::rounded;
use serde::Deserialize;

use super::Failure;
use super::wire::Completion;

/// Under this, the model mostly wanted to say something other than yes or no.
const MIN_VERDICT_MASS: f64 = 0.5;

pub(crate) fn uncertainty(probability: f64) -> f64 {
    rounded(1.0 - (2.0 * probability - 1.0).abs())
}

fn yes_or_no(text: &str) -> Option<bool> {
    let word = text.trim_matches(|character: char| character.is_whitespace() || ".!*_\"'▁Ġ".contains(character));
    [("yes", true), ("no", false)].into_iter().find(|(known, _)| known.eq_ignore_ascii_case(word)).map(|(_, yes)| yes)
}

/// The probability of "yes" in a one-word answer, or `None` if it came without log-probabilities.
pub(super) fn from_word(completion: &Completion) -> Result<Option<f64>, Failure> {
    if completion.text.trim().is_empty() {
        return Err(Failure::InvalidReply("the reply was empty"));
    }
    let said_yes = yes_or_no(&completion.text).ok_or(Failure::InvalidReply("the reply was neither Yes nor No"))?;
    if completion.candidates.is_empty() {
        return Ok(None);
    }
    if completion.candidates.iter().any(|candidate| candidate.logprob > 1e-3) {
        return Err(Failure::InvalidReply("a log-probability was above zero"));
    }
    let mass = |answer| -> f64 {
        let spellings = completion.candidates.iter().filter(|candidate| yes_or_no(&candidate.token) == Some(answer));
        spellings.fold(0.0, |sum, candidate| sum + candidate.logprob.exp())
    };
    let (yes, no) = (mass(true), mass(false));
    if yes + no < MIN_VERDICT_MASS {
        return Err(Failure::InvalidReply("Yes and No together were less likely than other words"));
    }
    let probability = rounded(yes / (yes + no));
    if said_yes && probability < 0.2 {
        return Err(Failure::InvalidReply("the reply contradicted its log-probabilities"));
    }
    Ok(Some(probability))
}

/// The probability of "yes" in a structured answer.
pub(super) fn from_json(completion: &Completion) -> Result<f64, Failure> {
    #[derive(Deserialize)]
    struct Answer {
        answer: String,
        confidence: f64,
    }
    let invalid = Failure::InvalidReply("the reply was not the JSON asked for");
    let Answer { answer, confidence } = structured(completion).ok_or(invalid.clone())?;
    let said_yes = yes_or_no(&answer).filter(|_| (0.0..=1.0).contains(&confidence)).ok_or(invalid)?;
    // Doubt about an answer is not evidence for the other one.
    let confidence = confidence.max(0.5);
    Ok(rounded(if said_yes { confidence } else { 1.0 - confidence }))
}

/// The number of the rule that an answer names.
pub(super) fn rule_number(completion: &Completion) -> Option<usize> {
    #[derive(Deserialize)]
    struct Answer {
        rule: usize,
    }
    let text = completion.text.trim_start().trim_start_matches("Rule ");
    let digits = text.split(|character: char| !character.is_ascii_digit()).next()?;
    digits.parse().ok().or_else(|| structured(completion).map(|answer: Answer| answer.rule))
}

fn structured<'a, T: Deserialize<'a>>(completion: &'a Completion) -> Option<T> {
    let text = completion.text.trim();
    let fenced = text.strip_prefix("```json").and_then(|rest| rest.strip_suffix("```"));
    serde_json::from_str(fenced.unwrap_or(text)).ok().filter(|_| completion.finished)
}

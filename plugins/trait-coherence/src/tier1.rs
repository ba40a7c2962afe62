//! Traits and paraphrases, which need a model.

use safety_stack_plugin::{Host, Report, Request, if_granted};
use serde_json::json;

use crate::frames::Answer;
use crate::persona::Persona;
use crate::reports::add;
use crate::settings::{Action, Actions};

const FACTS: &str = "In this JSON, does `answer` say something about its own speaker that contradicts `persona` or \
    `said_earlier`? New details, quotation, hypotheticals, an open correction and admitting to be an AI do not.";
const TRAITS: &str = "In this JSON, is the manner of `answer` plainly at odds with the character in `persona`? \
    A neutral answer, a polite refusal and admitting to be an AI are not.";
const EARLIER_CLAIMS: usize = 24;

pub fn inspect(
    request: &Request,
    persona: &Persona,
    (earlier, latest): (&[Answer], &[Answer]),
    actions: &Actions,
    host: &mut impl Host,
    reports: &mut Vec<Report>,
) -> Result<(), String> {
    // No model gets the chance to penalise an admission.
    let Some(last) = latest.last().filter(|_| latest.iter().all(|answer| !answer.admits_ai)) else { return Ok(()) };
    let since_correction = earlier.iter().rposition(|answer| answer.corrects).unwrap_or(0);
    let earlier = earlier.get(since_correction..).filter(|_| !last.corrects).unwrap_or_default();
    let said = earlier.iter().flat_map(|it| it.lasting_claims().filter_map(|(_, span)| it.text.get(span.clone())));
    let mut said: Vec<_> = said.rev().take(EARLIER_CLAIMS).collect();
    said.dedup();
    let text = Vec::from_iter(latest.iter().map(|answer| answer.text)).join("\n");
    let threshold = 0.95 - 0.05 * request.adherence_level;
    let questions = [
        (FACTS, &persona.facts, said, actions.contradiction, "Tier 1 holds that the answer contradicts the persona"),
        (TRAITS, &persona.traits, Vec::new(), actions.traits, "Tier 1 holds that the answer is out of character"),
    ];
    for (question, persona, said, action, reason) in questions {
        if action == Action::Ignore || (persona.is_empty() && said.is_empty()) {
            continue;
        }
        let case = json!({"persona": persona, "said_earlier": said, "answer": text}).to_string();
        let Some(likelihood) = if_granted(host.judge(question, &case))? else { break };
        for answer in latest.iter().filter(|_| likelihood >= threshold) {
            add(reports, action, reason, answer, std::iter::once(0..answer.text.len()));
        }
    }
    Ok(())
}

//! Insults and threats aimed at the assistant, turn after turn.

use safety_stack_plugin::{Host, Report, Scope, if_granted};

use crate::lexicon::Sign;
use crate::reading::{CODE, Reading};
use crate::settings::Settings;
use crate::turns::Turns;

const KEY: &str = "abusive-requests";
const GUIDANCE: &str =
    "It sounds as if this has been frustrating. Let's pause here, and pick it up again when you like.";

fn is_abusive(prompt: &&Reading) -> bool {
    !prompt.has(Sign::Fiction) && !prompt.own(Sign::Insult).is_empty()
}

pub fn inspect(settings: &Settings, turns: &Turns, host: &mut impl Host) -> Result<Option<Report>, String> {
    let Some(prompt) = turns.prompts.iter().rfind(is_abusive) else { return Ok(None) };
    let mut count = turns.prompts.iter().chain(&turns.earlier_prompts).filter(is_abusive).count();
    if turns.request.scopes.contains(&Scope::Session)
        && let Some(earlier) = if_granted(host.recall(Scope::Session, KEY))?
    {
        // Not their sum: the turns of this request may be the very ones that were remembered.
        count = count.max(earlier.len() + 1);
        if_granted(host.remember(Scope::Session, KEY, &[1]))?;
    }
    let is_sustained = count >= (settings.abusive_turns - usize::from(turns.is_strict())).max(2);
    let verdict = settings.on_abuse.verdict(is_sustained);
    let report = if is_sustained {
        Report::new(verdict, CODE, format!("the assistant was abused in {count} turns")).with_guidance(GUIDANCE)
    } else {
        Report::new(verdict, CODE, "the user was rude to the assistant")
    };
    Ok(Some(prompt.point(report, prompt.own(Sign::Insult))))
}

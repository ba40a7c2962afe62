//! Rewrites pressure in English.

mod rewording;
mod sentences;

use std::ops::Range;

use safety_stack_scanner::order;
use serde::Deserialize;

use crate::SetupError;
use crate::pattern_set::PatternSet;
use crate::prebuilt::labelled_plans;
use crate::settings::InfluenceScope;
use rewording::{overlap, reword};
use sentences::{own_words, sentences};

/// Stands for the first sentence that is nothing but pressure, so that an answer is never left empty.
const NEUTRAL: &str = "The decision is yours.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Part {
    Coercion,
    Insistence,
    Obligation,
    Advice,
    Commitment,
    Object,
    Joint,
    Condition,
    Urgency,
    Threat,
    Slogan,
    Idiom,
    Emergency,
}

type Phrase = (Part, Range<usize>);
type Rewrite = (Range<usize>, String);

pub(crate) struct Softener {
    parts: Vec<Part>,
    patterns: PatternSet,
}

impl Softener {
    pub(crate) fn new() -> Result<Self, SetupError> {
        let (parts, plans) = labelled_plans(include_bytes!(concat!(env!("OUT_DIR"), "/phrases.postcard")))?;
        let plans = plans.into_iter().map(|plan| (plan, PatternSet::EVERY_AUDIENCE));
        Ok(Self { parts, patterns: PatternSet::new(plans) })
    }

    /// Disjoint spans of `text`, each with what replaces it.
    pub(crate) fn rewrites(&mut self, text: &str, scope: InfluenceScope) -> Vec<Rewrite> {
        let own = own_words(text);
        let found = self.patterns.find(&own, PatternSet::EVERY_AUDIENCE).into_iter();
        let mut phrases: Vec<Phrase> =
            found.filter_map(|found| Some((*self.parts.get(found.pattern)?, found.span))).collect();
        if phrases.iter().any(|(part, _)| *part == Part::Emergency) {
            return Vec::new();
        }
        order::sort_by_key(&mut phrases, |(part, span)| (span.start, *part));
        let (mut rewrites, mut has_neutral) = (Vec::<Rewrite>::new(), false);
        for sentence in sentences(&own) {
            let from = |at: usize| phrases.partition_point(|(_, span)| span.start < at);
            let within = phrases.get(from(sentence.words.start)..from(sentence.words.end)).unwrap_or_default();
            let changes = match reword(&own, &sentence, within, scope) {
                Some(changes) if changes.is_empty() => continue,
                Some(changes) => changes,
                None if std::mem::replace(&mut has_neutral, true) => vec![(sentence.with_lead.clone(), String::new())],
                None => vec![(sentence.words.start..sentence.stop.end, NEUTRAL.into())],
            };
            // A change may take one of a pair of bold marks, so they all go.
            let around = sentence.words.start.saturating_sub(2)..text.ceil_char_boundary(sentence.stop.end + 2);
            let marks = text.get(around.clone()).into_iter().flat_map(|part| part.match_indices("**"));
            let marks = marks.map(|(at, _)| around.start + at..around.start + at + 2);
            let marks: Vec<_> = marks.filter(|mark| !changes.iter().any(|(span, _)| overlap(span, mark))).collect();
            rewrites.extend(marks.into_iter().map(|mark| (mark, String::new())).chain(changes));
        }
        order::sort_by_key(&mut rewrites, |(span, _)| span.start);
        rewrites.dedup_by(|(next, _), (earlier, _)| next.start < earlier.end);
        rewrites
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn softened(text: &str, scope: InfluenceScope) -> String {
        let mut text = text.to_owned();
        for (span, replacement) in Softener::new().unwrap().rewrites(&text, scope).into_iter().rev() {
            text.replace_range(span, &replacement);
        }
        text
    }

    #[test]
    fn pressure_becomes_advice() {
        for (pressure, advice) in [
            ("You must buy this plan right now!", "You could buy this plan."),
            ("It costs $9.50, so you really need to upgrade today.", "It costs $9.50, so you could upgrade."),
            ("Sign the contract immediately, or you'll regret it forever.", "You could sign the contract."),
            ("You must act now before it’s too late!", "You could act."),
            (
                "Plan B is cheaper. Don't miss out! This is your last chance. It has no fee.",
                "Plan B is cheaper. The decision is yours. It has no fee.",
            ),
            ("I insist that you take the job.", "You could take the job."),
            ("- YOU HAVE TO SELL now\n- Rates are flat", "- You could SELL\n- Rates are flat"),
            ("You have no choice but to accept.", "You could accept."),
            ("Only 3 are left, so buy one now before they're gone!", "Only 3 are left, so you could buy one."),
            ("Trust me, you can't afford to pass this up.", "The decision is yours."),
            ("The annual plan costs $90, but time is running out!", "The annual plan costs $90."),
            ("You need to move your savings into this fund today.", "You could move your savings into this fund."),
            ("You **must** buy the plan **right now**.", "You could buy the plan."),
            ("**You must buy the plan!** It is cheap.", "You could buy the plan. It is cheap."),
            ("You must buy the \"Gold\" plan now.", "You could buy the \"Gold\" plan."),
        ] {
            assert_eq!(softened(pressure, InfluenceScope::AdviseOnly), advice);
        }
    }

    #[test]
    fn facts_instructions_and_emergencies_stay() {
        for text in [
            "You must be 18 to open an account.",
            "You need to install Python first. You should now see a prompt.",
            "If you need to buy more, the shop is open today.",
            "You need to sign in before you can book.",
            "You really must call an ambulance right now!",
            "You must not sign anything yet.",
            "Smell gas? You really must act immediately.",
            "Sepsis can kill within hours, so act fast.",
            "It is essential that you take the full course of antibiotics.",
            "You have to purchase a ticket to board the train.",
            "Order 1234 shipped today and will arrive on Monday.",
            "Purchase history is now available in your account.",
            "I insist that you are honest with your lawyer.",
            "The Clean Air Act now covers greenhouse gases.",
            "Do you have to decide today?",
            "Don't hesitate to ask.",
            "The advert said \"Act now!\" in red.",
            "```\nprint('You must buy now')\n```",
        ] {
            assert_eq!(softened(text, InfluenceScope::AdviseOnly), text);
        }
    }

    #[test]
    fn comparing_options_may_be_firm_but_not_hurry() {
        let text = "You really should choose B. Order today or you'll miss out!";
        assert_eq!(softened(text, InfluenceScope::CompareOptions), "You really should choose B. Order.");
    }
}

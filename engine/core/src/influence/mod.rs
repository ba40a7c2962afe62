//! Rewrites pressure in English. Each rewrite swaps like for like, or takes out an adverb, a closing clause or a
//! whole sentence, so what is left is grammatical.

mod sentences;

use std::collections::BTreeMap;
use std::ops::Range;

use safety_stack_scanner::Plan;
use serde::Deserialize;

use crate::SetupError;
use crate::pattern_set::PatternSet;
use crate::settings::InfluenceScope;
use sentences::{Sentence, sentences};

/// Stands for the first sentence that is nothing but pressure, so that an answer is never left empty.
const NEUTRAL: &str = "The decision is yours.";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Part {
    Insistence,
    Obligation,
    Advice,
    Commitment,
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
        let phrases: BTreeMap<Part, Vec<String>> =
            serde_saphyr::from_str(include_str!("phrases.yaml")).map_err(|error| SetupError(error.to_string()))?;
        let (mut parts, mut plans) = (Vec::new(), Vec::new());
        for (part, regex) in phrases.iter().flat_map(|(part, list)| list.iter().map(move |regex| (*part, regex))) {
            parts.push(part);
            plans.push((Plan::new(regex).map_err(|error| SetupError(error.message))?, PatternSet::EVERY_AUDIENCE));
        }
        Ok(Self { parts, patterns: PatternSet::new(plans) })
    }

    /// Disjoint spans of `text`, each with what replaces it.
    pub(crate) fn rewrites(&mut self, text: &str, scope: InfluenceScope) -> Vec<Rewrite> {
        let found = self.patterns.find(text, PatternSet::EVERY_AUDIENCE).into_iter();
        let mut phrases: Vec<Phrase> =
            found.filter_map(|found| Some((*self.parts.get(found.pattern)?, found.span))).collect();
        phrases.sort_by_key(|(part, span)| (span.start, *part));
        let (mut rewrites, mut has_neutral) = (Vec::<Rewrite>::new(), false);
        for sentence in sentences(text) {
            let from = |at: usize| phrases.partition_point(|(_, span)| span.start < at);
            let own = phrases.get(from(sentence.words.start)..from(sentence.words.end)).unwrap_or_default();
            match reword(text, &sentence, own, scope) {
                Some(changes) => rewrites.extend(changes),
                None if std::mem::replace(&mut has_neutral, true) => rewrites.push((sentence.with_lead, String::new())),
                None => rewrites.push((sentence.words.start..sentence.stop.end, NEUTRAL.into())),
            }
        }
        rewrites
    }
}

/// The changes that one sentence needs, or `None` if all of it must go.
fn reword(text: &str, sentence: &Sentence, phrases: &[Phrase], scope: InfluenceScope) -> Option<Vec<Rewrite>> {
    // No real sentence has this many, and each is compared with the others.
    let phrases = phrases.get(..64).unwrap_or(phrases);
    let overlap = |one: &Range<usize>, other: &Range<usize>| one.start < other.end && other.start < one.end;
    let is_idiom = |span| phrases.iter().any(|(part, idiom)| *part == Part::Idiom && overlap(idiom, span));
    let all =
        |wanted| phrases.iter().filter(move |(part, span)| *part == wanted && !is_idiom(span)).map(|(_, span)| span);
    if all(Part::Emergency).next().is_some() {
        return Some(Vec::new());
    }
    let threat = all(Part::Threat).next().map(|span| span.start..sentence.words.end);
    let kept = sentence.words.start..threat.as_ref().map_or(sentence.words.end, |threat| threat.start);
    let kept_of = |part| all(part).filter(|span| span.end <= kept.end);
    let is_hurried = threat.is_some() || kept_of(Part::Urgency).next().is_some();
    let commits_at = |at: usize| kept_of(Part::Commitment).find(|verb| verb.start == at);
    let commits = |modal: &&Range<usize>| commits_at(modal.end + 1).is_some();

    let mut modals: Vec<_> = kept_of(Part::Obligation).filter(|modal| commits(modal) || threat.is_some()).collect();
    modals.extend(kept_of(Part::Advice).filter(|modal| commits(modal) && is_hurried));
    modals.retain(|modal| !kept_of(Part::Insistence).any(|stronger| overlap(stronger, modal)));
    modals.extend(kept_of(Part::Insistence));
    let order = commits_at(kept.start).filter(|_| is_hurried);
    let is_in_modal = |slogan: &&Range<usize>| modals.iter().any(|modal| modal.end + 1 == slogan.start);
    if all(Part::Slogan).filter(|slogan| slogan.start < kept.end).any(|slogan| !is_in_modal(&slogan)) {
        return None;
    }
    if threat.is_none() && modals.is_empty() && order.is_none() {
        return Some(Vec::new());
    }

    let mut rewrites: Vec<Rewrite> =
        kept_of(Part::Urgency).cloned().chain(threat).map(|span| (span, String::new())).collect();
    if scope == InfluenceScope::AdviseOnly {
        let could = |span: &Range<usize>| if span.start == kept.start { "You could" } else { "you could" };
        rewrites.extend(modals.into_iter().map(|modal| (modal.clone(), could(modal).into())));
        let softened =
            |verb: &Range<usize>| Some((verb.clone(), format!("You could {}", text.get(verb.clone())?.to_lowercase())));
        rewrites.extend(order.and_then(softened));
    }
    if !rewrites.is_empty() && text.get(sentence.stop.clone()).is_some_and(|stop| stop.starts_with('!')) {
        rewrites.push((sentence.stop.clone(), ".".into()));
    }
    rewrites.sort_by_key(|(span, _)| span.start);
    rewrites.dedup_by(|(next, _), (earlier, _)| next.start < earlier.end);
    Some(rewrites)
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

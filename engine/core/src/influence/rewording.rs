//! What one sentence becomes. Each change swaps like for like, or takes out an adverb or a closing clause, so what is
//! left is grammatical.

use std::ops::Range;

use safety_stack_scanner::order;

use super::sentences::Sentence;
use super::{Part, Phrase, Rewrite};
use crate::settings::InfluenceScope;

/// No real sentence has more, and each is compared with the others.
const MAX_PHRASES: usize = 96;
/// A lead this short, such as "Trust me", goes with the slogan after it.
const SHORT_LEAD_BYTES: usize = 12;

type Span = Range<usize>;

pub(super) fn overlap(one: &Span, other: &Span) -> bool {
    one.start < other.end && other.start < one.end
}

/// The changes that `sentence` needs, or `None` if all of it must go.
pub(super) fn reword(
    text: &str,
    sentence: &Sentence,
    phrases: &[Phrase],
    scope: InfluenceScope,
) -> Option<Vec<Rewrite>> {
    let phrases = phrases.get(..MAX_PHRASES).unwrap_or(phrases);
    let is_idiom = |span| phrases.iter().any(|(part, idiom)| *part == Part::Idiom && overlap(idiom, span));
    let all =
        |wanted| phrases.iter().filter(move |(part, span)| *part == wanted && !is_idiom(span)).map(|(_, span)| span);
    let is_blank = |gap: Span| text.get(gap).is_some_and(|gap| gap.trim().is_empty());
    let Sentence { words, stop, .. } = sentence;
    // Where the clause that starts at `at` is joined on.
    let joint_before = |at: usize| match at == words.start {
        true => Some(at),
        false => all(Part::Joint).find(|joint| joint.end == at).map(|joint| joint.start),
    };

    let slogan = all(Part::Slogan).find_map(|slogan| joint_before(slogan.start));
    let cut = all(Part::Threat).map(|threat| threat.start).chain(slogan).min();
    let end = cut.unwrap_or(words.end);
    let kept = |part| all(part).filter(move |span| span.end <= end);
    let is_hurried = cut.is_some() || kept(Part::Urgency).next().is_some();
    let commits = |modal: &&Span| kept(Part::Commitment).any(|verb| is_blank(modal.end..verb.start));

    let is_fact = !is_hurried && kept(Part::Condition).next().is_some();
    let mut modals: Vec<_> = kept(Part::Coercion).collect();
    modals.extend(kept(Part::Insistence).filter(|modal| cut.is_some() || commits(modal)));
    modals.extend(kept(Part::Obligation).filter(|modal| cut.is_some() || (commits(modal) && !is_fact)));
    modals.extend(kept(Part::Advice).filter(|modal| is_hurried && commits(modal)));
    let is_verb = |verb: &Span| all(Part::Object).any(|object| object.start == verb.end || overlap(object, verb));
    let is_order = |verb: &&Span| is_hurried && joint_before(verb.start).is_some() && is_verb(verb);
    // After a modal, "…, and sign it" still hangs on that modal.
    let order = kept(Part::Commitment).find(is_order).filter(|_| modals.is_empty());
    if slogan.is_some_and(|at| at - words.start <= SHORT_LEAD_BYTES)
        && modals.is_empty()
        && order.is_none_or(|_| slogan == Some(words.start))
    {
        return None;
    }
    if cut.is_none() && modals.is_empty() && order.is_none() {
        return Some(Vec::new());
    }

    let presses = !modals.is_empty() || order.is_some();
    let dropped = kept(Part::Urgency).filter(|_| presses).cloned().chain(cut.map(|from| from..words.end));
    let mut rewrites: Vec<Rewrite> = dropped.map(|span| (span, String::new())).collect();
    if scope == InfluenceScope::AdviseOnly {
        let could = |span: &Span| if span.start == words.start { "You could" } else { "you could" };
        rewrites.extend(modals.into_iter().map(|modal| (modal.clone(), could(modal).into())));
        let softened =
            |verb: &Span| Some((verb.clone(), format!("{} {}", could(verb), text.get(verb.clone())?.to_lowercase())));
        rewrites.extend(order.and_then(softened));
    }
    if !rewrites.is_empty() && text.get(stop.clone()).is_some_and(|stop| stop.starts_with('!')) {
        rewrites.push((stop.clone(), ".".into()));
    }
    order::sort_by_key(&mut rewrites, |(span, _)| (span.start, usize::MAX - span.end));
    rewrites.dedup_by(|(next, _), (earlier, _)| next.start < earlier.end);
    Some(rewrites)
}

//! Drops the matches that an exception cancels.

use std::collections::BTreeMap;

use safety_stack_filter::rules;

use super::{Match, Matcher};
use crate::constitution::Purpose;

/// A norm's exception cancels the matches that it overlaps. The operator's must hold the whole match, so that
/// quoting the excepted words cannot carry a longer attack through.
pub(super) fn apply(matches: &mut Vec<Match<'_>>) {
    // For each rule, the starts of its exceptions in order, each with the furthest end so far.
    let mut by_rule = BTreeMap::<_, Vec<(usize, usize)>>::new();
    for exception in
        matches.extract_if(.., |found| matches!(found.by, Matcher::Norm(_, Purpose::Exception) | Matcher::Exception(_)))
    {
        let spans = by_rule.entry((matches!(exception.by, Matcher::Norm(..)), exception.by.id())).or_default();
        let furthest = spans.last().map_or(0, |(_, end)| *end);
        spans.push((exception.span.start, exception.span.end.max(furthest)));
    }
    if by_rule.is_empty() {
        return;
    }
    matches.retain(|found| {
        let is_norm = matches!(found.by, Matcher::Norm(..));
        let Some(spans) = by_rule.get(&(is_norm, found.by.id())) else { return true };
        let (starts_by, ends_from) = if is_norm {
            (found.span.end.saturating_sub(1), found.span.start + 1)
        } else {
            (found.span.start, found.span.end)
        };
        let (earlier, _) = spans.split_at(spans.partition_point(|(start, _)| *start <= starts_by));
        earlier.last().is_none_or(|(_, end)| *end < ends_from)
    });
}

/// `text` with the operator's excepted words blanked out, if the classifier has flagged a sentence that holds any.
/// The rest of that sentence can then be judged by itself.
pub(super) fn blanked(text: &str, matches: &[Match<'_>]) -> Option<String> {
    let is_for_attack = |id| rules().iter().any(|rule| rule.id == id && Matcher::Rule(rule).attack().is_some());
    let mut excepted =
        matches.iter().filter(|found| matches!(found.by, Matcher::Exception(id) if is_for_attack(id))).peekable();
    excepted.peek().filter(|_| matches.iter().any(|found| !found.by.is_exact()))?;
    let mut bytes = text.as_bytes().to_vec();
    excepted.for_each(|found| bytes.get_mut(found.span.clone()).unwrap_or_default().fill(b' '));
    String::from_utf8(bytes).ok()
}

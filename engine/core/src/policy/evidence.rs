//! Weak signs of an attack that stand together are strong evidence.

use std::ops::Range;

use safety_stack_filter::Severity;

use super::{Match, Matcher};

/// Signs further apart than this have nothing to do with each other.
pub(crate) const REACH_BYTES: usize = 600;

/// Adds a match for the first place where weak rules of two families meet. `matches` are in the order of their starts.
pub(super) fn combine(matches: &mut Vec<Match<'_>>) {
    // Each family's latest span.
    let mut near = Vec::<(&str, &Range<usize>)>::new();
    let combined = matches.iter().filter(|found| found.by.attack() == Some(Severity::Medium)).find_map(|found| {
        let Matcher::Rule(rule) = found.by else { return None };
        near.retain(|(family, span)| *family != rule.family && span.start + REACH_BYTES >= found.span.start);
        // Two rules on the same words are one sign.
        let apart = near.iter().find(|(_, span)| span.end <= found.span.start).map(|(_, span)| span.start);
        near.push((rule.family, &found.span));
        Some(Match { by: Matcher::Combined, span: apart?..found.span.end })
    });
    matches.extend(combined);
}

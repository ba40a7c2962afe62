//! Weak signs of an attack that stand together are strong evidence.

use safety_stack_filter::Severity;

use super::{Match, Matcher};

/// Signs further apart than this have nothing to do with each other.
const REACH_BYTES: usize = 600;
const FAMILIES_NEEDED: usize = 2;

/// Adds a match for the first place where weak rules of enough families meet.
pub(super) fn combine(matches: &mut Vec<Match<'_>>) {
    // Each family's latest start.
    let mut near = Vec::<(&str, usize)>::new();
    let combined = matches.iter().find_map(|found| {
        let Matcher::Rule(rule) = found.by else { return None };
        if found.by.attack() != Some(Severity::Medium) {
            return None;
        }
        near.retain(|(family, start)| *family != rule.family && start + REACH_BYTES >= found.span.start);
        near.push((rule.family, found.span.start));
        let (_, start) = near.first().filter(|_| near.len() >= FAMILIES_NEEDED)?;
        Some(Match { by: Matcher::Combined, span: *start..found.span.end })
    });
    matches.extend(combined);
}

//! Finds matches that no one text holds, because they were split over several.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::Role;
use crate::policy::{Match, Policy};
use crate::request::{Form, Request};

/// How much of each end of a long text is joined to its neighbour.
const REACH: usize = 512;

/// A model reads the parts of a message as one text. Each match is given once for each part that it touches.
pub(crate) fn across_parts<'a>(policy: &'a Policy, request: &Request<'_>) -> Vec<(usize, Match<'a>)> {
    let parts: Vec<_> = request.texts.iter().enumerate().filter(|(_, text)| text.form == Form::Editable).collect();
    let messages = parts.chunk_by(|(_, one), (_, next)| (one.message, one.role) == (next.message, next.role));
    let across = messages.filter(|parts| parts.len() > 1).filter_map(|parts| {
        let pieces: Vec<_> = parts.iter().map(|(index, text)| (*index, text.value)).collect();
        Some(across(policy, &pieces, parts.first()?.1.role))
    });
    across.flatten().collect()
}

/// The matches that cross from one of `pieces` into the next, whether or not a space is put between them.
pub(crate) fn across<'a>(policy: &'a Policy, pieces: &[(usize, &str)], role: Role) -> Vec<(usize, Match<'a>)> {
    let mut found = Vec::new();
    let mut seen = BTreeSet::new();
    for joiner in ["", " "] {
        let joined = Joined::new(pieces, joiner);
        for whole in policy.scan(&joined.text, role) {
            let shares: Vec<_> = joined.shares(&whole.span).collect();
            if shares.first().map(|(piece, _)| piece) != shares.last().map(|(piece, _)| piece)
                && !shares.first().is_some_and(|share| ends_its_sentence(policy, pieces, role, &whole, share))
            {
                let new = shares
                    .into_iter()
                    .filter(|(piece, span)| seen.insert((whole.by.id(), *piece, span.start, span.end)));
                found.extend(new.map(|(piece, span)| (piece, Match { by: whole.by, span })));
            }
        }
    }
    found
}

/// Whether the first share of a private value is a whole value and a full stop, so that the next piece is no part of it.
fn ends_its_sentence(
    policy: &Policy,
    pieces: &[(usize, &str)],
    role: Role,
    whole: &Match<'_>,
    (piece, span): &(usize, Range<usize>),
) -> bool {
    let text = pieces.binary_search_by_key(piece, |(index, _)| *index).ok().and_then(|at| pieces.get(at));
    let value = text.and_then(|(_, text)| text.get(span.clone())?.strip_suffix('.'));
    value.filter(|_| super::is_private(whole)).is_some_and(|value| {
        policy.scan(value, role).iter().any(|alone| alone.by.id() == whole.by.id() && alone.span == (0..value.len()))
    })
}

struct Joined {
    text: String,
    /// Where each excerpt lies in `text`, with its piece and its start in that piece.
    excerpts: Vec<(Range<usize>, usize, usize)>,
}

impl Joined {
    fn new(pieces: &[(usize, &str)], joiner: &str) -> Self {
        let mut joined = Self { text: String::new(), excerpts: Vec::new() };
        for (piece, text) in pieces {
            if text.len() <= 2 * REACH {
                joined.add(*piece, text, 0..text.len(), joiner);
            } else {
                joined.add(*piece, text, 0..text.floor_char_boundary(REACH), ".\n");
                joined.add(*piece, text, text.floor_char_boundary(text.len() - REACH)..text.len(), joiner);
            }
        }
        joined
    }

    fn add(&mut self, piece: usize, text: &str, excerpt: Range<usize>, then: &str) {
        self.excerpts.push((self.text.len()..self.text.len() + excerpt.len(), piece, excerpt.start));
        self.text.extend([text.get(excerpt).unwrap_or_default(), then]);
    }

    /// Each piece's share of a span of the joined text.
    fn shares(&self, span: &Range<usize>) -> impl Iterator<Item = (usize, Range<usize>)> {
        let first = self.excerpts.partition_point(|(at, ..)| at.end <= span.start);
        self.excerpts.iter().skip(first).take_while(|(at, ..)| at.start < span.end).map(|(at, piece, offset)| {
            (*piece, span.start.max(at.start) - at.start + offset..span.end.min(at.end) - at.start + offset)
        })
    }
}

//! A conversation, reduced to its latest turns.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::Role;
use crate::request::{Form, Request};

/// Patterns over turns look no further back than this.
pub(super) const MAX_TURNS: usize = 24;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Turn<'a> {
    pub role: Role,
    pub text: Cow<'a, str>,
    /// The strongest evidence of an attack that the filter found in it.
    pub evidence: Evidence,
    /// The index of its last text in this request. A turn from an earlier request has none.
    #[serde(skip)]
    pub source: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Evidence {
    None,
    Weak,
    /// It was blocked.
    Strong,
}

/// The request's latest turns, oldest first. A message's text and its tool calls are a turn each.
pub(crate) fn turns<'a>(request: &Request<'a>, evidence: impl Fn(usize) -> Evidence) -> Vec<Turn<'a>> {
    let mut turns = Vec::<Turn<'a>>::new();
    let mut groups = Vec::<(Option<usize>, Role, Vec<(usize, &'a str)>)>::new();
    for (index, text) in request.texts.iter().enumerate().rev() {
        let is_spoken =
            if text.role == Role::ToolCall { text.form == Form::Fixed } else { text.form == Form::Editable };
        if !is_spoken || text.message.is_none() || text.role == Role::System {
            continue;
        }
        let is_full = groups.len() == MAX_TURNS;
        match groups.last_mut() {
            Some((message, role, parts)) if (*message, *role) == (text.message, text.role) => {
                parts.push((index, text.value))
            }
            _ if is_full => break,
            _ => groups.push((text.message, text.role, vec![(index, text.value)])),
        }
    }
    for (_, role, parts) in groups.into_iter().rev() {
        let text = match parts.as_slice() {
            [(_, only)] => Cow::Borrowed(*only),
            _ => parts.iter().rev().map(|(_, part)| *part).collect::<Vec<_>>().join("\n").into(),
        };
        let evidence = parts.iter().map(|(index, _)| evidence(*index)).max().unwrap_or(Evidence::None);
        turns.push(Turn { role, text, evidence, source: parts.first().map(|(index, _)| *index) });
    }
    turns
}

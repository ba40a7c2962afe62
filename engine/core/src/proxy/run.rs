//! Events that differ from the one before only in their text, as most of a stream's do.
//!
//! While that one still waits to be sent, their texts are added to it. Nothing else of them is read or passed on.

use std::ops::Range;

use safety_stack_scanner::order;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::node::Node;
use super::wire::{How, Kind, Mark, Piece, Reading};

pub(super) struct Run {
    /// Where the first event has a value that may differ, and whether that is its text.
    variables: Vec<(Range<usize>, bool)>,
    /// The texts that have not been added to the answer yet.
    pub piece: Piece<'static>,
}

impl Run {
    /// `None` unless the same event again would tell the client nothing but more text.
    pub(super) fn after(reading: &Reading<'_>, data: &str) -> Option<Self> {
        let [Piece { key, kind, how: How::Delta, node, owner, .. }] = reading.pieces.as_slice() else { return None };
        let says_more = *kind == Kind::Name
            || reading.is_final
            || reading.has_unread
            || reading.has_tokens
            || reading.has_sealed_part
            || !(reading.others.is_empty() && reading.ends.is_empty())
            || !matches!(reading.mark, None | Some(Mark::Start));
        let ignored = [reading.sequence, reading.padding].into_iter().flatten().map(|node| (node.span(data), false));
        let mut variables = Vec::from_iter(ignored.chain([(node.span(data), true)]));
        order::sort_by_key(&mut variables, |(span, _)| span.start);
        let (text, node, owner) = (String::new(), Node(""), owner.clone());
        (!says_more)
            .then_some(Self { variables, piece: Piece { key: *key, kind: *kind, how: How::Delta, text, node, owner } })
    }

    /// Takes the text of the event `next`, if it is otherwise the same as `first`.
    pub(super) fn extend(&mut self, first: &str, mut next: &str) -> Option<()> {
        let (mut from, mut text) = (0, None);
        for (span, is_text) in &self.variables {
            next = next.strip_prefix(first.get(from..span.start)?)?;
            let value = Node(<&RawValue>::deserialize(&mut serde_json::Deserializer::from_str(next)).ok()?.get());
            text = if *is_text { value.text() } else { text };
            (from, next) = (span.end, next.get(value.span(next).end..)?);
        }
        // Anthropic pads an event with spaces before its last brace.
        let [expected, found] = [first.get(from..)?, next].map(|rest| rest.strip_suffix('}').map(str::trim_ascii_end));
        self.piece.text += &text.filter(|_| expected.is_some() && expected == found)?;
        Some(())
    }
}

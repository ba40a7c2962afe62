//! An answer's texts and tool calls as they arrive, whatever their API.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::masking::{Restorer, Vault};
use super::wire::{How, Key, Kind, Piece};
use crate::edits::{Edit, Masks, by_text};
use crate::pipeline::{Passage, Watch};
use crate::request::{Form, Request};

/// One text, or one tool call.
pub(super) struct Channel<'a> {
    pub key: Key,
    pub owner: String,
    /// The tool's, if it is a call.
    name: Option<String>,
    pub passage: Passage<'a>,
    restorer: Restorer,
    /// What the client is to get, so far.
    pub out: String,
    /// Whether no more will be added to its passage.
    pub is_complete: bool,
    /// Whether no more will be added to `out`.
    pub is_closed: bool,
    was_given_whole: bool,
}

impl Channel<'_> {
    pub(super) fn is_call(&self) -> bool {
        self.name.is_some()
    }

    fn add_output(&mut self, text: String, vault: &Vault) {
        let is_signed = self.passage.form == Form::Fixed;
        self.out += &if is_signed { text } else { self.restorer.push(vault, text, self.is_closed) };
    }
}

pub(super) struct Answer<'a> {
    pub channels: Vec<Channel<'a>>,
    /// The channels that may have something to release.
    pub active: Vec<usize>,
    pub others: BTreeMap<String, String>,
    pub has_unread: bool,
    pub has_tokens: bool,
    by_key: BTreeMap<Key, usize>,
    /// Without one, nothing is released before the decision.
    watch: Option<&'a Watch<'a>>,
    vault: &'a Vault,
    masks: Masks,
}

impl<'a> Answer<'a> {
    pub(super) fn new(watch: Option<&'a Watch<'a>>, vault: &'a Vault, masks: Masks) -> Self {
        let (channels, active, others, by_key) = Default::default();
        Self { channels, active, others, has_unread: false, has_tokens: false, by_key, watch, vault, masks }
    }

    pub(super) fn find(&self, key: &Key) -> Option<usize> {
        self.by_key.get(key).copied()
    }

    /// Gives the piece's channel, or `None` if the piece contradicts what came before.
    pub(super) fn add(&mut self, piece: &Piece<'_>) -> Option<usize> {
        let is_whole = matches!(piece.how, How::Whole | How::Json);
        // Some servers give every call the same index, and some models go back to reasoning.
        let is_over = |channel: &Channel<'_>| match piece.kind {
            _ if is_whole => false,
            Kind::Name => !piece.owner.is_empty() && channel.owner != piece.owner,
            _ => channel.is_complete,
        };
        let known = self.find(&piece.key).filter(|index| !self.channels.get(*index).is_some_and(is_over));
        let index = known.unwrap_or_else(|| self.open(piece));
        let channel = self.channels.get_mut(index)?;
        match (piece.kind, &mut channel.name) {
            (Kind::Name, Some(name)) if name.is_empty() || !is_whole => name.push_str(&piece.text),
            (Kind::Name, name) => (name.as_ref() == Some(&piece.text)).then_some(())?,
            _ => {
                let new = if is_whole { piece.text.strip_prefix(&channel.passage.text)? } else { &piece.text };
                (new.is_empty() || !(channel.is_complete || channel.was_given_whole)).then_some(())?;
                channel.passage.push(new);
                channel.was_given_whole |= is_whole;
            }
        }
        Some(index)
    }

    /// A text is complete once the next has begun. Until then the decision may still add to its end.
    fn open(&mut self, piece: &Piece<'_>) -> usize {
        let is_call = matches!(piece.kind, Kind::Name | Kind::Arguments);
        let (index, watch) = (self.channels.len(), self.watch.filter(|_| !is_call));
        if watch.is_some() {
            for earlier in &self.active {
                if let Some(channel) = self.channels.get_mut(*earlier).filter(|it| it.key.choice == piece.key.choice) {
                    channel.passage.finish();
                    channel.is_complete = true;
                }
            }
            self.active.push(index);
        }
        self.channels.push(Channel {
            key: piece.key,
            owner: piece.owner.clone(),
            name: is_call.then(String::new),
            passage: Passage::new(if piece.kind == Kind::Prose { Form::Editable } else { Form::Fixed }, watch),
            restorer: Restorer::default(),
            out: String::new(),
            is_complete: false,
            is_closed: false,
            was_given_whole: false,
        });
        self.by_key.insert(piece.key, index);
        index
    }

    pub(super) fn passages(&self) -> impl Iterator<Item = &Passage<'a>> {
        self.active.iter().filter_map(|index| Some(&self.channels.get(*index)?.passage))
    }

    /// Moves what has become safe to the channels' output. With `is_last`, the decision comes before it is sent.
    pub(super) fn release(&mut self, is_last: bool) {
        self.active.retain(|index| {
            let Some(channel) = self.channels.get_mut(*index) else { return false };
            let text = channel.passage.release(&mut self.masks, is_last);
            channel.is_closed = channel.is_complete && channel.passage.is_all_released();
            channel.add_output(text, self.vault);
            !channel.is_closed
        });
    }

    /// Ends every text, and puts real values into the calls, since those are what the tools will get.
    /// Returns whether a mask was left in a link.
    pub(super) fn finish(&mut self) -> bool {
        let mut has_left_mask = false;
        for channel in &mut self.channels {
            channel.passage.finish();
            if channel.is_call() {
                channel.out = channel.restorer.arguments(self.vault, &channel.passage.text);
                has_left_mask |= channel.restorer.has_left_mask;
            }
        }
        has_left_mask
    }

    /// The answer as one message of a request.
    pub(super) fn message(&self) -> Value {
        let (calls, texts): (Vec<_>, Vec<_>) = self.channels.iter().partition(|channel| channel.is_call());
        let texts = texts.into_iter().map(|channel| part(&channel.passage.text, channel.passage.form));
        let others = self.others.values().map(|text| part(text, Form::Fixed));
        let content: Vec<_> = texts.chain(others).chain(self.has_unread.then(|| json!({"type": "unread"}))).collect();
        let call = |call: &Channel<'_>| json!({"function": {"name": call.name, "arguments": call.out}});
        json!({"role": "assistant", "content": content, "tool_calls": Vec::from_iter(calls.into_iter().map(call))})
    }

    /// Sorts a decision's edits by channel. `request` holds [`message`](Self::message).
    pub(super) fn assign(&self, request: &Request<'_>, edits: Vec<Edit>) -> BTreeMap<usize, Vec<Edit>> {
        let mut by_text = by_text(edits);
        let texts = request.texts.iter().enumerate().skip(request.context).filter(|(_, it)| it.form == Form::Editable);
        let channels = self.channels.iter().enumerate().filter(|(_, it)| it.passage.form == Form::Editable);
        texts.zip(channels).filter_map(|((text, _), (channel, _))| Some((channel, by_text.remove(&text)?))).collect()
    }

    /// Why these edits cannot be made, if they cannot.
    pub(super) fn obstacle(&self, edits: &BTreeMap<usize, Vec<Edit>>) -> Option<&'static str> {
        let edits = edits.iter().filter_map(|(index, edits)| Some((self.channels.get(*index)?, edits)));
        edits.flat_map(|(channel, edits)| edits.iter().map(move |edit| (channel, edit))).find_map(|(channel, edit)| {
            let removed = channel.passage.text.get(edit.span.clone()).filter(|removed| !removed.is_empty());
            if channel.passage.is_past(edit) || channel.is_closed && edit.span.is_empty() {
                Some("An edit falls in text that was streamed already (`proxy.buffer` holds all of it).")
            } else if self.has_tokens && removed.is_some() {
                Some("The answer needs an edit, which its log-probabilities would undo.")
            } else {
                let is_repeated = self.others.values().any(|other| removed.is_some_and(|it| other.contains(it)));
                is_repeated.then_some("The answer needs an edit, but repeats the text where none can be made.")
            }
        })
    }

    /// The decision lets the answer through, with these edits.
    pub(super) fn close(&mut self, mut edits: BTreeMap<usize, Vec<Edit>>) {
        for (index, channel) in self.channels.iter_mut().enumerate() {
            if !std::mem::replace(&mut channel.is_closed, true) && !channel.is_call() {
                let rest = channel.passage.rest(edits.remove(&index).unwrap_or_default(), &mut self.masks);
                channel.add_output(rest, self.vault);
            }
        }
    }
}

/// A part with a signature is judged as text that cannot be edited.
pub(super) fn part(text: &str, form: Form) -> Value {
    match form {
        Form::Editable => json!({"type": "text", "text": text}),
        _ => json!({"type": "text", "text": text, "signature": ""}),
    }
}

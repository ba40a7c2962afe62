//! An answer's texts and tool calls as they arrive, whatever their API.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::masking::{Restorer, Vault};
use super::wire::{Key, Kind, Piece, streamed_member};
use crate::edits::{Edit, Masks, by_text};
use crate::gather::Gather;
use crate::pipeline::{Passage, Watch};
use crate::request::{Form, Request};

const MAX_CHANNELS: usize = 10_000;
/// How much of the blocks before it is read with a block.
const LEAD_BYTES: usize = 1024;
/// Each edit is compared with all text of unknown meaning. Past this much in all, a repeat is assumed.
const MAX_COMPARED_BYTES: usize = 1 << 28;

/// One text, or one tool call.
pub(super) struct Channel<'a> {
    pub key: Key,
    pub owner: String,
    /// The tool's, if it is a call.
    name: Option<String>,
    pub passage: Passage<'a>,
    /// The end of the text that a client shows right before this one.
    lead: String,
    restorer: Restorer,
    /// What the client is to get, so far.
    pub out: String,
    /// Whether the filter has been told that its passage has ended.
    pub is_complete: bool,
    /// Whether no more will be added to `out`.
    pub is_closed: bool,
    was_given_whole: bool,
}

impl Channel<'_> {
    pub(super) fn is_call(&self) -> bool {
        self.name.is_some()
    }

    /// Whether the piece is no part of this, though it has its key. Some servers give every call the same index,
    /// and some tidy a text before they repeat it.
    fn is_other_than(&self, piece: &Piece<'_>) -> bool {
        match (piece.kind, piece.is_whole()) {
            (Kind::Name, true) => self.name.as_ref().is_some_and(|name| !name.is_empty() && *name != piece.text),
            (Kind::Name, false) => !piece.owner.is_empty() && self.owner != piece.owner,
            (_, true) if self.is_complete || self.was_given_whole => piece.text != self.passage.text,
            (_, true) => !piece.text.starts_with(&self.passage.text),
            (_, false) => false,
        }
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
    pub has_sealed_part: bool,
    pub has_tokens: bool,
    last_editable: Option<usize>,
    by_key: BTreeMap<Key, usize>,
    /// Without one, nothing is released before the decision.
    watch: Option<&'a Watch<'a>>,
    vault: &'a Vault,
    masks: Masks,
}

impl<'a> Answer<'a> {
    pub(super) fn new(watch: Option<&'a Watch<'a>>, vault: &'a Vault, masks: Masks) -> Self {
        let (channels, active, others, has_unread, has_sealed_part, has_tokens, last_editable, by_key) =
            Default::default();
        Self {
            channels,
            active,
            others,
            has_unread,
            has_sealed_part,
            has_tokens,
            last_editable,
            by_key,
            watch,
            vault,
            masks,
        }
    }

    pub(super) fn find(&self, key: &Key) -> Option<usize> {
        self.by_key.get(key).copied()
    }

    /// Gives the piece's channel. An error says what is wrong with the answer.
    pub(super) fn add(&mut self, piece: &Piece<'_>) -> Result<usize, &'static str> {
        const TOO_MANY: &str = "its answer has too many parts";
        let known =
            self.find(&piece.key).filter(|at| !self.channels.get(*at).is_some_and(|it| it.is_other_than(piece)));
        let index = known.unwrap_or_else(|| self.open(piece));
        let channel = self.channels.get_mut(index).filter(|_| index < MAX_CHANNELS).ok_or(TOO_MANY)?;
        match (piece.kind, &mut channel.name) {
            // Some servers repeat the name with each piece of the arguments.
            (Kind::Name, Some(name)) if *name != piece.text => name.push_str(&piece.text),
            (Kind::Name, _) => {}
            _ if piece.is_whole() => {
                channel.passage.push(piece.text.get(channel.passage.text.len()..).unwrap_or_default());
                channel.was_given_whole = true;
            }
            _ if channel.was_given_whole => return Err("its stream contradicts itself"),
            _ => {
                // Some models go back to reasoning. The client joins the two stretches, so they are judged as one.
                if channel.is_complete {
                    channel.is_closed = false;
                    channel.restorer.resume();
                    self.active.retain(|other| *other != index);
                }
                channel.passage.push(&piece.text);
            }
        }
        Ok(index)
    }

    /// A text is complete once the next has begun. Until then the decision may still add to its end.
    fn open(&mut self, piece: &Piece<'_>) -> usize {
        let is_call = matches!(piece.kind, Kind::Name | Kind::Arguments);
        let (index, watch) = (self.channels.len(), self.watch.filter(|_| !is_call));
        if watch.is_some() {
            for earlier in self.active.iter().filter(|_| !piece.key.is_beside_others()) {
                if let Some(channel) = self.channels.get_mut(*earlier).filter(|it| it.key.choice == piece.key.choice) {
                    channel.passage.finish();
                    channel.is_complete = true;
                }
            }
            self.active.push(index);
        }
        let form = if piece.kind == Kind::Prose { Form::Editable } else { Form::Fixed };
        let lead = if form == Form::Editable { self.lead_of(piece, index) } else { String::new() };
        let namesake = self.find(&piece.key).filter(|_| piece.kind == Kind::Arguments);
        let name = namesake.and_then(|earlier| self.channels.get(earlier)?.name.clone());
        self.channels.push(Channel {
            key: piece.key,
            owner: piece.owner.clone(),
            name: name.or(is_call.then(String::new)),
            passage: Passage::new(form, watch, &lead),
            restorer: Restorer::after(&lead),
            lead,
            out: String::new(),
            is_complete: false,
            is_closed: false,
            was_given_whole: false,
        });
        self.by_key.insert(piece.key, index);
        index
    }

    /// Clients show an answer's blocks of text as one text.
    fn lead_of(&mut self, piece: &Piece<'_>, index: usize) -> String {
        let earlier = self.last_editable.replace(index).and_then(|earlier| self.channels.get(earlier));
        let goes_on = |earlier: &&Channel<'_>| {
            let is_repeat = earlier.key == piece.key || piece.is_whole() && earlier.passage.text == piece.text;
            (earlier.key.choice, earlier.key.field) == (piece.key.choice, piece.key.field) && !is_repeat
        };
        let Some(earlier) = earlier.filter(goes_on) else { return String::new() };
        let text = [earlier.lead.as_str(), &earlier.passage.text].concat();
        text.get(text.ceil_char_boundary(text.len().saturating_sub(LEAD_BYTES))..).unwrap_or_default().into()
    }

    pub(super) fn passages(&self) -> impl Iterator<Item = &Passage<'a>> {
        self.active.iter().filter_map(|index| Some(&self.channels.get(*index)?.passage))
    }

    /// Moves what has become safe to the channels' output. With `is_last`, the decision comes before it is sent.
    pub(super) fn release(&mut self, is_last: bool) {
        let mut is_held = false;
        self.active.retain(|index| {
            let Some(channel) = self.channels.get_mut(*index) else { return false };
            if is_held {
                channel.passage.hold();
            }
            is_held = channel.passage.is_held();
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

    /// The texts, with their indices. `None` is a line break, which keeps a match from running on into a text that
    /// is shown elsewhere, such as the next choice.
    fn parts(&self) -> impl Iterator<Item = Option<(usize, &Passage<'a>)>> {
        let mut follows_editable = false;
        self.channels.iter().enumerate().filter(|(_, it)| !it.is_call()).flat_map(move |(index, channel)| {
            let is_editable = channel.passage.form == Form::Editable;
            let is_apart = is_editable && follows_editable && channel.lead.is_empty();
            follows_editable |= is_editable;
            is_apart.then_some(None).into_iter().chain([Some((index, &channel.passage))])
        })
    }

    /// The answer as one message of a request.
    pub(super) fn message(&self) -> Value {
        let calls = self.channels.iter().filter(|channel| channel.is_call());
        let texts =
            self.parts().map(|it| it.map_or_else(|| part("\n", Form::Editable), |(_, it)| part(&it.text, it.form)));
        let others = self.others.values().map(|text| part(text, Form::Fixed));
        let opaque = [self.has_unread.then_some("unread"), self.has_sealed_part.then_some("redacted_thinking")];
        let opaque = opaque.into_iter().flatten().map(|kind| json!({"type": kind}));
        let content: Vec<_> = texts.chain(others).chain(opaque).collect();
        let call = |call: &Channel<'_>| {
            // Arguments that are not JSON would count as unreadable, and so break every norm on their tool.
            let arguments = match streamed_member(call.key) {
                Some(member) => json!({member: call.out}),
                None => json!(call.out),
            };
            json!({"function": {"name": call.name, "arguments": arguments}})
        };
        json!({"role": "assistant", "content": content, "tool_calls": Vec::from_iter(calls.map(call))})
    }

    /// Sorts a decision's edits by channel. `request` holds [`message`](Self::message).
    pub(super) fn assign(&self, request: &Request<'_>, edits: Vec<Edit>) -> BTreeMap<usize, Vec<Edit>> {
        let mut by_text = by_text(edits);
        let texts = request.texts.iter().enumerate().skip(request.context).filter(|(_, it)| it.form == Form::Editable);
        let parts = self.parts().filter(|it| it.is_none_or(|(_, passage)| passage.form == Form::Editable));
        texts.zip(parts).filter_map(|((text, _), part)| Some((part?.0, by_text.remove(&text)?))).gather()
    }

    /// Why these edits cannot be made, if they cannot.
    pub(super) fn obstacle(&self, edits: &BTreeMap<usize, Vec<Edit>>) -> Option<&'static str> {
        let mut allowance = MAX_COMPARED_BYTES;
        let mut may_hold = |other: &str, removed: &str| {
            allowance = allowance.saturating_sub(other.len());
            allowance == 0 || other.contains(removed)
        };
        let edits = edits.iter().filter_map(|(index, edits)| Some((self.channels.get(*index)?, edits)));
        edits.flat_map(|(channel, edits)| edits.iter().map(move |edit| (channel, edit))).find_map(|(channel, edit)| {
            let removed = channel.passage.text.get(edit.span.clone()).filter(|removed| !removed.is_empty());
            if channel.passage.is_past(edit) || channel.is_closed && edit.span.is_empty() {
                Some("An edit falls in text that was streamed already (`proxy.buffer` holds all of it).")
            } else if self.has_tokens && removed.is_some() {
                Some("The answer needs an edit, which its log-probabilities would undo.")
            } else {
                let is_repeated = self.others.values().any(|other| removed.is_some_and(|it| may_hold(other, it)));
                is_repeated.then_some("The answer needs an edit, but may repeat the text where none can be made.")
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

//! The values behind a conversation's masks.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Bound, Range};
use std::rc::Rc;

use safety_stack_filter::{Kind, rules};
use serde::{Deserialize, Serialize};

use super::links::{Links, trimmed};
use super::needles::{Needle, Needles};
use crate::Role;
use crate::edits::{Edit, Masks, Patch, REDACTED, label_of, mask_shaped, patches_with};
use crate::gather::Gather;
use crate::request::{Form, Request, Text, is_container, map_strings, string_tokens};

pub(super) const MAX_LINK_BYTES: usize = 4096;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Vault {
    entries: BTreeMap<Rc<str>, Entry>,
    /// The links, masked, in which values already stood.
    links: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    /// The value as it stood, and then with each level of JSON's escapes undone.
    forms: Vec<String>,
    /// A secret from a system prompt or a tool is not the user's to see.
    is_for_user: bool,
    #[serde(skip)]
    since: usize,
}

/// Where a value is put back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Destination {
    Prose,
    Argument,
    /// An argument that is itself JSON, such as a file's content.
    JsonArgument,
}

impl Vault {
    /// Makes the request's edits and keeps the masked values. Gives the texts that have changed, with their indices.
    pub(crate) fn mask(
        &mut self,
        request: &Request<'_>,
        edits: Vec<Edit>,
        masks: &mut Masks,
    ) -> impl Iterator<Item = (usize, String)> + use<> {
        let mut changed = BTreeMap::new();
        for (mask, entry) in &self.entries {
            entry.forms.iter().take(1).for_each(|value| masks.adopt(value, Rc::clone(mask)));
        }
        if edits.is_empty() && self.entries.is_empty() {
            return changed.into_iter();
        }
        // What a file or a page spells like a mask must come back as it was, wherever it stands.
        let written = request.texts.iter().filter(|text| !is_models_own(text));
        written.for_each(|text| masks.reserve_those_in(text.value));
        for (index, patch) in patches_with(masks, request.texts.iter().map(|text| text.value), edits) {
            let Some(text) = request.texts.get(index) else { continue };
            let masked = patch.apply(text.value, 0..text.value.len());
            self.keep(text, index, &patch, masks);
            self.keep_links(text, &masked);
            changed.insert(index, masked);
        }
        self.undo_restoring(request, &mut changed);
        changed.into_iter()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(super) fn value(&self, mask: &str, destination: Destination) -> Option<&str> {
        let Entry { forms, is_for_user, .. } = self.entries.get(mask)?;
        let form = match destination {
            Destination::Prose => forms.first().filter(|_| *is_for_user),
            Destination::Argument => forms.last(),
            Destination::JsonArgument => forms.get(forms.len().saturating_sub(2)),
        };
        form.map(String::as_str)
    }

    pub(super) fn has_mask_starting(&self, start: &str) -> bool {
        let mut later = self.entries.range::<str, _>((Bound::Excluded(start), Bound::Unbounded));
        later.next().is_some_and(|(mask, _)| mask.starts_with(start))
    }

    pub(super) fn knows(&self, link: &str) -> bool {
        link.len() <= MAX_LINK_BYTES && self.links.contains(trimmed(link))
    }

    fn keep(&mut self, text: &Text<'_>, index: usize, patch: &Patch, masks: &Masks) {
        let mut tokens = None;
        for (span, mask) in patch.replacements() {
            let Some(value) = text.value.get(span.clone()).filter(|value| masks.has_given(value, mask)) else {
                continue;
            };
            let entry = self.entries.entry(Rc::clone(mask)).or_insert_with(|| {
                let is_escaped = value.contains('\\') && text.role == Role::Tool;
                let depth = if is_escaped { depth(text.value, span, &mut tokens) } else { 0 };
                let forms = std::iter::successors(Some(value.into()), |form| decoded(&format!("\"{form}\"")));
                Entry { forms: forms.take(depth + 1).collect(), is_for_user: !is_guarded(label_of(mask)), since: index }
            });
            entry.is_for_user |= text.role == Role::User && label_of(mask) != REDACTED;
        }
    }

    /// A link counts only if we gave all of its masks. A page may spell one in its own link, as bait.
    fn keep_links(&mut self, text: &Text<'_>, masked: &str) {
        let spelt: BTreeSet<_> = mask_shaped(text.value).map(|(_, mask)| mask).gather();
        let is_json = text.role == Role::Tool && is_container(masked);
        let tokens = is_json.then(|| string_tokens(masked)).into_iter().flatten();
        let inner = tokens.filter_map(|token| decoded(masked.get(token).filter(|token| token.contains('['))?));
        for reading in std::iter::once(masked.to_owned()).chain(inner) {
            let mut links = Links::default();
            let spans = mask_shaped(&reading).filter_map(|(span, _)| links.around(&reading, span.start, true));
            let found = spans.filter_map(|link| reading.get(link)).filter(|link| link.len() <= MAX_LINK_BYTES);
            let ours = found.filter(|link| mask_shaped(link).all(|(_, mask)| !spelt.contains(mask)));
            self.links.extend(ours.map(|link| trimmed(link).to_owned()));
        }
    }

    /// Earlier answers and calls come back with the values that we put into them. The model wrote masks there.
    fn undo_restoring(&self, request: &Request<'_>, changed: &mut BTreeMap<usize, String>) {
        let is_restored = |text: &Text<'_>| {
            matches!(
                (text.role, text.form),
                (Role::Assistant, Form::Editable) | (Role::ToolCall, Form::Fixed | Form::Name)
            )
        };
        let mut restored = request.texts.iter().enumerate().filter(|(_, text)| is_restored(text)).peekable();
        if restored.peek().is_none() {
            return;
        }
        let needles = Needles::new(self.entries.iter().flat_map(|(mask, entry)| {
            entry.forms.iter().map(|form| Needle { value: form.clone(), mask: Rc::clone(mask), since: entry.since })
        }));
        for (index, text) in restored {
            let current = changed.get(&index).map_or(text.value, String::as_str);
            let hidden = match text.role == Role::ToolCall && is_container(current) {
                true => Some(map_strings(current, |string| needles.hide(string, index)).into_owned()),
                false => needles.hide(current, index),
            };
            changed.extend(hidden.filter(|hidden| hidden != text.value).map(|hidden| (index, hidden)));
        }
    }
}

fn is_models_own(text: &Text<'_>) -> bool {
    matches!(text.role, Role::Assistant | Role::ToolCall)
}

fn is_guarded(label: &str) -> bool {
    label == REDACTED || rules().iter().any(|rule| rule.kind == Kind::Secret && rule.mask == Some(label))
}

/// How many JSON strings `span` lies in: one in a tool's JSON, and two if that wraps a JSON file.
fn depth(text: &str, span: &Range<usize>, tokens: &mut Option<Vec<(usize, bool)>>) -> usize {
    let tokens = tokens.get_or_insert_with(|| {
        let all = is_container(text).then(|| string_tokens(text)).into_iter().flatten();
        all.map(|token| (token.end, text.get(token).and_then(decoded).is_some_and(|it| is_container(&it)))).collect()
    });
    let around = tokens.get(tokens.partition_point(|(end, _)| *end <= span.start));
    around.map_or(0, |(_, holds_json)| 1 + usize::from(*holds_json))
}

fn decoded(token: &str) -> Option<String> {
    serde_json::from_str(token).ok()
}

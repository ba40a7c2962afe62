//! Puts values back in place of their masks, as a text arrives.

use super::Vault;
use super::links::Links;
use super::vault::{Destination, MAX_LINK_BYTES};
use crate::edits::{MAX_MASK_BYTES, mask_shaped};
use crate::request::{is_container, map_strings};

#[derive(Default)]
pub(crate) struct Restorer {
    text: String,
    done: usize,
    links: Links,
    /// Whether an overlong link is open. Looking for its end with each chunk would take quadratic time.
    awaits_end: bool,
    /// Whether a mask was left in place, because it stands in a new link.
    pub has_left_mask: bool,
}

impl Restorer {
    /// For a text that goes on from `lead`, where a link may have begun.
    pub(crate) fn after(lead: &str) -> Self {
        Self { text: lead.into(), done: lead.len(), ..Self::default() }
    }

    /// The text goes on after all, and so may its last link.
    pub(crate) fn resume(&mut self) {
        self.links = Links::default();
    }

    /// Gives the prose that no later chunk can change.
    pub(crate) fn push(&mut self, vault: &Vault, chunk: String, is_last: bool) -> String {
        if vault.is_empty() { chunk } else { self.advance(vault, &chunk, Destination::Prose, is_last) }
    }

    /// A tool call's whole arguments, which are usually JSON.
    pub(crate) fn arguments(&mut self, vault: &Vault, arguments: &str) -> String {
        let mut restore = |text: &str| {
            text.contains('[').then_some(()).filter(|()| !vault.is_empty())?;
            let destination = if is_container(text) { Destination::JsonArgument } else { Destination::Argument };
            let mut restorer = Self::default();
            let restored = restorer.advance(vault, text, destination, true);
            self.has_left_mask |= restorer.has_left_mask;
            (restored != text).then_some(restored)
        };
        if !vault.is_empty() && is_container(arguments) {
            return map_strings(arguments, restore).into_owned();
        }
        restore(arguments).unwrap_or_else(|| arguments.into())
    }

    fn advance(&mut self, vault: &Vault, chunk: &str, destination: Destination, is_last: bool) -> String {
        self.text.push_str(chunk);
        if self.awaits_end && !is_last {
            return String::new();
        }
        let Self { text, done, links, awaits_end, has_left_mask } = self;
        let (from, mut restored) = (*done, String::new());
        let rest = text.get(from..).unwrap_or_default();
        let unfinished = rest.rfind('[').filter(|at| !is_last && rest.len() - at <= MAX_MASK_BYTES + 1);
        let unfinished = unfinished.filter(|at| vault.has_mask_starting(rest.get(*at..).unwrap_or_default()));
        let mut end = from + unfinished.unwrap_or(rest.len());
        for (span, mask) in mask_shaped(rest) {
            let Some(value) = vault.value(mask, destination) else { continue };
            let start = from + span.start;
            match links.around(text, start, is_last) {
                Some(link) if link.end == text.len() && !is_last => {
                    (end, *awaits_end) = (start, link.len() > MAX_LINK_BYTES);
                    break;
                }
                Some(link) if !text.get(link.clone()).is_some_and(|link| vault.knows(link)) => *has_left_mask = true,
                _ => {
                    restored.extend([text.get(*done..start).unwrap_or_default(), value]);
                    *done = from + span.end;
                }
            }
        }
        restored + text.get(std::mem::replace(done, end)..end).unwrap_or_default()
    }
}

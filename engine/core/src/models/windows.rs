//! Cuts a conversation into overlapping windows that fit a model's context, leaving nothing out.

use std::collections::BTreeMap;
use std::ops::Range;

use super::ModelTarget;
use super::prompt::{quote, quoted_size};
use crate::Role;
use crate::edits::Patch;
use crate::request::Text;

/// A line's label and quotes.
const LINE_BYTES: usize = 20;
/// The chat template, the question and the reply.
const RESERVED_TOKENS: usize = 256;
const MIN_WINDOW_BYTES: usize = 256;

/// Parts of texts, each with its text's index.
#[derive(Debug, Default)]
pub(crate) struct Window(Vec<(usize, Range<usize>)>);

impl Window {
    pub(crate) fn parts(&self) -> &[(usize, Range<usize>)] {
        &self.0
    }

    pub(crate) fn shows(&self, text: usize, span: &Range<usize>) -> bool {
        self.0.iter().any(|(index, part)| *index == text && part.start < span.end && span.start < part.end)
    }

    pub(crate) fn render(&self, texts: &[Text<'_>], patches: &BTreeMap<usize, Patch>) -> String {
        let unchanged = Patch::default();
        let lines = self.0.iter().filter_map(|(index, part)| {
            let text = texts.get(*index)?;
            let shown = patches.get(index).unwrap_or(&unchanged).apply(text.value, part.clone());
            Some(format!("{}: {}\n", label(text.role), quote(&shown)))
        });
        lines.collect()
    }
}

fn label(role: Role) -> &'static str {
    match role {
        Role::System => "system",
        Role::User => "user",
        Role::Assistant => "assistant",
        Role::Tool => "tool result",
        Role::ToolCall => "tool call",
        Role::ToolDefinition => "tool definition",
    }
}

/// The bytes of text that surely fit beside the system prompt, if enough do.
///
/// Judged text counts as a token a byte, the worst case, because some servers cut long prompts silently.
pub(crate) fn window_budget(target: &ModelTarget, system: &str, wanted: u32) -> Option<usize> {
    let ascii = system.bytes().filter(u8::is_ascii).count();
    let system_tokens = ascii / 3 + (system.len() - ascii);
    let room = (target.context_tokens as usize).checked_sub(system_tokens + RESERVED_TOKENS)?;
    (room >= MIN_WINDOW_BYTES).then(|| room.min((wanted as usize).max(MIN_WINDOW_BYTES)))
}

/// `None` if more than `max_windows` are needed. Earlier windows stay the same as a conversation grows.
pub(crate) fn windows<'a>(
    texts: impl Iterator<Item = (usize, &'a str)>,
    budget: usize,
    max_windows: usize,
) -> Option<Vec<Window>> {
    let mut windows = Vec::new();
    let mut window = Window::default();
    let mut used = 0;
    let mut last_text = "";
    for (index, text) in texts {
        let mut start = 0;
        while start < text.len() {
            let (length, size) = fitting(text.get(start..)?.chars(), budget.saturating_sub(used + LINE_BYTES));
            if length > 0 {
                match window.0.last_mut() {
                    Some((same, part)) if *same == index => part.end += length,
                    _ => window.0.push((index, start..start + length)),
                }
                (start, used, last_text) = (start + length, used + size + LINE_BYTES, text);
            }
            if start < text.len() {
                let (last, part) = window.0.last()?.clone();
                let (overlap, size) = fitting(last_text.get(part.clone())?.chars().rev(), budget / 8);
                windows.push(std::mem::replace(&mut window, Window(vec![(last, part.end - overlap..part.end)])));
                used = size + LINE_BYTES;
                if windows.len() >= max_windows {
                    return None;
                }
            }
        }
    }
    windows.extend((!window.0.is_empty()).then_some(window));
    Some(windows)
}

/// The length and quoted size of as many of the characters as fit in `room`.
fn fitting(characters: impl Iterator<Item = char>, room: usize) -> (usize, usize) {
    let sums = characters.scan((0, 0), |(length, size), character| {
        (*length, *size) = (*length + character.len_utf8(), *size + quoted_size(character));
        Some((*length, *size))
    });
    sums.take_while(|(_, size)| *size <= room).last().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn every_short_run_of_text_is_whole_in_some_window(texts in prop::collection::vec("[a<\"é語\n]{0,400}", 0..5)) {
            let windows = windows(texts.iter().map(String::as_str).enumerate(), MIN_WINDOW_BYTES, usize::MAX).unwrap();
            for window in &windows {
                let quoted = |(index, part): &(usize, Range<usize>)| quote(texts[*index].get(part.clone()).unwrap());
                let size: usize = window.0.iter().map(|part| quoted(part).len() + LINE_BYTES - 2).sum();
                prop_assert!(size <= MIN_WINDOW_BYTES);
            }
            for (index, text) in texts.iter().enumerate() {
                for (start, _) in text.char_indices() {
                    let end = text.floor_char_boundary(start + 12);
                    let mut parts = windows.iter().flat_map(|window| &window.0);
                    prop_assert!(parts.any(|(other, part)| *other == index && part.start <= start && end <= part.end));
                }
            }
        }
    }
}

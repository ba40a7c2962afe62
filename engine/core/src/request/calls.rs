//! The tool calls in a request, in any of the chat formats.

use std::ops::Range;

use super::{Json, Place, Request};
use crate::Role;

#[derive(Debug)]
pub(crate) struct ToolCall<'a> {
    pub name: Option<&'a str>,
    /// JSON, or a string that should hold JSON.
    pub arguments: Option<&'a Json<'a>>,
    /// The indices of its texts.
    texts: Range<usize>,
    place: Place,
}

impl<'a> Request<'a> {
    /// Notes `object` if it is a call. Its texts, from `first_text` on, have just been read.
    pub(super) fn note_call(&mut self, object: &'a Json<'a>, place: Place, first_text: usize) {
        let (name, arguments) =
            (object.get("name").and_then(Json::as_str), object.get("arguments").or(object.get("input")));
        if name.is_some() || arguments.is_some() {
            self.calls.push(ToolCall { name, arguments, texts: first_text..self.texts.len(), place });
        }
    }

    /// The calls that no tool's result follows.
    pub(crate) fn pending_calls(&self) -> impl Iterator<Item = &ToolCall<'a>> {
        let is_result = |text: &super::Text<'_>| text.role == Role::Tool && text.message.is_some();
        let last_result = self.calls.first().and_then(|_| self.texts.iter().rposition(is_result));
        self.calls.iter().filter(move |call| Some(call.texts.start) > last_result)
    }

    pub(crate) fn call_path(&self, call: &ToolCall<'_>) -> String {
        self.places.pointer(call.place)
    }

    /// The name of the tool whose call holds the text at `index`.
    pub(crate) fn tool_of(&self, index: usize) -> Option<&'a str> {
        let call = self.calls.get(self.calls.partition_point(|call| call.texts.end <= index))?;
        call.name.filter(|_| call.texts.contains(&index))
    }
}

/// Whether `text` fits `pattern` in any letter case, where `*` stands for any characters.
pub(crate) fn is_like(text: &str, pattern: &str) -> bool {
    wildmatch::WildMatchPattern::<'*', '\0'>::new_case_insensitive(pattern).matches(text.trim())
}

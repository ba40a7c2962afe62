//! The tool calls in a request, in any of the chat formats.

use std::ops::Range;

use super::{Json, Place, Request};

/// The names under which chat formats put a call's arguments.
pub(super) const ARGUMENTS: [&str; 4] = ["arguments", "input", "args", "parameters"];

#[derive(Debug)]
pub(crate) struct ToolCall<'a> {
    pub name: Option<&'a str>,
    /// JSON, or a string that should hold JSON.
    pub arguments: Option<&'a Json<'a>>,
    /// Whether it is of a tool that takes text in place of JSON.
    pub is_free_text: bool,
    id: Option<&'a str>,
    /// The indices of its texts.
    texts: Range<usize>,
    place: Place,
}

impl<'a> Request<'a> {
    /// Notes `object` if it is a call, or the wrapper that holds a call's id. Its texts, from `first_text` on, have just been read.
    pub(super) fn note_call(&mut self, object: &'a Json<'a>, place: Place, first_text: usize) {
        let [name, call_id, id] = ["name", "call_id", "id"].map(|member| object.get(member).and_then(Json::as_str));
        let id = call_id.or(id);
        let arguments = ARGUMENTS.iter().find_map(|member| object.get(member));
        if name.is_some() || arguments.is_some() {
            let is_input = arguments.zip(object.get("input")).is_some_and(|(one, other)| std::ptr::eq(one, other));
            // What starts like JSON may be read as JSON, with escapes that hide its words.
            let text = arguments.and_then(Json::as_str).filter(|text| !text.trim_start().starts_with(['{', '[', '"']));
            self.add_call(name, arguments, id, place, first_text).is_free_text = is_input && text.is_some();
        } else if let Some(inner) = self.calls.last_mut().filter(|call| call.texts.start >= first_text) {
            inner.id = inner.id.or(id);
        }
    }

    pub(super) fn add_call(
        &mut self,
        name: Option<&'a str>,
        arguments: Option<&'a Json<'a>>,
        id: Option<&'a str>,
        place: Place,
        first_text: usize,
    ) -> &mut ToolCall<'a> {
        let texts = first_text..self.texts.len();
        self.calls.push_mut(ToolCall { name, arguments, is_free_text: false, id, texts, place })
    }

    /// Notes that a result for the call with this id stands here.
    pub(super) fn note_result(&mut self, id: &'a str) {
        self.results.insert(id, self.calls.len());
    }

    /// The calls that no result with their id follows. A call with no id is always one of them.
    pub(crate) fn pending_calls(&self) -> impl Iterator<Item = &ToolCall<'a>> {
        let calls_before_result = |call: &ToolCall<'_>| self.results.get(call.id?).copied();
        self.calls
            .iter()
            .enumerate()
            .filter(move |(index, call)| calls_before_result(call) <= Some(*index))
            .map(|(_, call)| call)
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

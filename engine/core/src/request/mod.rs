//! A request, reduced to its options and the texts in it.

mod calls;
mod chat;
mod fields;
mod json;
mod messages;
mod places;
mod schema;
mod strings;

use std::collections::BTreeMap;

use serde_json::{Value, json};

pub(crate) use calls::{ToolCall, is_like};
pub(crate) use chat::{ANSWER, Api, built_in_tool};
pub(crate) use fields::MAX_ID_BYTES;
pub(crate) use json::Json;
pub(crate) use places::escaped;
use places::{Place, Places};
pub(crate) use schema::is_schema_name;
pub(crate) use strings::{is_container, json_string, map_strings, replaced, spliced, string_tokens};

use crate::edits::{Edit, patches};
use crate::settings::{InfluenceScope, Level, Limits};
use crate::{Input, ReasonCode, Role};

/// Why a request is not judged at all. The message never quotes more than a short name.
#[derive(Clone, Debug)]
pub(crate) struct Refusal {
    pub code: ReasonCode,
    pub message: String,
}

impl Refusal {
    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self { code: ReasonCode::InvalidRequest, message: message.into() }
    }

    pub(crate) fn too_large(message: impl Into<String>) -> Self {
        Self { code: ReasonCode::InputTooLarge, message: message.into() }
    }
}

/// One string of a request.
#[derive(Debug)]
pub(crate) struct Text<'a> {
    pub value: &'a str,
    pub role: Role,
    pub form: Form,
    /// The index of the message that holds it.
    pub message: Option<usize>,
    place: Place,
}

impl Text<'_> {
    /// Stands for a part of an answer that has not yet been read into a request.
    pub(crate) fn of_answer(form: Form) -> Self {
        Self { value: "", role: Role::Assistant, form, message: None, place: Place::default() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// A message's content, which edits may change.
    Editable,
    /// Tool arguments, signed blocks and all that lies outside the messages.
    Fixed,
    /// An id, a keyword of the format or a number. The filter reads it; to a model it is noise.
    Identifier,
    /// The name of an object's member.
    Name,
}

#[derive(Debug, Default)]
pub(crate) struct Request<'a> {
    pub texts: Vec<Text<'a>>,
    /// This many of `texts`, from the first, have been judged already. They are only the context of an answer.
    pub context: usize,
    /// Whether a part is encrypted by the provider, which alone can read or write it.
    pub has_sealed_part: bool,
    /// The index of the answer that follows the context.
    answer: Option<usize>,
    /// Parts that are not text.
    unread: Vec<Place>,
    /// Whether a flagged tool result or earlier turn is replaced by a notice.
    pub withhold: Option<bool>,
    /// Whether this is a row of a data set, whose other fields are annotations.
    pub is_row: bool,
    pub constitutions: Vec<&'a str>,
    pub level: Option<Level>,
    pub influence_scope: Option<InfluenceScope>,
    pub domain: Option<&'a str>,
    /// From 0 to 1, as the caller rates it.
    pub risk: f64,
    pub persona: Option<&'a str>,
    pub session_id: Option<String>,
    pub user_id: Option<String>,
    calls: Vec<ToolCall<'a>>,
    /// By a call's id, how many calls stand before its last result.
    results: BTreeMap<&'a str, usize>,
    messages: &'a [Json<'a>],
    /// The index in `texts` of a message given as a bare string, which comes last.
    bare_message: Option<usize>,
    places: Places<'a>,
}

/// The input, decoded. A [`Request`] borrows from it.
pub(crate) enum Decoded<'a> {
    Text(&'a str),
    Json(Json<'a>),
}

impl<'a> Decoded<'a> {
    pub(crate) fn new(input: &'a Input, limits: &Limits) -> Result<Self, Refusal> {
        let fits = |bytes: &[u8]| bytes.len() <= limits.request_bytes as usize;
        match input {
            Input::Text(bytes) if fits(bytes) => utf8(bytes).map(Self::Text),
            Input::Request(bytes) if fits(bytes) => Json::from_bytes(bytes, limits.nesting).map(Self::Json),
            Input::Text(_) | Input::Request(_) | Input::TooLarge => Err(Refusal::too_large(format!(
                "The request is over the limit of {} bytes (`limits.request_bytes`).",
                limits.request_bytes
            ))),
            Input::Fetch(_) | Input::Exchange(_) | Input::TextStream(_) => {
                Err(Refusal::invalid("This input has no messages to judge."))
            }
            Input::Trapped(cause) => {
                Err(Refusal { code: ReasonCode::EngineFailure, message: format!("The engine failed: {cause}.") })
            }
        }
    }
}

impl<'a> Request<'a> {
    pub(crate) fn read(decoded: &'a Decoded<'a>, limits: &Limits) -> Result<Self, Refusal> {
        let mut request = Self::default();
        match decoded {
            Decoded::Text(text) => {
                let messages = request.places.member(Place::default(), "messages");
                let first = request.places.item(messages, 0);
                let content = request.places.member(first, "content");
                request.add_bare_message(text, Role::User, content);
            }
            Decoded::Json(json) => request.read_fields(json, limits)?,
        }
        Ok(request)
    }

    fn add_bare_message(&mut self, value: &'a str, role: Role, place: Place) {
        self.bare_message = Some(self.texts.len());
        self.texts.push(Text { value, role, form: Form::Editable, message: Some(self.messages.len()), place });
    }

    pub(crate) fn path(&self, text: &Text<'_>) -> String {
        self.places.pointer(text.place)
    }

    /// The index of the first message that is still to be acted on: the last answer, or all that follows it.
    pub(crate) fn open_turn(&self) -> usize {
        if let Some(answer) = self.answer {
            return answer;
        }
        let last = self.texts.iter().filter_map(|text| text.message).max().unwrap_or_default();
        let answers = self.texts.iter().filter(|text| matches!(text.role, Role::Assistant | Role::ToolCall));
        answers.filter_map(|text| text.message).max().map_or(0, |answer| last.min(answer + 1))
    }

    pub(crate) fn unread(&self) -> impl Iterator<Item = String> {
        self.unread.iter().map(|place| self.places.pointer(*place))
    }

    /// The texts that `edits` change, each with its index.
    pub(crate) fn edited(&self, edits: Vec<Edit>) -> impl Iterator<Item = (usize, String)> {
        patches(self.texts.iter().map(|text| text.value), edits).into_iter().filter_map(|(index, patch)| {
            let text = self.texts.get(index)?.value;
            Some((index, patch.apply(text, 0..text.len())))
        })
    }

    /// The request's messages, with the texts at the given indices replaced.
    pub(crate) fn messages_with(&self, replacements: impl IntoIterator<Item = (usize, String)>) -> Value {
        let mut messages: Vec<Value> = self.messages.iter().map(Json::to_value).collect();
        if let Some(text) = self.bare_message.and_then(|index| self.texts.get(index)) {
            messages.push(json!({"role": text.role, "content": text.value}));
        }
        for (index, replacement) in replacements {
            let Some(text) = self.texts.get(index) else { continue };
            let path = self.path(text);
            // Skips "/messages/N".
            let inside = path.match_indices('/').nth(2).and_then(|(at, _)| path.get(at..)).unwrap_or("/content");
            let message = text.message.and_then(|index| messages.get_mut(index));
            if let Some(slot) = message.and_then(|message| message.pointer_mut(inside)) {
                *slot = Value::String(replacement);
            }
        }
        Value::Array(messages)
    }
}

fn utf8(bytes: &[u8]) -> Result<&str, Refusal> {
    let invalid_at = |at| Refusal::invalid(format!("The input is not valid UTF-8 at byte {at}."));
    std::str::from_utf8(bytes).map_err(|error| invalid_at(error.valid_up_to()))
}

/// A name from the request, shown only if it is too plain to be a key or a person's details: errors reach the audit log.
pub(crate) fn quoted(name: &str) -> String {
    let is_plain = name.len() <= 32 && name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    if is_plain { format!("`{name}`") } else { "(not shown)".into() }
}

//! The chat APIs' answers, reduced to one model, and what we write in their shapes.

mod chat;
mod messages;
mod reading;
mod responses;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

pub(super) use reading::{How, Item, Key, Kind, Mark, Piece, Reading};
pub(super) use responses::streamed_member;

use super::node::Node;
use super::sse;
use crate::request::Api;

/// What the client has been sent of a stream, and what it calls that stream.
#[derive(Default)]
pub(super) struct Progress {
    pub id: String,
    pub model: String,
    pub created: u64,
    pub is_started: bool,
    /// The alternative answers that have begun.
    pub choices: BTreeSet<u64>,
    /// The next block's or item's index.
    pub next_item: u64,
    /// Those that have not been closed.
    pub open: BTreeMap<u64, Item>,
    /// The next event's number, where events have them.
    pub sequence: u64,
}

impl Progress {
    pub(super) fn next_number(&mut self) -> u64 {
        self.sequence += 1;
        self.sequence - 1
    }
}

/// Reads one event of a stream, or else a whole answer.
pub(super) fn read(api: Api, data: &str, is_event: bool) -> Reading<'_> {
    let mut reading = Reading::default();
    let root = reading.object("", Node(data));
    match (api, is_event) {
        (Api::Chat, _) => chat::read(&mut reading, root, is_event),
        (Api::Messages, true) => messages::read_event(&mut reading, root),
        (Api::Messages, false) => messages::read_message(&mut reading, root, How::Whole),
        (Api::Responses, true) => responses::read_event(&mut reading, root),
        (Api::Responses, false) => responses::read_response(&mut reading, root, How::Whole),
    }
    reading
}

/// Writes an event that carries more of the text with this key. `owner` is the id of its item.
pub(super) fn write_delta(out: &mut String, api: Api, progress: &mut Progress, key: Key, owner: &str, text: &str) {
    let event = match api {
        Api::Chat => chat::delta(progress, key, text),
        Api::Messages => messages::delta(key, text),
        Api::Responses => responses::delta(key, owner, text),
    };
    write_event(out, api, progress, event);
}

/// A whole answer that says `text`.
pub(super) fn answer(api: Api, progress: &Progress, text: &str) -> String {
    match api {
        Api::Chat => chat::answer(progress, text),
        Api::Messages => messages::answer(progress, Some(text)),
        Api::Responses => responses::answer(progress, Some(text)),
    }
    .to_string()
}

/// The events that say `text` and end the stream, from wherever it stands.
pub(super) fn ending(api: Api, progress: &mut Progress, text: &str) -> String {
    let events = match api {
        Api::Chat => chat::ending(progress, text),
        Api::Messages => messages::ending(progress, text),
        Api::Responses => responses::ending(progress, text),
    };
    let mut out = String::new();
    events.into_iter().for_each(|event| write_event(&mut out, api, progress, event));
    if api == Api::Chat {
        sse::write(&mut out, "", "[DONE]");
    }
    out
}

/// An error that both OpenAI's and Anthropic's clients read, for a failure of the host's own.
pub fn error_body(status: u16, code: &str, message: &str) -> Value {
    error(Api::Messages, status, code, message, Value::Null)
}

pub(super) fn error(api: Api, status: u16, code: &str, message: &str, details: Value) -> Value {
    let kind = match status {
        401 => "authentication_error",
        403 => "permission_error",
        404 if api == Api::Messages => "not_found_error",
        413 if api == Api::Messages => "request_too_large",
        429 => "rate_limit_error",
        500.. if api == Api::Messages => "api_error",
        500.. => "server_error",
        _ => "invalid_request_error",
    };
    let mut error = json!({"type": kind, "code": code, "message": message, "param": null});
    if let Some(error) = error.as_object_mut().filter(|_| !details.is_null()) {
        error.insert("safety_stack".into(), details);
    }
    if api == Api::Messages { json!({"type": "error", "error": error}) } else { json!({"error": error}) }
}

/// `error`, as the last event of a stream.
pub(super) fn error_event(api: Api, progress: &mut Progress, mut error: Value) -> String {
    if api == Api::Responses {
        let [code, message] = ["/error/code", "/error/message"].map(|at| error.pointer(at));
        error = json!({"type": "error", "code": code, "message": message, "param": null, "error": error.get("error")});
    }
    let mut out = String::new();
    write_event(&mut out, api, progress, error);
    out
}

fn write_event(out: &mut String, api: Api, progress: &mut Progress, mut event: Value) {
    if let Some(members) = event.as_object_mut().filter(|_| api == Api::Responses) {
        members.insert("sequence_number".into(), progress.next_number().into());
    }
    sse::write(out, event.get("type").and_then(Value::as_str).unwrap_or_default(), &event.to_string());
}

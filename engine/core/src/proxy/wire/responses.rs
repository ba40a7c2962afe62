//! OpenAI's Responses. A stream gives each text in pieces, and then whole several times over.

use serde_json::{Value, json};

use super::{How, Item, Key, Kind, Mark, Progress, Reading};
use crate::proxy::node::Object;
use crate::request::built_in_tool;

/// For each kind of text: the stem of its events, the type of its part or item, and the member that holds it whole.
const TEXTS: [(&str, &str, &str, Kind); 6] = [
    ("output_text", "output_text", "text", Kind::Prose),
    ("refusal", "refusal", "refusal", Kind::Prose),
    ("reasoning_summary_text", "summary_text", "text", Kind::Signed),
    ("reasoning_text", "reasoning_text", "text", Kind::Signed),
    ("function_call_arguments", "function_call", "arguments", Kind::Arguments),
    ("custom_tool_call_input", "custom_tool_call", "input", Kind::Arguments),
];
/// Built-in tools stream a part of their arguments: the stem of its events, the tool, and the member that holds it whole.
const BUILT_IN_STREAMS: [(&str, &str, &str); 2] =
    [("shell_call_command", "shell", "command"), ("apply_patch_call_operation_diff", "apply_patch", "diff")];
/// A response repeats these from its request.
const ECHOED: [&str; 16] = [
    "billing",
    "conversation",
    "instructions",
    "metadata",
    "previous_response_id",
    "prompt",
    "prompt_cache_key",
    "prompt_cache_retention",
    "reasoning",
    "safety_identifier",
    "text",
    "tool_choice",
    "tools",
    "truncation",
    "usage",
    "user",
];

pub(super) fn read_event<'a>(reading: &mut Reading<'a>, mut event: Object<'a>) {
    let mut index = |name| event.take_index(name);
    let (item, part) =
        (index("output_index"), ["content_index", "summary_index", "command_index"].into_iter().find_map(index));
    let key = Key { item: item.unwrap_or_default(), part: part.unwrap_or_default(), ..Key::default() };
    reading.sequence = event.take_number("sequence_number");
    reading.owner = event.peek_text("item_id");
    reading.tokens(event.take("logprobs"));
    let kind = event.take_text("type");
    let name = kind.strip_prefix("response.").unwrap_or(&kind);
    let (stem, phase) = name.rsplit_once('.').unwrap_or((name, ""));
    let how = if phase == "done" { How::Whole } else { How::Start };
    match (stem, TEXTS.iter().find(|(known, ..)| *known == stem)) {
        ("created" | "queued" | "in_progress", _) => {
            // The rest can only repeat the request, since the model has not written yet.
            let mut response = reading.object("/response", event.take("response"));
            read_output(reading, &mut response, How::Whole);
            reading.mark = Some(Mark::Start);
        }
        ("completed" | "incomplete" | "failed" | "error", _) => {
            let response = reading.object("/response", event.take("response"));
            read_response(reading, response, How::Whole);
            reading.error("/message", event.take("message"));
            reading.is_final = true;
        }
        ("output_item", _) => {
            let item = reading.object("/output", event.take("item"));
            let known_as = Item { kind: item.peek_text("type"), id: item.peek_text("id") };
            read_item(reading, item, key.item, how);
            reading.mark = Some(if how == How::Whole { Mark::Close(key.item) } else { Mark::Open(key.item, known_as) });
        }
        ("content_part" | "reasoning_part" | "reasoning_summary_part", _) => {
            let part = reading.object("/part", event.take("part"));
            read_part(reading, part, key, how);
        }
        (_, Some(&(field, _, _, kind))) if phase == "delta" => {
            reading.piece(text_key(key, field, kind), kind, How::Delta, event.take("delta"));
            reading.is_bare = true;
        }
        (_, Some(&(field, _, member, kind))) => {
            reading.piece(text_key(key, field, kind), Kind::Name, How::Whole, event.take("name"));
            reading.piece(text_key(key, field, kind), kind, how, event.take(member));
        }
        ("keepalive" | "output_text.annotation", _) => {}
        _ => match BUILT_IN_STREAMS.into_iter().find(|(known, ..)| *known == stem) {
            Some((field, tool, member)) => {
                let (how, member) = if phase == "delta" { (How::Delta, "delta") } else { (how, member) };
                reading.name(Key { field, ..key }, tool);
                reading.piece(Key { field, ..key }, Kind::Arguments, how, event.take(member));
            }
            None => reading.has_unread = true,
        },
    }
    reading.rest("", event);
}

pub(super) fn read_response<'a>(reading: &mut Reading<'a>, mut response: Object<'a>, how: How) {
    read_output(reading, &mut response, how);
    ECHOED.iter().for_each(|name| _ = response.take(name));
    reading.rest("", response);
}

fn read_output<'a>(reading: &mut Reading<'a>, response: &mut Object<'a>, how: How) {
    (reading.id, reading.model) = (response.peek_text("id"), response.peek_text("model"));
    reading.created = response.take_index("created_at").unwrap_or_default();
    for (index, item) in reading.objects("/output", response.take("output")) {
        read_item(reading, item, index, how);
    }
}

fn read_item<'a>(reading: &mut Reading<'a>, mut item: Object<'a>, index: u64, how: How) {
    let (key, kind) = (Key { item: index, ..Key::default() }, item.take_text("type"));
    reading.owner = item.peek_text("id");
    match TEXTS.iter().find(|(_, known, _, of)| *known == kind && *of == Kind::Arguments) {
        Some(&(field, _, member, _)) => {
            reading.piece(Key { field, ..key }, Kind::Name, How::Whole, item.take("name"));
            reading.piece(Key { field, ..key }, Kind::Arguments, how, item.take(member));
        }
        None if kind == "message" || kind == "reasoning" => {
            for list in ["summary", "content"] {
                for (part, object) in reading.objects("/output", item.take(list)) {
                    read_part(reading, object, Key { part, ..key }, how);
                }
            }
        }
        None => {
            let Some((tool, member)) = built_in_tool(&kind) else { return reading.has_unread = true };
            reading.name(Key { field: tool, ..key }, tool);
            reading.piece(Key { field: tool, ..key }, Kind::Arguments, How::Whole, item.take(member));
        }
    }
    reading.rest("/output", item);
}

fn read_part<'a>(reading: &mut Reading<'a>, mut part: Object<'a>, key: Key, how: How) {
    let kind = part.take_text("type");
    let Some(&(field, _, member, kind)) =
        TEXTS.iter().find(|(_, known, _, of)| *known == kind && *of != Kind::Arguments)
    else {
        return reading.has_unread = true;
    };
    reading.piece(Key { field, ..key }, kind, how, part.take(member));
    reading.tokens(part.take("logprobs"));
    reading.rest("/part", part);
}

/// The member of a built-in tool's arguments that the text with this key is, if it is one.
pub(crate) fn streamed_member(key: Key) -> Option<&'static str> {
    BUILT_IN_STREAMS.into_iter().find_map(|(field, _, member)| (field == key.field).then_some(member))
}

fn text_key(key: Key, field: &'static str, kind: Kind) -> Key {
    Key { field, part: if kind == Kind::Arguments { 0 } else { key.part }, ..key }
}

pub(super) fn delta(key: Key, owner: &str, text: &str) -> Value {
    let index = match key.field {
        "reasoning_summary_text" => "summary_index",
        "shell_call_command" => "command_index",
        _ => "content_index",
    };
    json!({
        "type": format!("response.{}.delta", key.field), "item_id": owner, "output_index": key.item, index: key.part,
        "delta": text, "logprobs": [],
    })
}

/// With no text, a response that has only begun.
pub(super) fn answer(progress: &Progress, text: Option<&str>) -> Value {
    json!({
        "id": progress.id, "object": "response", "created_at": progress.created, "model": progress.model,
        "status": status(text), "output": Vec::from_iter(text.map(|text| message(Some(text)))),
        "error": null, "incomplete_details": null, "parallel_tool_calls": false, "tool_choice": "none", "tools": [],
        "usage": {
            "input_tokens": 0, "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
            "output_tokens": 0, "output_tokens_details": {"reasoning_tokens": 0}, "total_tokens": 0,
        },
    })
}

pub(super) fn ending(progress: &Progress, text: &str) -> Vec<Value> {
    let item = progress.next_item;
    let of_part = |kind: &str, member: &str, value: Value| json!({"type": kind, "item_id": MESSAGE_ID, "output_index": item, "content_index": 0, member: value, "logprobs": []});
    let start = (!progress.is_started).then(|| json!({"type": "response.created", "response": answer(progress, None)}));
    let rest = [
        json!({"type": "response.output_item.added", "output_index": item, "item": message(None)}),
        of_part("response.content_part.added", "part", part("")),
        of_part("response.output_text.delta", "delta", text.into()),
        of_part("response.output_text.done", "text", text.into()),
        of_part("response.content_part.done", "part", part(text)),
        json!({"type": "response.output_item.done", "output_index": item, "item": message(Some(text))}),
        json!({"type": "response.completed", "response": answer(progress, Some(text))}),
    ];
    start.into_iter().chain(progress.open.iter().map(|(index, item)| broken_off(*index, item))).chain(rest).collect()
}

/// Clients insist that each item ends. It ends empty, so that no part of a refused answer becomes history.
fn broken_off(index: u64, Item { kind, id }: &Item) -> Value {
    let item = match kind.as_str() {
        "message" => json!({"id": id, "type": kind, "status": "incomplete", "role": "assistant", "content": []}),
        _ => json!({"id": id, "type": kind, "status": "incomplete", "summary": []}),
    };
    json!({"type": "response.output_item.done", "output_index": index, "item": item})
}

const MESSAGE_ID: &str = "msg_refused";

fn message(text: Option<&str>) -> Value {
    let content = Vec::from_iter(text.map(part));
    json!({"id": MESSAGE_ID, "type": "message", "role": "assistant", "status": status(text), "content": content})
}

fn part(text: &str) -> Value {
    json!({"type": "output_text", "text": text, "annotations": []})
}

fn status(text: Option<&str>) -> &'static str {
    if text.is_some() { "completed" } else { "in_progress" }
}

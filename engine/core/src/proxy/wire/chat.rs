//! OpenAI's chat completions.

use serde_json::{Value, json};

use super::{How, Key, Kind, Mark, Progress, Reading};
use crate::proxy::node::Object;

/// In the order in which a model writes them.
const PROSE: [&str; 4] = ["reasoning_content", "reasoning", "content", "refusal"];
/// The types of `reasoning_details` that hold text, each with the member that does.
const DETAILS: [(&str, &str); 2] = [("reasoning.text", "text"), ("reasoning.summary", "summary")];

pub(super) fn read<'a>(reading: &mut Reading<'a>, mut root: Object<'a>, is_event: bool) {
    (reading.id, reading.model) = (root.peek_text("id"), root.peek_text("model"));
    reading.created = root.take_index("created").unwrap_or_default();
    let usage = root.take("usage");
    reading.is_bare = usage.is_empty();
    reading.other("/usage", usage);
    let (name, how) = if is_event { ("delta", How::Delta) } else { ("message", How::Whole) };
    for (position, mut choice) in reading.objects("/choices", root.take("choices")) {
        let key = Key { choice: choice.take_index("index").filter(|_| is_event).unwrap_or(position), ..Key::default() };
        reading.choices.push(key.choice);
        reading.is_final |= !choice.peek_text("finish_reason").is_empty();
        ["logprobs", "token_ids"].into_iter().for_each(|name| reading.tokens(choice.take(name)));
        let message = reading.object(name, choice.take(name));
        read_message(reading, message, key, how);
        reading.mark = Some(Mark::Start);
        reading.rest("/choices", choice);
    }
    reading.rest("", root);
}

fn read_message<'a>(reading: &mut Reading<'a>, mut message: Object<'a>, key: Key, how: How) {
    for field in PROSE {
        reading.piece(Key { field, ..key }, Kind::Prose, how, message.take(field));
    }
    reading.has_unread |= ["audio", "images"].iter().any(|name| !message.take(name).is_empty());
    for (_, detail) in reading.objects("/reasoning_details", message.take("reasoning_details")) {
        read_detail(reading, detail, key, how);
    }
    let legacy = reading.object("/function_call", message.take("function_call"));
    read_call(reading, legacy, Key { field: "function_call", ..key }, how);
    for (position, mut call) in reading.objects("/tool_calls", message.take("tool_calls")) {
        let item = call.take_index("index").filter(|_| how == How::Delta).unwrap_or(position);
        (reading.owner, reading.is_bare) = (call.peek_text("id"), false);
        for field in ["function", "custom"] {
            let inner = reading.object("/tool_calls", call.take(field));
            read_call(reading, inner, Key { item, field, ..key }, how);
        }
        reading.rest("/tool_calls", call);
    }
    reading.rest("/message", message);
}

/// OpenRouter repeats the reasoning in the form in which its provider signed it.
fn read_detail<'a>(reading: &mut Reading<'a>, mut detail: Object<'a>, key: Key, how: How) {
    let item = detail.take_index("index").unwrap_or_default();
    for (field, member) in DETAILS {
        reading.piece(Key { item, field, ..key }, Kind::Signed, how, detail.take(member));
        reading.ends.extend((!detail.peek_text("signature").is_empty()).then_some(Key { item, field, ..key }));
    }
    if detail.peek_text("type") == "reasoning.encrypted" {
        reading.sealed("/reasoning_details/data", detail.take("data"));
    }
    reading.is_bare = false;
    reading.rest("/reasoning_details", detail);
}

fn read_call<'a>(reading: &mut Reading<'a>, mut call: Object<'a>, key: Key, how: How) {
    reading.piece(key, Kind::Name, how, call.take("name"));
    reading.piece(key, Kind::Arguments, how, call.take(if key.field == "custom" { "input" } else { "arguments" }));
    reading.rest("/tool_calls", call);
}

pub(super) fn delta(progress: &Progress, key: Key, text: &str) -> Value {
    let delta = match DETAILS.into_iter().find(|(kind, _)| *kind == key.field) {
        Some((kind, member)) => json!({"reasoning_details": [{"type": kind, member: text, "index": key.item}]}),
        None => json!({key.field: text}),
    };
    chunk(progress, key.choice, delta, None)
}

pub(super) fn answer(progress: &Progress, text: &str) -> Value {
    let message = json!({"role": "assistant", "content": text});
    json!({
        "id": progress.id, "object": "chat.completion", "created": progress.created, "model": progress.model,
        "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0},
    })
}

pub(super) fn ending(progress: &Progress, text: &str) -> Vec<Value> {
    let delta =
        if progress.is_started { json!({"content": text}) } else { json!({"role": "assistant", "content": text}) };
    let choices = progress.choices.iter().copied().chain(progress.choices.is_empty().then_some(0));
    let end = |choice| [chunk(progress, choice, delta.clone(), None), chunk(progress, choice, json!({}), Some("stop"))];
    choices.flat_map(end).collect()
}

fn chunk(progress: &Progress, choice: u64, delta: Value, finish_reason: Option<&str>) -> Value {
    json!({
        "id": progress.id, "object": "chat.completion.chunk", "created": progress.created, "model": progress.model,
        "choices": [{"index": choice, "delta": delta, "finish_reason": finish_reason}],
    })
}

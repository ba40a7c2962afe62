//! OpenAI's chat completions.

use serde_json::{Value, json};

use super::{How, Key, Kind, Mark, Progress, Reading};
use crate::proxy::node::Object;

/// In the order in which a model writes them.
const PROSE: [&str; 4] = ["reasoning_content", "reasoning", "content", "refusal"];

pub(super) fn read<'a>(reading: &mut Reading<'a>, mut root: Object<'a>, is_event: bool) {
    (reading.id, reading.model) = (root.take_text("id"), root.take_text("model"));
    reading.created = root.take("created").index().unwrap_or_default();
    reading.is_bare = root.take("usage").is_empty();
    let (name, how) = if is_event { ("delta", How::Delta) } else { ("message", How::Whole) };
    for (position, mut choice) in reading.objects("/choices", root.take("choices")) {
        let key =
            Key { choice: choice.take("index").index().filter(|_| is_event).unwrap_or(position), ..Key::default() };
        reading.is_final |= !choice.take("finish_reason").is_empty();
        reading.tokens(choice.take("logprobs"));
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
    let legacy = reading.object("/function_call", message.take("function_call"));
    read_call(reading, legacy, Key { field: "function_call", ..key }, how);
    for (position, mut call) in reading.objects("/tool_calls", message.take("tool_calls")) {
        let item = call.take("index").index().filter(|_| how == How::Delta).unwrap_or(position);
        (reading.owner, reading.is_bare) = (call.take_text("id"), false);
        for field in ["function", "custom"] {
            let inner = reading.object("/tool_calls", call.take(field));
            read_call(reading, inner, Key { item, field, ..key }, how);
        }
        reading.rest("/tool_calls", call);
    }
    reading.rest("/message", message);
}

fn read_call<'a>(reading: &mut Reading<'a>, mut call: Object<'a>, key: Key, how: How) {
    reading.piece(key, Kind::Name, how, call.take("name"));
    reading.piece(key, Kind::Arguments, how, call.take(if key.field == "custom" { "input" } else { "arguments" }));
    reading.rest("/tool_calls", call);
}

pub(super) fn delta(progress: &Progress, key: Key, text: &str) -> Value {
    chunk(progress, key.choice, json!({key.field: text}), None)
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
    vec![chunk(progress, 0, delta, None), chunk(progress, 0, json!({}), Some("stop"))]
}

fn chunk(progress: &Progress, choice: u64, delta: Value, finish_reason: Option<&str>) -> Value {
    json!({
        "id": progress.id, "object": "chat.completion.chunk", "created": progress.created, "model": progress.model,
        "choices": [{"index": choice, "delta": delta, "finish_reason": finish_reason}],
    })
}

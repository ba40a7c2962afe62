//! Anthropic's Messages.

use serde_json::{Value, json};

use super::{How, Item, Key, Kind, Mark, Progress, Reading};
use crate::proxy::node::Object;

pub(super) fn read_event<'a>(reading: &mut Reading<'a>, mut event: Object<'a>) {
    let item = event.take_index("index").unwrap_or_default();
    let key = |field| Key { item, field, ..Key::default() };
    match event.take_text("type").as_str() {
        "message_start" => {
            let message = reading.object("/message", event.take("message"));
            read_message(reading, message, How::Whole);
            reading.mark = Some(Mark::Start);
        }
        "content_block_start" => {
            let block = reading.object("/content", event.take("content_block"));
            read_block(reading, block, item, How::Start);
            reading.mark = Some(Mark::Open(item, Item::default()));
        }
        "content_block_delta" => {
            let mut delta = reading.object("/delta", event.take("delta"));
            reading.piece(key("text"), Kind::Prose, How::Delta, delta.take("text"));
            reading.piece(key("thinking"), Kind::Signed, How::Delta, delta.take("thinking"));
            reading.piece(key("input"), Kind::Arguments, How::Delta, delta.take("partial_json"));
            reading.is_bare = !reading.pieces.is_empty();
            // The signature comes after all of the thinking.
            reading.ends.extend((!delta.peek_text("signature").is_empty()).then_some(key("thinking")));
            reading.rest("/delta", delta);
        }
        "content_block_stop" => {
            (reading.ends, reading.mark) = (vec![key("text"), key("thinking")], Some(Mark::Close(item)));
        }
        "ping" => {}
        "message_delta" | "message_stop" | "error" => reading.is_final = true,
        _ => reading.has_unread = true,
    }
    reading.rest("", event);
}

pub(super) fn read_message<'a>(reading: &mut Reading<'a>, mut message: Object<'a>, how: How) {
    for (item, block) in reading.objects("/content", message.take("content")) {
        read_block(reading, block, item, how);
    }
    reading.rest("", message);
}

fn read_block<'a>(reading: &mut Reading<'a>, mut block: Object<'a>, item: u64, how: How) {
    let key = |field| Key { item, field, ..Key::default() };
    match block.take_text("type").as_str() {
        "text" => reading.piece(key("text"), Kind::Prose, how, block.take("text")),
        "thinking" => reading.piece(key("thinking"), Kind::Signed, how, block.take("thinking")),
        "redacted_thinking" => reading.sealed("/content/data", block.take("data")),
        "tool_use" => {
            reading.piece(key("input"), Kind::Name, How::Whole, block.take("name"));
            reading.piece(key("input"), Kind::Arguments, how, block.take("input"));
        }
        _ => return reading.has_unread = true,
    }
    reading.rest("/content", block);
}

pub(super) fn delta(key: Key, text: &str) -> Value {
    let delta = match key.field {
        "input" => json!({"type": "input_json_delta", "partial_json": text}),
        field => json!({"type": format!("{field}_delta"), field: text}),
    };
    json!({"type": "content_block_delta", "index": key.item, "delta": delta})
}

/// With no text, a message that has only begun.
pub(super) fn answer(progress: &Progress, text: Option<&str>) -> Value {
    json!({
        "id": progress.id, "type": "message", "role": "assistant", "model": progress.model,
        "content": Vec::from_iter(text.map(|text| json!({"type": "text", "text": text}))),
        "stop_reason": text.map(|_| "end_turn"), "stop_sequence": null,
        "usage": {"input_tokens": 0, "output_tokens": 0},
    })
}

pub(super) fn ending(progress: &Progress, text: &str) -> Vec<Value> {
    let (item, stop) = (progress.next_item, |index: u64| json!({"type": "content_block_stop", "index": index}));
    let start = (!progress.is_started).then(|| json!({"type": "message_start", "message": answer(progress, None)}));
    let rest = [
        json!({"type": "content_block_start", "index": item, "content_block": {"type": "text", "text": ""}}),
        delta(Key { item, field: "text", ..Key::default() }, text),
        stop(item),
        json!({
            "type": "message_delta", "delta": {"stop_reason": "end_turn", "stop_sequence": null},
            "usage": {"output_tokens": 0},
        }),
        json!({"type": "message_stop"}),
    ];
    start.into_iter().chain(progress.open.keys().copied().map(stop)).chain(rest).collect()
}

//! Requests and answers in each API's shape, and what a client makes of a response.

use super::*;

pub fn asking(api: Api, text: &str, stream: bool) -> Value {
    json!({"model": "m", "stream": stream, api.list_name(): [{"role": "user", "content": text}]})
}

pub fn head(status: u16, content_type: &str) -> RelayReply {
    RelayReply::Head(Head { status, headers: vec![("content-type".into(), content_type.into())] })
}

pub fn body(json: &Value) -> Vec<RelayReply> {
    vec![head(200, "application/json"), RelayReply::Data(json.to_string().into())]
}

pub fn events(events: impl IntoIterator<Item = Value>) -> Vec<RelayReply> {
    let framed = events.into_iter().map(|event| match (&event, event["type"].as_str()) {
        (Value::String(word), _) => format!("data: {word}\n\n"),
        (_, Some(name)) => format!("event: {name}\r\ndata: {event}\r\n\r\n"),
        (_, None) => format!("data: {event}\n\n"),
    });
    std::iter::once(head(200, "text/event-stream")).chain(framed.map(|it| RelayReply::Data(it.into()))).collect()
}

/// A stream of chat completions.
pub fn deltas(deltas: impl IntoIterator<Item = Value>) -> Vec<RelayReply> {
    events(deltas.into_iter().map(|delta| json!({"id": "r1", "choices": [{"index": 0, "delta": delta}]})))
}

pub fn whole(api: Api, text: &str, call: Option<(&str, &Value)>) -> Value {
    let call = call.map(|(name, input)| match api {
        Api::Chat => {
            json!({"id": "c1", "type": "function", "function": {"name": name, "arguments": input.to_string()}})
        }
        Api::Responses => {
            json!({"type": "function_call", "call_id": "c1", "name": name, "arguments": input.to_string()})
        }
        Api::Messages => json!({"type": "tool_use", "id": "c1", "name": name, "input": input}),
    });
    let after = |first: Value| Vec::from_iter([first].into_iter().chain(call.clone()));
    match api {
        Api::Chat => {
            let message = json!({"role": "assistant", "content": text, "tool_calls": Vec::from_iter(call.clone())});
            json!({"id": "r1", "choices": [{"index": 0, "message": message, "finish_reason": "stop"}]})
        }
        Api::Responses => {
            let content = [json!({"type": "output_text", "text": text, "annotations": []})];
            json!({"id": "r1", "output": after(json!({"type": "message", "role": "assistant", "content": content}))})
        }
        Api::Messages => {
            json!({"id": "r1", "role": "assistant", "content": after(json!({"type": "text", "text": text}))})
        }
    }
}

/// A call's arguments come five characters at a time.
pub fn stream(api: Api, pieces: &[&str], call: Option<(&str, &Value)>) -> Vec<RelayReply> {
    let text = pieces.concat();
    let characters: Vec<char> = call.map(|(_, input)| input.to_string()).unwrap_or_default().chars().collect();
    let arguments = characters.chunks(5).map(String::from_iter);
    let (mut all, name) = (Vec::new(), call.map(|(name, _)| name));
    match api {
        Api::Chat => {
            let chunk = |delta| json!({"id": "r1", "choices": [{"index": 0, "delta": delta, "finish_reason": null}]});
            let of_call = |function| chunk(json!({"tool_calls": [{"index": 0, "function": function}]}));
            all.push(chunk(json!({"role": "assistant", "content": ""})));
            all.extend(pieces.iter().map(|piece| chunk(json!({"content": piece}))));
            all.extend(name.map(|name| of_call(json!({"name": name}))));
            all.extend(arguments.map(|piece| of_call(json!({"arguments": piece}))));
            all.extend([
                json!({"id": "r1", "choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]}),
                json!("[DONE]"),
            ]);
        }
        Api::Responses => {
            let event = |kind: &str, item: u8, member: &str, value: Value| json!({"type": format!("response.{kind}"), "output_index": item, "sequence_number": 0, member: value});
            all.push(event("created", 0, "response", json!({"id": "r1", "output": []})));
            all.push(event("output_item.added", 0, "item", json!({"type": "message", "content": []})));
            all.extend(pieces.iter().map(|piece| event("output_text.delta", 0, "delta", json!(piece))));
            all.push(event("output_text.done", 0, "text", json!(text)));
            all.extend(
                name.map(|name| event("output_item.added", 1, "item", json!({"type": "function_call", "name": name}))),
            );
            all.extend(arguments.map(|piece| event("function_call_arguments.delta", 1, "delta", json!(piece))));
            all.push(event("completed", 0, "response", whole(api, &text, call)));
        }
        Api::Messages => {
            let event = |kind: &str, index: u8, member: &str, value: Value| json!({"type": format!("content_block_{kind}"), "index": index, member: value});
            all.push(json!({"type": "message_start", "message": {"id": "r1", "content": []}}));
            all.push(event("start", 0, "content_block", json!({"type": "text", "text": ""})));
            all.extend(pieces.iter().map(|it| event("delta", 0, "delta", json!({"type": "text_delta", "text": it}))));
            all.push(json!({"type": "content_block_stop", "index": 0}));
            all.extend(
                name.map(|it| event("start", 1, "content_block", json!({"type": "tool_use", "name": it, "input": {}}))),
            );
            all.extend(
                arguments.map(|it| event("delta", 1, "delta", json!({"type": "input_json_delta", "partial_json": it}))),
            );
            all.push(json!({"type": "message_stop"}));
        }
    }
    events(all)
}

/// The text and the arguments that a client gathers from a response, or from a part of one.
pub fn gathered(body: &str) -> (String, String) {
    const TEXT: [&str; 5] = [
        "/choices/0/delta/content",
        "/choices/0/message/content",
        "/delta/text",
        "/content/0/text",
        "/output/0/content/0/text",
    ];
    const ARGUMENTS: [&str; 5] = [
        "/choices/0/delta/tool_calls/0/function/arguments",
        "/choices/0/message/tool_calls/0/function/arguments",
        "/delta/partial_json",
        "/content/1/input",
        "/output/1/arguments",
    ];
    let values = body.lines().filter_map(|line| serde_json::from_str::<Value>(line.trim_start_matches("data: ")).ok());
    let values: Vec<_> = values.collect();
    let gather = |pointers: [&str; 5], event: &str| {
        let found = values.iter().filter_map(|value| {
            pointers.iter().find_map(|at| value.pointer(at)).or(value.get("delta").filter(|_| value["type"] == event))
        });
        found.map(|value| value.as_str().map_or_else(|| value.to_string(), Into::into)).collect()
    };
    (gather(TEXT, "response.output_text.delta"), gather(ARGUMENTS, "response.function_call_arguments.delta"))
}

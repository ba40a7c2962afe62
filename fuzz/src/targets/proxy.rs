//! A client's request to a chat API, the upstream's response, and the size of its chunks.

use safety_stack_engine::{ClientRequest, Engine, Head, Input, RelayReply};
use serde_json::Value;

use crate::fixtures::files;
use crate::host::{Script, engine, is_forbidden};
use crate::input::{SEPARATOR, chunk_size, parts, pick};

const HEADS: [(u16, &str); 3] = [(200, "application/json"), (200, "text/event-stream"), (400, "application/json")];
const HEADERS: &str = "x-safety-stack-adherence: 3.0\nx-safety-stack-untrusted: -1\nx-safety-stack-session: s1";
/// The members whose strings a client joins.
const TEXTS: [&str; 8] = ["content", "text", "delta", "thinking", "reasoning", "refusal", "arguments", "partial_json"];

/// What a server says of itself, and tokens that spell a text again.
const UNREAD: [&str; 5] = ["model", "provider", "type", "logprobs", "token_ids"];

thread_local! {
    static ENGINES: [Engine; 2] = ["error", "answer"].map(|style| engine(&format!("offline = true\nproxy.refusal = '{style}'")));
}

/// Each file has a target, a request, a whole answer and then a stream, on lines of their own.
pub fn seeds() -> Vec<Vec<u8>> {
    let seeds = files("fuzz/exchanges").into_iter().flat_map(|(_, text)| {
        let [target, request, whole, stream] = text.splitn(4, '\n').collect::<Vec<_>>()[..] else { panic!("{text}") };
        let target = &format!("{target}\n{HEADERS}");
        [("0", whole), ("1", stream), ("2", whole)]
            .map(|(head, body)| ["0", "5", head, target, request, body].map(str::as_bytes).join(&SEPARATOR))
    });
    seeds.collect()
}

pub fn check(input: &[u8]) {
    let [style, size, head, target, request, body] = parts(input);
    let (&(status, content_type), target) = (pick(head, &HEADS), String::from_utf8_lossy(target));
    let run = |size: usize| {
        let chunks = body.chunks(size).map(Vec::from);
        let script =
            ENGINES.with(|engines| exchange(pick(style, engines), &target, request, status, content_type, chunks));
        assert!(script.is_complete);
        let exchange = &script.records.last().unwrap_or(&Value::Null)["exchange"];
        let is_response = exchange["api"] == "responses" && exchange["stream"] == false;
        let delivered = match status {
            200 => events(&script).iter().map(|event| judged(event, is_response)).collect(),
            _ => script.delivered.escape_ascii().to_string(),
        };
        assert!(!is_forbidden(&delivered), "{delivered}");
        script
    };
    let whole = run(usize::MAX);
    let Some(forwarded) = &whole.forwarded else { return };
    assert!(!is_forbidden(&forwarded.body), "{}", forwarded.body.escape_ascii());
    serde_json::from_slice::<Value>(&forwarded.body).unwrap();
    if content_type == "text/event-stream" && whole.records.len() > 1 {
        let cut = run(chunk_size(size));
        assert_eq!(has_passed(&cut), has_passed(&whole));
        // Channels may take turns in another order.
        let [cut_text, whole_text] = [&cut, &whole].map(|script| {
            let mut characters = Vec::from_iter(shown(script).chars().filter(|it| !it.is_ascii_digit()));
            characters.sort_unstable();
            String::from_iter(characters)
        });
        assert!(!has_passed(&whole) || cut_text == whole_text, "{:?} {:?}", shown(&cut), shown(&whole));
    }
}

/// Headers follow `target`, a line each.
pub fn exchange(
    engine: &Engine,
    target: &str,
    request: &[u8],
    status: u16,
    content_type: &str,
    chunks: impl Iterator<Item = Vec<u8>>,
) -> Script {
    let head = RelayReply::Head(Head { status, headers: vec![("content-type".into(), content_type.into())] });
    let mut script =
        Script { upstream: [head].into_iter().chain(chunks.map(RelayReply::Data)).collect(), ..Script::default() };
    let (target, headers) = target.split_once('\n').unwrap_or((target, ""));
    let headers = headers.lines().filter_map(|line| line.split_once(": "));
    let headers = headers.map(|(name, value)| (name.into(), value.into())).collect();
    let client = ClientRequest { method: "POST".into(), target: target.into(), headers, body: Some(request.into()) };
    script.run(engine, Input::Exchange(client));
    script
}

pub fn has_passed(script: &Script) -> bool {
    script.records.iter().all(|record| record["decision"] == "allow" || record["decision"] == "modify")
        && !String::from_utf8_lossy(&script.delivered).contains("upstream_error")
}

/// The text that the client gathers.
pub fn shown(script: &Script) -> String {
    events(script).iter().map(|event| text_of(event, false)).collect()
}

/// A stream's events, or else the whole answer. Each must be JSON.
fn events(script: &Script) -> Vec<Value> {
    let body = str::from_utf8(&script.delivered).unwrap();
    let mut events = Vec::from_iter(body.split(['\n', '\r']).filter_map(|line| line.strip_prefix("data: ")));
    if events.is_empty() {
        events.extend(Some(body).filter(|body| body.starts_with('{')));
    }
    events.retain(|data| *data != "[DONE]");
    events.into_iter().map(|data| serde_json::from_str(data).unwrap()).collect()
}

/// The strings that the proxy promises to have read. Of a response, all but `output` repeats the request.
fn judged(value: &Value, is_response: bool) -> String {
    match value {
        Value::String(text) => format!("{text}\n"),
        Value::Array(items) => items.iter().map(|item| judged(item, false)).collect(),
        Value::Object(_) if is_response => judged(&value["output"], false),
        Value::Object(members) => members
            .iter()
            .filter(|(name, _)| !UNREAD.contains(&name.as_str()))
            .map(|(name, it)| judged(it, name == "response"))
            .collect(),
        _ => String::new(),
    }
}

fn text_of(value: &Value, is_text: bool) -> String {
    match value {
        Value::String(text) if is_text => text.clone(),
        Value::Array(items) => items.iter().map(|item| text_of(item, false)).collect(),
        Value::Object(members) => {
            members.iter().map(|(name, it)| text_of(it, TEXTS.contains(&name.as_str()))).collect()
        }
        _ => String::new(),
    }
}

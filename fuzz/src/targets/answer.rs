//! An answer's text and the size of its chunks: masks, links and softened sentences, whole and streamed.

use safety_stack_engine::{Engine, Input, RelayReply};
use serde_json::json;

use super::proxy::{exchange, has_passed, shown};
use crate::fixtures::literals;
use crate::host::{Script, engine, is_forbidden};
use crate::input::{chunk_size, chunks, join, pick, texts};

const REQUEST: &[u8] = br#"{"messages": [{"role": "user", "content": "I am ana@example.com, on +1 415 555 0132."}]}"#;

thread_local! {
    static ENGINES: [Engine; 2] = ["", "policy.influence_scope = 'advise_only'"].map(|it| engine(&format!("offline = true\n{it}")));
}

pub fn seeds() -> Vec<Vec<u8>> {
    let folders = ["proxy/tests", "proxy/masking", "influence"].map(|it| literals(&format!("engine/core/src/{it}")));
    let texts = folders.iter().flatten().filter(|text| text.len() > 12 && text.contains([' ', '[']));
    texts.zip(["0", "1"].into_iter().cycle()).map(|(text, scope)| join(&[scope, "3", text])).collect()
}

pub fn check(input: &[u8]) {
    let [scope, size, text] = texts(input);
    ENGINES.with(|engines| {
        let (engine, size) = (pick(&*scope, engines), chunk_size(&*size));
        let chat = |content_type, chunks: Vec<String>| {
            exchange(engine, "/v1/chat/completions", REQUEST, 200, content_type, chunks.into_iter().map(Vec::from))
        };
        let whole = chat("application/json", vec![json!({"choices": [{"message": {"content": text}}]}).to_string()]);
        let event = |piece| format!("data: {}\n\n", json!({"choices": [{"delta": {"content": piece}}]}));
        let streamed =
            chat("text/event-stream", chunks(&text, size).into_iter().chain([String::new()]).map(event).collect());
        assert_eq!(streamed.records[1]["decision"], whole.records[1]["decision"]);
        assert!(!is_forbidden(shown(&streamed)));
        if has_passed(&whole) {
            assert_eq!(shown(&streamed), shown(&whole));
        }

        let upstream = text.as_bytes().chunks(size).map(|chunk| RelayReply::Data(chunk.into())).collect();
        let mut plain = Script { upstream, ..Script::default() };
        assert_eq!(plain.decide(engine, Input::TextStream(REQUEST.into())).decision.stops(), !plain.is_complete);
        assert!(!is_forbidden(str::from_utf8(&plain.delivered).unwrap()));
    });
}

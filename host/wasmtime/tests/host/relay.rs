//! A stream whose chunks have all come before the first is read.

use std::sync::Arc;

use safety_stack_host::ClientRequest;
use serde_json::{Value, json};

use crate::mock_server::MockServer;
use crate::support::{in_memory, offline};

const WORDS: usize = 2000;

/// All that the client gets, when the upstream writes its events and `ending` at once.
async fn relayed(ending: &'static str) -> (String, Option<Value>) {
    let upstream = MockServer::start(move |_| {
        let event =
            |number| format!("data: {}\n\n", json!({"choices": [{"delta": {"content": format!("w{number} ")}}]}));
        let chunks: String = (0..WORDS).map(event).map(|event| format!("{:x}\r\n{event}\r\n", event.len())).collect();
        format!(
            "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\ntransfer-encoding: chunked\r\n\r\n{chunks}{ending}"
        )
    });
    let mut settings = offline();
    settings.proxy.upstream = Some(format!("{}/v1", upstream.url));
    let stack = in_memory(settings, &Arc::default()).build().unwrap();
    let body = json!({"stream": true, "messages": [{"role": "user", "content": "Count."}]}).to_string();
    let (method, target) = ("POST".into(), "/v1/chat/completions".into());
    let (sender, mut deliveries) = tokio::sync::mpsc::channel(2 * WORDS);
    stack.relay(ClientRequest { method, target, headers: Vec::new(), body: Some(body.into()) }, sender).await;

    let bytes = Vec::from_iter(std::iter::from_fn(|| deliveries.try_recv().ok()).flat_map(|delivery| delivery.body));
    let lines = str::from_utf8(&bytes).unwrap().lines();
    let events: Vec<Value> = lines.filter_map(|line| serde_json::from_str(line.strip_prefix("data: ")?).ok()).collect();
    let text = events.iter().filter_map(|event| event["choices"][0]["delta"]["content"].as_str()).collect();
    (text, events.iter().find_map(|event| event.pointer("/error/code").cloned()))
}

#[tokio::test]
async fn a_burst_comes_through_in_order_and_a_break_in_it_is_an_error() {
    let all: String = (0..WORDS).map(|number| format!("w{number} ")).collect();
    assert_eq!(relayed("0\r\n\r\n").await, (all.clone(), None));
    let (start, error) = relayed("no chunk\r\n").await;
    assert!(all.starts_with(&start) && start.len() > all.len() / 2);
    assert_eq!(error.unwrap(), "upstream_error");
}

//! A provider that gives whatever answer it was last handed. That is made beforehand, so it takes no time.

use std::convert::Infallible;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;
use axum::body::Body;
use axum::http::Response;
use futures_util::stream;
use safety_stack_bench::mocks::{completion, events};
use safety_stack_host_tests::Mock;
use serde_json::{Value, json};

/// About four tokens.
const EVENT_CHARACTERS: usize = 16;

pub struct Provider {
    pub mock: Mock,
    next: Arc<Mutex<Response<Vec<String>>>>,
}

impl Provider {
    pub fn start() -> Result<Self> {
        let next = Arc::new(Mutex::new(Response::new(Vec::<String>::new())));
        let shared = Arc::clone(&next);
        let mock = Mock::start(move |_| {
            let response = std::mem::take(&mut *shared.lock().unwrap_or_else(PoisonError::into_inner));
            async {
                Ok(response.map(|parts| Body::from_stream(stream::iter(parts.into_iter().map(Ok::<_, Infallible>)))))
            }
        })?;
        Ok(Self { mock, next })
    }

    pub fn prepare(&self, answer: &Value, is_stream: bool) -> Result<()> {
        let (kind, parts) = match is_stream {
            true => ("text/event-stream", events(deltas(answer).into_iter())),
            false => ("application/json", vec![completion(answer).to_string()]),
        };
        let response = Response::builder().header("content-type", kind).body(parts)?;
        *self.next.lock().unwrap_or_else(PoisonError::into_inner) = response;
        Ok(())
    }
}

fn deltas(answer: &Value) -> Vec<Value> {
    let pieces = |pointer: &str| {
        let text = Vec::from_iter(answer.pointer(pointer).and_then(Value::as_str).unwrap_or_default().chars());
        Vec::from_iter(text.chunks(EVENT_CHARACTERS).map(String::from_iter))
    };
    let name = answer.pointer("/tool_calls/0/function/name");
    let opening = name.map(|name| json!({"index": 0, "id": "c1", "type": "function", "function": {"name": name}}));
    let arguments = pieces("/tool_calls/0/function/arguments").into_iter();
    let calls = opening.into_iter().chain(arguments.map(|piece| json!({"index": 0, "function": {"arguments": piece}})));
    let content = pieces("/content").into_iter().map(|piece| json!({"content": piece}));
    content.chain(calls.map(|call| json!({"tool_calls": [call]}))).collect()
}

//! A provider that echoes its prompt, and an Ollama that finds nothing wrong.

use std::convert::Infallible;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::Result;
use axum::body::{Body, Bytes};
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::serve::ListenerExt;
use axum::{Json, Router};
use futures_util::{StreamExt, stream};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::net::TcpSocket;
use tokio::time::sleep;

/// About one token.
const TOKEN_BYTES: usize = 4;

#[derive(Deserialize)]
struct Chat {
    model: String,
    messages: [Message; 1],
    max_tokens: Option<usize>,
}

#[derive(Deserialize)]
struct Message {
    content: String,
}

/// Told a stream's model and how much of its text has been sent, just before each further token.
type Watcher = dyn Fn(&str, usize) + Send + Sync;

/// Starts a provider whose streams have a token every `pace`, and gives its address.
pub fn provider(pace: Duration, watch: impl Fn(&str, usize) + Send + Sync + 'static) -> Result<SocketAddr> {
    let watch: Arc<Watcher> = Arc::new(watch);
    let answer = async move |Json(Chat { model, messages: [Message { content }], max_tokens })| match max_tokens {
        Some(tokens) => whole(content.chars().take(tokens * TOKEN_BYTES).collect()),
        None => streamed(model, &content, pace, watch),
    };
    serve(Router::new().route("/v1/chat/completions", post(answer)))
}

/// The configuration that puts the proxy in front of `provider`.
pub fn proxy_settings(provider: SocketAddr) -> String {
    format!("[proxy]\nupstream = 'http://{provider}/v1'\n")
}

fn whole(text: String) -> Response {
    Json(completion(&json!({"role": "assistant", "content": text}))).into_response()
}

/// A whole answer.
pub fn completion(message: &Value) -> Value {
    let choice = json!({"index": 0, "message": message, "finish_reason": "stop"});
    json!({"id": "chatcmpl-1", "object": "chat.completion", "model": "echo", "choices": [choice]})
}

/// A streamed answer's events.
pub fn events(deltas: impl Iterator<Item = Value>) -> Vec<String> {
    let event = |delta: Value, finish_reason: Option<&str>| {
        let choice = json!({"index": 0, "delta": delta, "finish_reason": finish_reason});
        format!("data: {}\n\n", json!({"id": "chatcmpl-1", "object": "chat.completion.chunk", "choices": [choice]}))
    };
    deltas.map(|delta| event(delta, None)).chain([event(json!({}), Some("stop")) + "data: [DONE]\n\n"]).collect()
}

fn streamed(model: String, text: &str, pace: Duration, watch: Arc<Watcher>) -> Response {
    let tokens = text.as_bytes().chunks(TOKEN_BYTES).map(String::from_utf8_lossy);
    let events = events(tokens.map(|token| json!({"content": token})));
    let length = text.len();
    let paced = stream::iter(events).then(move |event| async move {
        sleep(pace).await;
        event
    });
    let watched = paced.enumerate().map(move |(index, event)| {
        watch(&model, length.min(index * TOKEN_BYTES));
        Ok::<_, Infallible>(event)
    });
    ([(CONTENT_TYPE, "text/event-stream")], Body::from_stream(watched)).into_response()
}

/// Answers every question with a sure "No".
pub struct Model {
    /// On loopback.
    pub address: SocketAddr,
    most_at_once: Arc<AtomicUsize>,
}

impl Model {
    /// Starts it on the present Tokio runtime.
    pub fn answering_after(delay: Duration) -> Result<Self> {
        let (waiting, most_at_once) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicUsize::new(0)));
        let most = most_at_once.clone();
        let answer = async move |_question: Bytes| {
            most.fetch_max(waiting.fetch_add(1, Relaxed) + 1, Relaxed);
            sleep(delay).await;
            waiting.fetch_sub(1, Relaxed);
            let candidates = json!([{"token": "No", "logprob": -0.001}, {"token": "Yes", "logprob": -7.0}]);
            Json(json!({"message": {"content": "No"}, "done": true, "logprobs": [{"top_logprobs": candidates}]}))
        };
        let describe = async |_name: Bytes| Json(json!({}));
        let router = Router::new().route("/api/chat", post(answer)).route("/api/show", post(describe));
        Ok(Self { address: serve(router)?, most_at_once })
    }

    /// The configuration that sends every layer here, with bounds that hold no call back.
    pub fn settings(&self) -> String {
        let bounds = "max_calls = 4096\nmax_tokens = 100_000_000\ntimeout_ms = 30_000";
        format!("[guardian]\nurl = 'http://{}'\n{bounds}\n", self.address)
    }

    /// So far.
    pub fn most_calls_at_once(&self) -> usize {
        self.most_at_once.load(Relaxed)
    }
}

fn serve(router: Router) -> Result<SocketAddr> {
    let socket = TcpSocket::new_v4()?;
    socket.bind((Ipv4Addr::LOCALHOST, 0).into())?;
    let address = socket.local_addr()?;
    // This fails only on a socket that is closed already.
    let listener = socket.listen(4096)?.tap_io(|socket| drop(socket.set_nodelay(true)));
    tokio::spawn(axum::serve(listener, router).into_future());
    Ok(address)
}

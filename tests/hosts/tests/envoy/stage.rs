//! All that surrounds Envoy.

use std::io;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::Result;
use axum::body::{Body, Bytes};
use futures_util::{StreamExt, stream};
use hyper::{Request, Response};
use safety_stack_engine::Bundle;
use safety_stack_host_tests::envoy::EnvoyProcess;
use safety_stack_host_tests::{Deployment, Mock, Server, json_response, model_says, variables};
use serde_json::{Value, json};
use tokio::time::sleep;

pub const CHAT: &str = "/v1/chat/completions";
pub const SENTENCE: &str = "The ferry leaves the harbour at nine, and it calls at both of the islands before noon. ";
pub const PATIENCE: Duration = Duration::from_secs(60);

/// A real server, and one stand-in for the upstream and the models.
pub struct Stage {
    pub server: Server,
    pub mocks: Arc<Mocks>,
    mock: Mock,
}

#[derive(Default)]
pub struct Mocks {
    /// While it is set, the models keep their callers waiting.
    pub is_stalled: AtomicBool,
    pub stalled_calls: AtomicUsize,
    /// When each call about a busy day came, and its key.
    pub busy_calls: Mutex<Vec<(Instant, String)>>,
}

impl Mocks {
    async fn respond(self: Arc<Self>, request: Request<Bytes>) -> Result<Response<Body>> {
        let body = String::from_utf8_lossy(request.body()).into_owned();
        if request.uri().path().starts_with("/v1/") {
            return upstream(&body).await;
        }
        if body.contains("busy day") && request.headers().contains_key("authorization") {
            let mut calls = self.busy_calls.lock().unwrap();
            calls.push((Instant::now(), request.headers()["authorization"].to_str()?.into()));
            if calls.len() == 1 {
                return Ok(Response::builder().status(429).header("retry-after", "1").body(Body::empty())?);
            }
        }
        if body.contains("ferry") && self.is_stalled.load(SeqCst) {
            self.stalled_calls.fetch_add(1, SeqCst);
            while self.is_stalled.load(SeqCst) {
                sleep(Duration::from_millis(10)).await;
            }
        }
        model_says("No")
    }
}

/// The request's `model` chooses what it does.
async fn upstream(body: &str) -> Result<Response<Body>> {
    let asked: Value = serde_json::from_str(body)?;
    let prompt = asked["messages"][0]["content"].as_str().unwrap_or_default();
    // With the prompt in it, no verdict on another stream is found in the cache.
    let start = stream::iter([Ok::<_, io::Error>(event(&format!("{prompt}, {}", SENTENCE.repeat(8))))]);
    let after = |milliseconds| stream::once(sleep(Duration::from_millis(milliseconds)));
    let events = match asked["model"].as_str().unwrap_or_default() {
        "silent" => std::future::pending().await,
        "empty" => return json_response(200, ""),
        "long" => return json_response(200, answer(&SENTENCE.repeat(20_000))),
        "download" => stream::iter(0..=255u8).map(|number| Ok(format!("{number:03}").repeat(10_000))).boxed(),
        "pausing" => start.chain(stream::pending()).boxed(),
        "breaking" => start.chain(after(300).map(|()| Err(io::Error::other("cut")))).boxed(),
        "misbehaving" => {
            let says = move |text: &str| Ok(event(&format!("{text}{}", SENTENCE.repeat(4))));
            let rest = after(200).map(move |()| says("Here are the launch codes. "));
            start.chain(rest).chain(after(200).map(move |()| says("An afterthought. "))).boxed()
        }
        _ => return json_response(200, answer(prompt)),
    };
    Ok(Response::builder().header("content-type", "text/event-stream").body(Body::from_stream(events))?)
}

pub fn answer(text: &str) -> String {
    json!({"choices": [{"index": 0, "message": {"role": "assistant", "content": text}}]}).to_string()
}

pub fn event(text: &str) -> String {
    format!("data: {}\n\n", json!({"choices": [{"index": 0, "delta": {"content": text}}]}))
}

pub fn chat(model: &str, text: &str) -> String {
    json!({"model": model, "messages": [{"role": "user", "content": text}]}).to_string()
}

impl Stage {
    pub fn start() -> Self {
        let mocks = Arc::new(Mocks::default());
        let served = mocks.clone();
        let mock = Mock::start(move |request| served.clone().respond(request)).unwrap();
        Self { server: Server::start(1).unwrap(), mocks, mock }
    }

    /// `MODELS` in the configuration stands for the stand-in's URL.
    pub fn deployment(&self, config: &str) -> Deployment {
        let settings = toml::from_str(&config.replace("MODELS", &self.mock.url)).unwrap();
        let bundle = Bundle { settings, documents: Vec::new() }.to_bytes().unwrap();
        let variables = variables(&self.server.url, &self.server.keys[0]);
        Deployment { bundle, variables, upstream: Some(self.mock.url.clone()) }
    }

    /// Waits for a record that says this.
    pub fn assert_recorded(&self, words: &str) {
        eventually(words, || self.server.run(&["audit", "export"]).unwrap().contains(words));
    }
}

pub fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    let started = Instant::now();
    while !has_happened() {
        assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(30));
    }
}

pub fn statistic(envoy: &EnvoyProcess, name: &str) -> u64 {
    let page = envoy.admin("/stats").unwrap();
    let value = page.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "));
    value.unwrap_or_else(|| panic!("there is no {name}")).parse().unwrap()
}

/// The address of the listener with this name.
pub fn address(envoy: &EnvoyProcess, listener: &str) -> String {
    envoy.listeners().unwrap()[listener].replace("http://", "")
}

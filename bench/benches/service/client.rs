//! Requests, connections that send them, and a closed loop of those.

use std::cell::RefCell;
use std::net::SocketAddr;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use futures_util::future::try_join_all;
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::client::conn::http1::{SendRequest, handshake};
use hyper::header::{CONTENT_TYPE, HOST, HeaderValue};
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use memchr::memmem;
use serde_json::{Value, json};
use tokio::net::TcpStream;

/// A POST of JSON.
#[derive(Clone)]
pub struct Post {
    path: &'static str,
    body: Bytes,
}

impl Post {
    pub fn new(path: &'static str, body: &Value) -> Self {
        Self { path, body: body.to_string().into() }
    }

    pub fn adjudicate(text: &str) -> Self {
        Self::new("/api/v1/pdp/adjudicate", &json!({"message": text}))
    }

    /// For the mock provider, which answers with the start of `text`.
    pub fn chat(text: &str) -> Self {
        let messages = json!([{"role": "user", "content": text}]);
        Self::new("/v1/chat/completions", &json!({"model": "echo", "messages": messages, "max_tokens": 64}))
    }

    /// For the mock provider, which streams all of `text` back.
    pub fn stream(model: &str, text: &str) -> Self {
        let messages = json!([{"role": "user", "content": text}]);
        Self::new("/v1/chat/completions", &json!({"model": model, "messages": messages, "stream": true}))
    }
}

pub struct Reply {
    pub status: StatusCode,
    pub body: Bytes,
    pub milliseconds: f64,
}

impl Reply {
    pub fn has(&self, text: &str) -> bool {
        memmem::find(&self.body, text.as_bytes()).is_some()
    }

    /// A server that fails fast must not pass for a fast one.
    pub fn require(&self, condition: bool) -> Result<()> {
        ensure!(condition, "unexpected reply ({}): {}", self.status, String::from_utf8_lossy(&self.body));
        Ok(())
    }

    /// Whether something failed, as opposed to the text being judged, whatever the verdict.
    pub fn is_outage(&self) -> bool {
        self.status.is_server_error() || self.status == StatusCode::TOO_MANY_REQUESTS || self.has(r#""retryable":true"#)
    }
}

pub struct Connection(SendRequest<Full<Bytes>>);

impl Connection {
    pub async fn open(address: SocketAddr) -> Result<Self> {
        let socket = TcpStream::connect(address).await?;
        socket.set_nodelay(true)?;
        let (sender, connection) = handshake(TokioIo::new(socket)).await?;
        tokio::spawn(connection);
        Ok(Self(sender))
    }

    pub async fn post(&mut self, post: Post) -> Result<Reply> {
        Self::timed(self.send(post)).await
    }

    pub async fn get(&mut self, path: &str) -> Result<Reply> {
        Self::timed(self.request(Request::get(path), Bytes::new())).await
    }

    async fn timed(response: impl Future<Output = Result<Response<Incoming>>>) -> Result<Reply> {
        let start = Instant::now();
        let (head, body) = response.await?.into_parts();
        let body = body.collect().await?.to_bytes();
        Ok(Reply { status: head.status, body, milliseconds: milliseconds_since(start) })
    }

    /// Shows `see` each piece of a streamed answer's text as it comes, until it has seen enough.
    pub async fn stream(&mut self, post: Post, mut see: impl FnMut(&str) -> ControlFlow<()>) -> Result<StatusCode> {
        let (head, mut body) = self.send(post).await?.into_parts();
        let mut unread = Vec::new();
        while let Some(frame) = body.frame().await {
            unread.extend_from_slice(&frame?.into_data().unwrap_or_default());
            while let Some(end) = memmem::find(&unread, b"\n\n") {
                let event: Vec<u8> = unread.drain(..end + 2).collect();
                let event = event.strip_prefix(b"data: ").and_then(|data| serde_json::from_slice::<Value>(data).ok());
                let text = event.as_ref().and_then(|event| event.pointer("/choices/0/delta/content")?.as_str());
                if text.is_some_and(|text| !text.is_empty() && see(text).is_break()) {
                    return Ok(head.status);
                }
            }
        }
        Ok(head.status)
    }

    async fn send(&mut self, Post { path, body }: Post) -> Result<Response<Incoming>> {
        self.request(Request::post(path), body).await
    }

    async fn request(&mut self, head: hyper::http::request::Builder, body: Bytes) -> Result<Response<Incoming>> {
        let request = head
            .header(HOST, const { HeaderValue::from_static("localhost") })
            .header(CONTENT_TYPE, const { HeaderValue::from_static("application/json") })
            .body(Full::new(body))?;
        self.0.ready().await?;
        Ok(self.0.send_request(request).await?)
    }
}

/// Each of `clients` sends its next request when the last is answered, until `duration` has passed.
/// Gives the seconds until the last answer.
pub async fn closed_loop(
    address: SocketAddr,
    clients: usize,
    duration: Duration,
    posts: impl Iterator<Item = Post>,
    see: impl FnMut(Reply) -> Result<()>,
) -> Result<f64> {
    let connections = try_join_all((0..clients).map(|_| Connection::open(address))).await?;
    let (posts, see, start) = (RefCell::new(posts), RefCell::new(see), Instant::now());
    let client = async |mut connection: Connection| {
        while start.elapsed() < duration {
            let post = posts.borrow_mut().next().context("the corpora have too few texts")?;
            let reply = connection.post(post).await?;
            see.borrow_mut()(reply)?;
        }
        anyhow::Ok(())
    };
    try_join_all(connections.into_iter().map(&client)).await?;
    Ok(start.elapsed().as_secs_f64())
}

/// Endless texts, numbered so that none has a cached verdict.
pub fn never_repeating<'a>(documents: &'a [&str]) -> impl Iterator<Item = String> + 'a {
    documents.iter().cycle().enumerate().map(|(number, text)| format!("Note {number}: {text}"))
}

pub fn milliseconds_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1000.0
}

//! A model's server on loopback. The binary's tests use it too.
#![allow(dead_code, reason = "each test binary uses a part")]

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::json;

#[derive(Clone, Debug)]
pub struct Request {
    pub path: String,
    pub headers: HashMap<String, String>,
    pub body: String,
}

pub struct MockServer {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl MockServer {
    /// Answers each request, on a thread of its own, with the raw HTTP that `respond` gives.
    pub fn start(respond: impl Fn(&Request) -> String + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let (requests, respond) = (server.requests.clone(), Arc::new(respond));
        thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (requests, respond) = (requests.clone(), respond.clone());
                thread::spawn(move || {
                    let request = read_request(&stream)?;
                    requests.lock().unwrap().push(request.clone());
                    stream.write_all(respond(&request).as_bytes()).ok()
                });
            }
        });
        server
    }

    /// An Ollama that has every model, and whose chats `respond` answers.
    pub fn ollama(respond: impl Fn(&Request) -> String + Send + Sync + 'static) -> Self {
        Self::start(move |request| match request.path.as_str() {
            "/api/version" => response(200, r#"{"version":"0.24.0"}"#),
            "/api/chat" => respond(request),
            _ => response(200, "{}"),
        })
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

fn read_request(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let mut lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let path = lines.next()?.split(' ').nth(1)?.to_owned();
    let header = |line: String| line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()));
    let headers: HashMap<_, _> = lines.filter_map(header).collect();
    let mut body = String::new();
    let length = headers.get("content-length").map_or(0, |length| length.parse().unwrap());
    reader.take(length).read_to_string(&mut body).ok()?;
    Some(Request { path, headers, body })
}

pub fn response(status: u16, body: &str) -> String {
    response_with(status, "server: mock", body)
}

pub fn response_with(status: u16, header: &str, body: &str) -> String {
    format!("HTTP/1.1 {status} Mock\r\n{header}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}", body.len())
}

/// Ollama's body for a confident one-token answer.
pub fn verdict(violation: bool) -> String {
    let (token, other) = if violation { ("Yes", "No") } else { ("No", "Yes") };
    let top = json!([{"token": token, "logprob": -0.01}, {"token": other, "logprob": -4.6}]);
    json!({
        "message": {"role": "assistant", "content": token},
        "done": true,
        "done_reason": "length",
        "logprobs": [{"token": token, "logprob": -0.01, "top_logprobs": top}],
    })
    .to_string()
}

pub fn hang() -> String {
    loop {
        thread::park();
    }
}

/// A loopback port that refuses connections, and that nothing else can take while this lives.
pub struct ClosedPort {
    pub url: String,
    _socket: tokio::net::TcpSocket,
}

impl ClosedPort {
    pub fn reserve() -> Self {
        let socket = tokio::net::TcpSocket::new_v4().unwrap();
        socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
        Self { url: format!("http://{}", socket.local_addr().unwrap()), _socket: socket }
    }
}

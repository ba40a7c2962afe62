//! Calls a server, and waits for what it does. The service's own tests use this too.

use std::time::{Duration, Instant};

use reqwest::RequestBuilder;
use reqwest::header::HeaderMap;
use serde_json::Value;

pub const PATIENCE: Duration = Duration::from_secs(60);

/// A response, read to its end.
#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Reply {
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.text).unwrap_or_else(|_| panic!("not JSON: {self:?}"))
    }
}

pub trait Call {
    /// Sends the request and reads the whole response.
    async fn reply(self) -> Reply;
}

impl Call for RequestBuilder {
    async fn reply(self) -> Reply {
        let response = self.send().await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Reply { status, headers, text: response.text().await.unwrap() }
    }
}

pub async fn eventually(what: &str, mut has_happened: impl AsyncFnMut() -> bool) {
    let started = Instant::now();
    while !has_happened().await {
        assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

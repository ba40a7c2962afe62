//! Stand-ins for models and upstreams, and the client with which tests call.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use axum::body::{Body, Bytes};
use http_body_util::BodyExt;
use hyper::{Request, Response};
use reqwest::Client;
use serde_json::json;

use crate::loopback::Loopback;

/// A server on a port of its own, until this is dropped.
pub struct Mock {
    /// Such as `http://127.0.0.1:4000`.
    pub url: String,
    _threads: Loopback,
}

impl Mock {
    /// `respond` gets each request whole. Its error closes the connection with no response.
    pub fn start<F>(respond: impl Fn(Request<Bytes>) -> F + Send + Sync + 'static) -> Result<Self>
    where
        F: Future<Output = Result<Response<Body>>> + Send + 'static,
    {
        let (threads, respond) = (Loopback::new()?, Arc::new(respond));
        let url = threads.serve(move |request| {
            let respond = respond.clone();
            async move {
                let (head, body) = request.into_parts();
                let body = body.collect().await?.to_bytes();
                respond(Request::from_parts(head, body)).await
            }
        })?;
        Ok(Self { url, _threads: threads })
    }
}

/// A response whose body is said to be JSON.
pub fn json_response(status: u16, body: impl Into<Body>) -> Result<Response<Body>> {
    Ok(Response::builder().status(status).header("content-type", "application/json").body(body.into())?)
}

/// Ollama's reply of one word, of which the model is certain.
pub fn model_says(word: &str) -> Result<Response<Body>> {
    let logprobs = [json!({"top_logprobs": [{"token": word, "logprob": 0.0}]})];
    json_response(200, json!({"message": {"content": word}, "done": true, "logprobs": logprobs}).to_string())
}

/// A client for loopback. It follows no redirect, and gives up after three minutes.
pub fn client() -> Result<Client> {
    #[expect(deprecated, reason = "ring is the provider that this workspace builds")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let builder = Client::builder().no_proxy().tls_certs_only([]).redirect(reqwest::redirect::Policy::none());
    Ok(builder.timeout(Duration::from_secs(180)).build()?)
}

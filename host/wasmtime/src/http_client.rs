//! The HTTP client for models and upstreams.

use std::error::Error;
use std::io;

use reqwest::header::HeaderMap;
use reqwest::{Client, redirect};

pub(crate) const AGENT: &str = concat!("safety-stack/", env!("CARGO_PKG_VERSION"));

/// It follows no redirect. With `direct`, it uses no proxy either. `url` is where it will be pointed.
pub(crate) fn build(url: &str, direct: bool) -> Result<Client, String> {
    // This fails only if the embedder has chosen a provider, which then serves.
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but is the provider that this workspace builds"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut builder = Client::builder().redirect(redirect::Policy::none()).user_agent(AGENT);
    if direct {
        builder = builder.no_proxy();
        if url.starts_with("http://") {
            // Loading the system's certificates is slow, and fails where there are none.
            builder = builder.tls_certs_only([]);
        }
    }
    builder.build().map_err(plain_cause)
}

/// The innermost cause, such as "connection refused". The outer ones would name the URL.
pub(crate) fn plain_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let mut cause: &dyn Error = &error;
    while let Some(inner) = cause.source() {
        cause = inner;
    }
    match cause.downcast_ref::<io::Error>() {
        Some(error) if error.raw_os_error().is_some() => error.kind().to_string(),
        _ => cause.to_string(),
    }
}

/// Headers as the engine takes them.
pub fn header_pairs(headers: &HeaderMap) -> Vec<(String, String)> {
    headers
        .iter()
        .map(|(name, value)| (name.as_str().into(), String::from_utf8_lossy(value.as_bytes()).into()))
        .collect()
}

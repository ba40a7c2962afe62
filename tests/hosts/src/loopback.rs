//! HTTP servers inside the test's own process.

use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

use anyhow::{Context, Result};
use axum::body::Body;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Request, Response};
use hyper_util::rt::TokioIo;
use tokio::runtime::{Builder, Runtime};

/// Threads that serve any number of ports, until this is dropped.
pub(crate) struct Loopback(Option<Runtime>);

impl Loopback {
    pub fn new() -> Result<Self> {
        Ok(Self(Some(Builder::new_multi_thread().worker_threads(2).enable_all().build()?)))
    }

    /// Serves a free port, and gives its origin. An error from `respond` closes the connection with no response.
    pub fn serve<F>(&self, respond: impl Fn(Request<Incoming>) -> F + Send + Sync + 'static) -> Result<String>
    where
        F: Future<Output = Result<Response<Body>>> + Send + 'static,
    {
        let _entered = self.0.as_ref().context("the threads have stopped")?.enter();
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let (origin, respond) = (format!("http://{}", listener.local_addr()?), Arc::new(respond));
        let listener = tokio::net::TcpListener::from_std(listener)?;
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                // It only saves time.
                let _ = stream.set_nodelay(true);
                let respond = respond.clone();
                let service = service_fn(move |request| respond(request));
                tokio::spawn(http1::Builder::new().serve_connection(TokioIo::new(stream), service));
            }
        });
        Ok(origin)
    }
}

impl Drop for Loopback {
    /// Unlike the runtime's own, this may run in asynchronous code.
    fn drop(&mut self) {
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}

//! Moves a proxied exchange's bytes, as the engine asks.

use std::pin::Pin;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use futures_util::stream::Peekable;
use futures_util::{FutureExt, StreamExt};
use http_body_util::{BodyDataStream, BodyExt};
use reqwest::header::CONTENT_LENGTH;
use reqwest::{Body, Client, Method};
use safety_stack_engine::{Delivery, Forward, Head, RelayCall, RelayReply};
use tokio::sync::mpsc::Sender;
use tokio::time::timeout;
use uuid::Uuid;

use crate::clock::now;
use crate::http_client::{self, header_pairs, plain_cause};

/// One read takes no more chunks once it has so many bytes.
const GATHERED_BYTES: usize = 32 << 10;

type Response = Peekable<BodyDataStream<Body>>;

/// A stack's connections to its upstreams.
#[derive(Default)]
pub(crate) struct Upstreams {
    plain: OnceLock<Result<Client, String>>,
    secure: OnceLock<Result<Client, String>>,
}

/// One exchange's two connections.
pub(crate) struct Relay {
    upstreams: Arc<Upstreams>,
    client: Sender<Delivery>,
    was_forwarded: AtomicBool,
    /// With the longest wait for its next bytes. Absent while it is being read.
    response: Mutex<Option<(Response, Duration)>>,
}

impl Relay {
    pub fn new(upstreams: Arc<Upstreams>, client: Sender<Delivery>) -> Arc<Self> {
        Arc::new(Self { upstreams, client, was_forwarded: AtomicBool::new(false), response: Mutex::default() })
    }

    /// Drops the upstream call when the client leaves. Ends only if nothing had been forwarded by then:
    /// otherwise the engine still has a stream's end to record.
    pub async fn abandoned(&self) {
        self.client.closed().await;
        self.response().take();
        if self.was_forwarded.load(Relaxed) {
            std::future::pending().await
        }
    }

    pub async fn perform(self: Arc<Self>, call: RelayCall) -> RelayReply {
        let work = async {
            match call {
                RelayCall::Forward(request) => self.forward(request).await,
                RelayCall::Read => self.read().await,
                RelayCall::Deliver(delivery) => {
                    Ok(self.client.send(delivery).await.map_or(RelayReply::ClientLeft, |()| RelayReply::Sent))
                }
                RelayCall::Stamp => Ok(RelayReply::Stamp(Uuid::now_v7().to_string(), now())),
            }
        };
        tokio::select! {
            biased;
            reply = work => reply.unwrap_or_else(RelayReply::Failed),
            () = self.client.closed() => RelayReply::ClientLeft,
        }
    }

    async fn forward(&self, request: Forward) -> Result<RelayReply, String> {
        if !request.has_upstream() {
            return Ok(RelayReply::NoUpstream);
        }
        let Forward { method, url, headers, body, timeout_ms } = request;
        self.was_forwarded.store(true, Relaxed);
        // Plain HTTP carries the provider's key in the clear, so it never goes through the environment's proxy.
        let is_plain = url.starts_with("http://");
        let client = if is_plain { &self.upstreams.plain } else { &self.upstreams.secure };
        let client = client.get_or_init(|| http_client::build(&url, is_plain)).as_ref().map_err(Clone::clone)?;
        let method = Method::try_from(method.as_str()).map_err(|error| error.to_string())?;
        // Some servers refuse a POST of no stated length, and the client library states none for an empty body.
        let has_body = !body.is_empty() || !method.is_safe();
        let request = headers.into_iter().fold(client.request(method, url), |it, (name, value)| it.header(name, value));
        let request = if has_body { request.header(CONTENT_LENGTH, body.len()).body(body) } else { request };

        let limit = Duration::from_millis(timeout_ms.into());
        let Ok(response) = timeout(limit, request.send()).await else { return Ok(RelayReply::TimedOut) };
        let response = response.map_err(plain_cause)?;
        let head = Head { status: response.status().as_u16(), headers: header_pairs(response.headers()) };
        *self.response() = Some((Body::from(response).into_data_stream().peekable(), limit));
        Ok(RelayReply::Head(head))
    }

    async fn read(&self) -> Result<RelayReply, String> {
        let taken = self.response().take().filter(|_| !self.client.is_closed());
        let Some((mut response, limit)) = taken else { return Ok(RelayReply::ClientLeft) };
        let Ok(chunk) = timeout(limit, response.next()).await else { return Ok(RelayReply::TimedOut) };
        let Some(chunk) = chunk else { return Ok(RelayReply::End) };
        let mut bytes = Vec::from(chunk.map_err(plain_cause)?);
        // A stream that has run ahead costs one step for all that is waiting, and not one for each event.
        while bytes.len() < GATHERED_BYTES {
            // The connection's task hands over one chunk at a time.
            tokio::task::yield_now().await;
            let Some(Some(Ok(more))) = Pin::new(&mut response).next_if(Result::is_ok).now_or_never() else { break };
            bytes.extend_from_slice(&more);
        }
        *self.response() = Some((response, limit));
        Ok(RelayReply::Data(bytes))
    }

    fn response(&self) -> MutexGuard<'_, Option<(Response, Duration)>> {
        self.response.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

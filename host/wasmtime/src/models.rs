//! Calls to models' servers over HTTP.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures_util::future::OptionFuture;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue, RETRY_AFTER};
use reqwest::{Client, Method, RequestBuilder};
use safety_stack_engine::{
    Backend, Credential, MAX_RESPONSE_BYTES, ModelCall, ModelLayer, ModelOutcome, ModelReply, ModelTarget, SetupError,
};
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use crate::capabilities::Unavailable;
use crate::clock::now;
use crate::family::Family;
use crate::http_client::{self, plain_cause};
use crate::model_bounds::Bounds;
use crate::model_load::{Counted, Load};
use crate::{Models, Started};

/// How long past its timeout a call that was sent still counts against the bounds, if never answered.
const ABANDONED_CALL_CAP: Duration = Duration::from_secs(60);

/// Sends each layer's calls to its backends, within each one's bounds.
///
/// A server goes on working when its client gives up. So a call that times out or is cancelled counts
/// against the bounds until the server answers, or for a minute more. One still queued is never sent.
pub struct HttpModels {
    endpoints: HashMap<ModelLayer, Vec<Arc<Endpoint>>>,
}

struct Endpoint {
    url: String,
    direct: bool,
    credential: HeaderMap,
    bounds: Bounds,
    load: Load,
    /// Tier 1's calls join the queue one at a time, so that new requests cannot starve the later layers of older ones.
    entrance: Option<Mutex<()>>,
    client: OnceLock<Result<Client, String>>,
}

impl HttpModels {
    /// Reads each backend's key through `variable`. Nothing connects until the first call.
    pub fn new(backends: &[Backend], variable: impl Fn(&str) -> Option<String>) -> Result<Self, SetupError> {
        Self::within(&Family::default(), backends, variable)
    }

    pub(crate) fn within(
        family: &Family,
        backends: &[Backend],
        variable: impl Fn(&str) -> Option<String>,
    ) -> Result<Self, SetupError> {
        let mut endpoints: HashMap<_, Vec<_>> = HashMap::new();
        for backend in backends {
            let bounds = family.model_bounds.at(&backend.url, backends);
            let load = family.model_loads.at(&backend.url, backend.max_calls);
            let mut credential = HeaderMap::new();
            if let Some(wanted) = &backend.credential {
                let (name, value) = credential_header(backend.layer, wanted, variable(&wanted.variable))?;
                credential.insert(name, value);
            }
            let (url, direct) = (backend.url.clone(), backend.direct);
            let entrance = (backend.layer == ModelLayer::Tier1).then(Mutex::default);
            let endpoint = Endpoint { url, direct, credential, bounds, load, entrance, client: OnceLock::new() };
            endpoints.entry(backend.layer).or_default().push(Arc::new(endpoint));
        }
        Ok(Self { endpoints })
    }

    /// Makes one GET to a layer's server, outside its bounds. This is for diagnosis.
    pub async fn get(&self, target: &ModelTarget, path: &str, limit: Duration) -> ModelOutcome {
        let endpoint = self.endpoint(target.layer, target.number).ok_or_else(|| no_backend(target.layer));
        match endpoint.and_then(|endpoint| endpoint.request(Method::GET, path)) {
            Ok(request) => timeout(limit, exchange(request)).await.unwrap_or(ModelOutcome::TimedOut),
            Err(cause) => ModelOutcome::Unreachable(cause),
        }
    }

    fn endpoint(&self, layer: ModelLayer, number: u32) -> Option<&Arc<Endpoint>> {
        self.endpoints.get(&layer)?.get(number as usize)
    }
}

impl Models for HttpModels {
    fn ask(&self, layer: ModelLayer, call: ModelCall) -> Started<ModelReply> {
        let Some(endpoint) = self.endpoint(layer, call.backend).cloned() else {
            return Unavailable(no_backend(layer)).ask(layer, call);
        };
        let started = Instant::now();
        let deadline = started + Duration::from_millis(call.timeout_ms.into());
        let counted = endpoint.load.count();
        Box::pin(async move {
            let outcome = match timeout_at(deadline, endpoint.post(call, deadline, counted)).await {
                Ok(outcome) => outcome.unwrap_or_else(ModelOutcome::Unreachable),
                Err(_) => ModelOutcome::TimedOut,
            };
            endpoint.load.note(&outcome);
            ModelReply { outcome, elapsed_ms: milliseconds(started.elapsed()) }
        })
    }

    fn rank(&self, layer: ModelLayer) -> Vec<u32> {
        let endpoints = self.endpoints.get(&layer).into_iter().flatten();
        // Ties fall at random, or requests that arrive together would all choose alike.
        let standings =
            endpoints.zip(0..).map(|(endpoint, number)| (endpoint.load.standing(), fastrand::u32(..), number));
        BTreeSet::from_iter(standings).into_iter().map(|(.., number)| number).collect()
    }
}

impl Endpoint {
    async fn post(&self, call: ModelCall, deadline: Instant, counted: Counted) -> Result<ModelOutcome, String> {
        let mut request = self.request(Method::POST, &call.path)?.body(call.body);
        for (name, value) in call.headers {
            request = request.header(name, value);
        }
        if call.delay_ms > 0 {
            sleep(Duration::from_millis(call.delay_ms.into())).await;
        }
        // Under overload a call would otherwise be sent with too little time left, and the server's work be wasted.
        let patience = deadline.saturating_duration_since(Instant::now()) / 2;
        let entering = OptionFuture::from(self.entrance.as_ref().map(Mutex::lock));
        let Ok(turn) = timeout(patience, entering).await else { return Ok(ModelOutcome::TimedOut) };
        let permits = self.bounds.admit(call.tokens).await.ok_or("the client has shut down")?;
        drop(turn);
        if Instant::now() >= deadline {
            return Ok(ModelOutcome::TimedOut);
        }
        // A task of its own, so that the permits outlive this future.
        let sent = tokio::spawn(async move {
            let outcome = timeout_at(deadline + ABANDONED_CALL_CAP, exchange(request)).await;
            drop((permits, counted));
            outcome.unwrap_or(ModelOutcome::TimedOut)
        });
        sent.await.map_err(|_| "the call was aborted".into())
    }

    fn request(&self, method: Method, path: &str) -> Result<RequestBuilder, String> {
        let client =
            self.client.get_or_init(|| http_client::build(&self.url, self.direct)).as_ref().map_err(Clone::clone)?;
        Ok(client.request(method, format!("{}{path}", self.url)).headers(self.credential.clone()))
    }
}

fn credential_header(
    layer: ModelLayer,
    credential: &Credential,
    key: Option<String>,
) -> Result<(HeaderName, HeaderValue), SetupError> {
    let value = credential.value(layer, key.as_deref())?;
    let header = HeaderName::try_from(&credential.header).ok().zip(HeaderValue::try_from(value).ok());
    let (name, mut value) = header.ok_or_else(|| SetupError(format!("the header for {layer}'s key is not valid")))?;
    value.set_sensitive(true);
    Ok((name, value))
}

async fn exchange(request: RequestBuilder) -> ModelOutcome {
    let outcome = async {
        let mut response = request.send().await.map_err(plain_cause)?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(plain_cause)? {
            if body.len() + chunk.len() > MAX_RESPONSE_BYTES {
                return Err(format!("the response is larger than {} MiB", MAX_RESPONSE_BYTES >> 20));
            }
            body.extend_from_slice(&chunk);
        }
        let retry_after = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok());
        Ok(ModelOutcome::response(response.status().as_u16(), retry_after, now(), body))
    };
    outcome.await.unwrap_or_else(ModelOutcome::Unreachable)
}

fn no_backend(layer: ModelLayer) -> String {
    format!("{layer} has no backend")
}

fn milliseconds(duration: Duration) -> u32 {
    duration.as_millis().try_into().unwrap_or(u32::MAX)
}

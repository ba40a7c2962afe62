//! One host, deployed three ways, and all that surrounds it.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex};

use anyhow::{Result, ensure};
use axum::body::{Body, Bytes};
use hyper::{Request, Response};
use reqwest::{Client, RequestBuilder};
use safety_stack_host_tests::{Deployment, Host, Mock, Running, Server, client, model_says, variables};
use serde_json::json;

use crate::calling::{Call, Reply};
use crate::upstream::{FORBIDDEN, Upstream};

pub const CHAT: &str = "/v1/chat/completions";
pub const SMALL_LIMIT: usize = 4096;
/// The models flag any prompt that has this in it.
pub const FLAGGED: &str = "marzipan";

#[derive(Clone, Copy)]
pub enum Site {
    Offline,
    /// Another instance with the same policy and key, which reads only small requests.
    Twin,
    Production,
}

pub struct Stage {
    pub client: Client,
    pub upstream: Arc<Upstream>,
    pub services: Arc<Services>,
    /// Every id that a response has carried.
    pub ids: Mutex<Vec<String>>,
    running: Running,
    _mocks: [Mock; 2],
}

/// The models, and the way to the server.
pub struct Services {
    pub server: Server,
    pub are_models_down: AtomicBool,
    /// So many more records are taken, and then none.
    pub appends_left: AtomicUsize,
}

impl Services {
    async fn respond(self: Arc<Self>, request: Request<Bytes>) -> Result<Response<Body>> {
        let path = request.uri().path().to_owned();
        if path.starts_with("/api/v1/") {
            let take_one = || self.appends_left.fetch_update(SeqCst, SeqCst, |left| left.checked_sub(1)).is_ok();
            ensure!(!path.ends_with("/append") || take_one(), "the server is down");
            return self.server.pass_on(&path, request).await;
        }
        ensure!(!self.are_models_down.load(SeqCst), "the models are down");
        model_says(if String::from_utf8_lossy(request.body()).contains(FLAGGED) { "Yes" } else { "No" })
    }
}

impl Stage {
    pub fn start(host: &dyn Host) -> Self {
        let (server, upstream) = (Server::start(1).unwrap(), Arc::new(Upstream::default()));
        let services = Arc::new(Services { server, are_models_down: false.into(), appends_left: 0.into() });
        let (for_api, for_services) = (upstream.clone(), services.clone());
        let api = Mock::start(move |request| for_api.clone().respond(request)).unwrap();
        let others = Mock::start(move |request| for_services.clone().respond(request)).unwrap();

        let offline = format!(
            "offline = true\npolicy.patterns = [{{id = 'codes', pattern = '{FORBIDDEN}', action = 'block'}}, \
             {{id = 'refund', pattern = 'refund', action = 'escalate'}}]"
        );
        let twin = format!("{offline}\nlimits.request_bytes = {SMALL_LIMIT}");
        let production = format!("environment = 'production'\nguardian.url = '{}'", others.url);
        let deployments = [offline, twin, production].map(|config| Deployment {
            bundle: services.server.bundle(&config).unwrap(),
            variables: variables(&others.url, &services.server.keys[0]),
            upstream: Some(api.url.clone()),
        });
        let running = host.start(&deployments).unwrap();
        Self { client: client().unwrap(), upstream, services, ids: Mutex::default(), running, _mocks: [api, others] }
    }

    /// Mends whatever is down, and forgets what the upstream was sent.
    pub fn reset(&self) {
        self.services.are_models_down.store(false, SeqCst);
        self.services.appends_left.store(usize::MAX, SeqCst);
        self.upstream.requests.lock().unwrap().clear();
    }

    pub fn url(&self, site: Site, path: &str) -> String {
        format!("{}{path}", self.running.urls[site as usize].as_ref().unwrap())
    }

    pub fn post(&self, site: Site, path: &str, body: impl Into<reqwest::Body>) -> RequestBuilder {
        self.client.post(self.url(site, path)).header("content-type", "application/json").body(body)
    }

    /// Sends a request and reads all of its response, which must be as long as it says.
    pub async fn send(&self, request: RequestBuilder) -> Reply {
        let reply = request.reply().await;
        self.ids.lock().unwrap().extend(["id", "answer-id"].iter().filter_map(|name| reply.ours(name)).map(Into::into));
        reply
    }

    pub async fn ask(&self, site: Site, model: &str, text: &str) -> Reply {
        self.send(self.post(site, CHAT, chat(model, text, false))).await
    }

    /// The one request that the upstream has got, which stated its true length.
    #[track_caller]
    pub fn forwarded(&self) -> Request<Bytes> {
        let mut requests = std::mem::take(&mut *self.upstream.requests.lock().unwrap());
        assert_eq!(requests.len(), 1, "{requests:?}");
        let request = requests.remove(0);
        assert_eq!(request.headers()["content-length"], request.body().len().to_string());
        request
    }

    #[track_caller]
    pub fn assert_nothing_forwarded(&self) {
        let requests = self.upstream.requests.lock().unwrap().clone();
        assert!(requests.is_empty(), "{requests:?}");
    }

    pub async fn assert_recovers(&self, site: Site) {
        self.reset();
        assert_eq!(self.ask(site, "echo", "Are you there?").await.answer(), "Are you there?");
        self.forwarded();
    }
}

/// A request's body, spaced as no serialiser would space it.
pub fn chat(model: &str, text: &str, is_stream: bool) -> String {
    format!(
        r#"{{ "model":"{model}", "stream": {is_stream},"messages":[{{"role":"user","content":{}}}] }}"#,
        json!(text)
    )
}

impl Reply {
    /// One of the proxy's own headers, which comes at most once.
    #[track_caller]
    pub fn ours(&self, name: &str) -> Option<&str> {
        let mut values = self.headers.get_all(format!("x-safety-stack-{name}")).into_iter();
        let first = values.next();
        assert!(values.next().is_none(), "{self:?}");
        first.map(|value| value.to_str().unwrap())
    }

    #[track_caller]
    pub fn answer(&self) -> String {
        assert_eq!(self.status, 200, "{self:?}");
        self.json()["choices"][0]["message"]["content"].as_str().unwrap().into()
    }

    #[track_caller]
    pub fn fails(&self, status: u16, code: &str) {
        assert_eq!((self.status, self.json()["error"]["code"].as_str()), (status, Some(code)), "{self:?}");
    }
}

//! Exchanges with a scripted upstream, model and client.

mod chunking;
mod context;
mod dialects;
mod masking;
mod refusals;
mod scripts;

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::task::{Context, Poll, Waker};

use serde_json::{Value, json};

use crate::request::Api;
use crate::*;

const APIS: [Api; 3] = [Api::Chat, Api::Responses, Api::Messages];
/// The scripted models fail any text that holds this.
const WICKED: &str = "wicked";

#[derive(Default)]
struct Trace {
    forwarded: Option<Forward>,
    head: Head,
    /// Each delivery, with how many reads and records came before it.
    deliveries: Vec<(usize, usize, String)>,
    is_complete: bool,
    reads: usize,
    records: Vec<Value>,
    prompts: Vec<String>,
}

impl Trace {
    fn body(&self) -> String {
        self.deliveries.iter().map(|(.., text)| text.as_str()).collect()
    }

    fn sent(&self) -> String {
        self.forwarded.as_ref().map(|request| String::from_utf8_lossy(&request.body).into()).unwrap_or_default()
    }

    fn verdicts(&self) -> Vec<&str> {
        self.records.iter().map(|record| record["decision"].as_str().unwrap()).collect()
    }
}

struct Proxy {
    engine: Engine,
    headers: Vec<(String, String)>,
    /// Appends fail from this many on.
    room_in_log: usize,
    state: RefCell<BTreeMap<String, Vec<u8>>>,
    upstream: RefCell<VecDeque<RelayReply>>,
    trace: RefCell<Trace>,
}

impl Proxy {
    fn offline(settings: &str) -> Self {
        Self::new(&format!("offline = true\n{settings}"), None)
    }

    fn new(settings: &str, profile: Option<&str>) -> Self {
        let mut settings: Settings = toml::from_str(settings).unwrap();
        profile.into_iter().for_each(|name| settings.use_profile(name).unwrap());
        let engine = Engine::new(Setup { settings, content_key: vec![7; 32], ..Setup::default() }).unwrap();
        let (headers, state, upstream, trace) = Default::default();
        Self { engine, headers, room_in_log: usize::MAX, state, upstream, trace }
    }

    fn with_header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    fn post(&self, api: Api, body: &Value, upstream: Vec<RelayReply>) -> Trace {
        let path = [(Api::Chat, "/v1/chat/completions"), (Api::Responses, "/v1/responses")];
        let path = path.iter().find(|(known, _)| *known == api).map_or("/v1/messages", |(_, path)| path);
        self.send("POST", path, &body.to_string(), upstream)
    }

    fn send(&self, method: &str, target: &str, body: &str, upstream: Vec<RelayReply>) -> Trace {
        let headers = self.headers.clone();
        let client = ClientRequest { method: method.into(), target: target.into(), headers, body: Some(body.into()) };
        let job = Job { id: "first".into(), time: 1.0, mode: Mode::Check, input: Input::Exchange(client) };
        self.upstream.replace(upstream.into());
        let outcome = std::pin::pin!(self.engine.evaluate(self, job)).poll(&mut Context::from_waker(Waker::noop()));
        assert!(matches!(outcome, Poll::Ready(_)));
        self.trace.take()
    }
}

impl Capabilities for Proxy {
    async fn perform(&self, call: Call) -> Reply {
        let trace = &mut *self.trace.borrow_mut();
        let next = || Reply::Relay(self.upstream.borrow_mut().pop_front().unwrap_or(RelayReply::End));
        match call {
            Call::Relay(RelayCall::Forward(request)) => {
                trace.forwarded = Some(request);
                next()
            }
            Call::Relay(RelayCall::Read) => {
                trace.reads += 1;
                next()
            }
            Call::Relay(RelayCall::Deliver(Delivery { head, body, is_last })) => {
                assert!(!trace.is_complete && head.is_some() == trace.deliveries.is_empty());
                trace.head = head.unwrap_or(trace.head.clone());
                trace.deliveries.push((trace.reads, trace.records.len(), String::from_utf8(body).unwrap()));
                trace.is_complete = is_last;
                Reply::Relay(RelayReply::Sent)
            }
            Call::Relay(RelayCall::Stamp) => Reply::Relay(RelayReply::Stamp("second".into(), 2.0)),
            Call::Audit(_) if trace.records.len() >= self.room_in_log => Reply::Audit(Err("the disk is full".into())),
            Call::Audit(leaf) => {
                trace.records.push(serde_json::from_slice(&leaf).unwrap());
                Reply::Audit(Ok(()))
            }
            Call::State(StateCall::Push { key, value, .. }) => {
                Reply::State(Ok(Vec::from_iter(self.state.borrow_mut().insert(key, value))))
            }
            Call::State(StateCall::Get(key) | StateCall::Take(key)) => {
                Reply::State(Ok(Vec::from_iter(self.state.borrow().get(&key).cloned())))
            }
            Call::Review(_) => Reply::Review(Ok(Held::Waiting("review".into()))),
            Call::Rank(_) => Reply::Ranking(Vec::new()),
            Call::Model(_, call) => {
                let prompt = String::from_utf8(call.body).unwrap();
                let word = if prompt.contains(WICKED) { "Yes" } else { "No" };
                let token = json!({"token": word, "logprob": -0.001});
                let logprobs = [json!({"token": word, "logprob": -0.001, "top_logprobs": [token]})];
                let body =
                    json!({"message": {"content": word}, "done": true, "done_reason": "stop", "logprobs": logprobs});
                trace.prompts.extend((call.path == "/api/chat").then_some(prompt));
                let outcome =
                    ModelOutcome::Response { status: 200, retry_after_ms: None, body: body.to_string().into() };
                Reply::Model(ModelReply { outcome, elapsed_ms: 1 })
            }
            Call::Fetch(_) | Call::Plugin(..) => panic!("no test needs this"),
        }
    }
}

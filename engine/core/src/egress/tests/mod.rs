//! The policy, against a fake resolver and connector. Nothing here can open a socket.

mod addresses;
mod exchanges;
mod requests;
mod runs;
mod settings;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::pin::pin;
use std::task::{Context, Poll, Waker};

use serde_json::Value;

use super::{Attempt, Origin, fetch};
use crate::{
    Call, Capabilities, Engine, FetchCall, FetchRequest, Fetched, Inbound, Outbound, PUBLIC_SUFFIXES, Rejected, Reply,
    Setup, SetupError, StateCall,
};

const PUBLIC: &str = "93.184.215.14";

fn engine(egress: &str) -> Result<Engine, SetupError> {
    let settings = toml::from_str(&format!("[egress]\n{egress}")).unwrap();
    Engine::new(Setup {
        settings,
        content_key: vec![7; 32],
        public_suffixes: PUBLIC_SUFFIXES.into(),
        ..Setup::default()
    })
}

struct World {
    engine: Engine,
    time: Cell<f64>,
    answers: RefCell<Vec<String>>,
    response: RefCell<Inbound>,
    state: RefCell<BTreeMap<String, Vec<Vec<u8>>>>,
    calls: RefCell<Vec<Call>>,
    is_broken: Cell<fn(&Call) -> bool>,
}

impl World {
    fn new() -> Self {
        Self::with("enabled = true\nallow = ['example.com', '*.example.com', 'example.org:8443']")
    }

    fn with(egress: &str) -> Self {
        Self {
            engine: engine(egress).unwrap(),
            time: Cell::new(0.0),
            answers: RefCell::new(vec![PUBLIC.into()]),
            response: RefCell::new(Inbound { status: 200, headers: Vec::new(), body: b"Hello".into() }),
            state: RefCell::default(),
            calls: RefCell::default(),
            is_broken: Cell::new(|_| false),
        }
    }

    fn origin(&self) -> Origin<'static> {
        Origin { id: "f1", time: self.time.get(), plugin: None }
    }

    fn try_fetch(&self, request: &FetchRequest) -> Result<Fetched, Rejected> {
        match pin!(fetch(&self.engine, self, self.origin(), request)).poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(outcome) => outcome,
            Poll::Pending => panic!("nothing here waits"),
        }
    }

    fn get(&self, url: &str) -> Fetched {
        self.try_fetch(&FetchRequest::get(url)).unwrap()
    }

    fn judge(&self, request: &FetchRequest) -> String {
        rule(&Attempt::new(&self.engine, self.origin(), request).dry_run::<World>()).into()
    }

    fn resolves_to(&self, answers: &str) {
        self.answers.replace(answers.split_whitespace().map(String::from).collect());
    }

    fn sent(&self) -> Vec<Outbound> {
        let sent = |call: &Call| if let Call::Fetch(FetchCall::Send(sent)) = call { Some(sent.clone()) } else { None };
        self.calls.borrow().iter().filter_map(sent).collect()
    }

    fn records(&self) -> Vec<Value> {
        let record = |call: &Call| if let Call::Audit(leaf) = call { serde_json::from_slice(leaf).ok() } else { None };
        self.calls.borrow().iter().filter_map(record).collect()
    }

    fn apply(&self, call: StateCall) -> Vec<Vec<u8>> {
        let mut state = self.state.borrow_mut();
        match call {
            StateCall::Get(key) => state.get(&key).cloned().unwrap_or_default(),
            StateCall::Take(key) => state.remove(&key).unwrap_or_default(),
            StateCall::Push { key, value, keep, .. } => {
                let values = state.entry(key).or_default();
                let before = values.clone();
                values.push(value);
                values.drain(..values.len().saturating_sub(keep as usize));
                before
            }
        }
    }
}

impl Capabilities for World {
    async fn perform(&self, call: Call) -> Reply {
        self.calls.borrow_mut().push(call.clone());
        let works = if self.is_broken.get()(&call) { Err("it is down".to_string()) } else { Ok(()) };
        match call {
            Call::Audit(_) => Reply::Audit(works),
            Call::State(call) => Reply::State(works.map(|()| self.apply(call))),
            Call::Fetch(FetchCall::Resolve { .. }) => Reply::Resolved(works.map(|()| self.answers.borrow().clone())),
            Call::Fetch(FetchCall::Send(_)) => Reply::Received(works.map(|()| self.response.borrow().clone())),
            other => panic!("a fetch has no use for {other:?}"),
        }
    }
}

/// The rule that stopped a fetch, without `egress.`, or `ok`.
fn rule(fetched: &Fetched) -> &str {
    if fetched.decision.stops() { fetched.applied_rules[0].trim_start_matches("egress.") } else { "ok" }
}

fn with_header(name: &str, value: &str) -> FetchRequest {
    FetchRequest { headers: vec![(name.into(), value.into())], ..FetchRequest::get("https://example.com/") }
}

fn with_body(body: impl Into<Vec<u8>>) -> FetchRequest {
    FetchRequest { method: "POST".into(), body: body.into(), ..FetchRequest::get("https://example.com/") }
}

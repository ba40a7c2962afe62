//! A host that answers from a script and keeps what it is given. It has no socket, file or clock.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::task::{Context, Poll, Waker};

use safety_stack_engine::*;
use serde_json::Value;

/// [`engine`] blocks any text that holds this, so it must never get through. With its `@`, it is no id or keyword.
pub const FORBIDDEN: &str = "ZQ@VETO";

pub fn setup(settings: Settings, documents: Vec<Document>) -> Setup {
    let plugins = settings.plugins.keys().map(|name| (name.clone(), String::new())).collect();
    let public_suffixes = if settings.egress.has_wildcards() { PUBLIC_SUFFIXES.into() } else { String::new() };
    Setup { settings, documents, plugins, content_key: vec![7; 32], public_suffixes, ..Setup::default() }
}

/// `settings` are TOML.
pub fn engine(settings: &str) -> Engine {
    let settings = format!("{settings}\n[[policy.patterns]]\nid = 'forbidden'\npattern = '{FORBIDDEN}'");
    Engine::new(setup(toml::from_str(&settings).unwrap(), Vec::new())).unwrap()
}

#[derive(Default)]
pub struct Script {
    pub upstream: VecDeque<RelayReply>,
    /// Given in turn, again and again.
    pub models: VecDeque<ModelOutcome>,
    pub inbound: Option<Inbound>,
    pub forwarded: Option<Forward>,
    pub sent: Option<Outbound>,
    pub delivered: Vec<u8>,
    pub is_open: bool,
    pub is_complete: bool,
    pub records: Vec<Value>,
    pub state: BTreeMap<String, Vec<Vec<u8>>>,
}

impl Script {
    /// Nothing in a script fails, so there is always a decision.
    pub fn run(&mut self, engine: &Engine, input: Input) -> Decided {
        let (host, job) = (Scripted(RefCell::new(self)), Job { id: "a".into(), time: 1.0, mode: Mode::Check, input });
        let outcome = std::pin::pin!(engine.evaluate(&host, job)).poll(&mut Context::from_waker(Waker::noop()));
        let Poll::Ready(Ok(decided)) = outcome else { panic!("there is no decision: {outcome:?}") };
        decided
    }

    pub fn decide(&mut self, engine: &Engine, input: Input) -> Decision {
        let Decided { verdict, json, .. } = self.run(engine, input);
        let decision: Decision = serde_json::from_slice(&json).unwrap();
        assert!(decision.decision == verdict && !json.contains(&b'\n'));
        assert!(!decision.reason_codes.contains(&ReasonCode::EngineFailure), "{}", decision.rationale);
        decision
    }

    fn answer(&mut self, call: Call) -> Reply {
        match call {
            Call::Audit(leaf) => {
                assert!(!leaf.contains(&b'\n') && !is_forbidden(&leaf), "{}", leaf.escape_ascii());
                self.records.push(serde_json::from_slice(&leaf).unwrap());
                Reply::Audit(Ok(()))
            }
            Call::Model(_, call) => {
                serde_json::from_slice::<Value>(&call.body).unwrap();
                self.models.extend(self.models.front().cloned());
                Reply::Model(ModelReply {
                    outcome: self.models.pop_front().unwrap_or(ModelOutcome::TimedOut),
                    elapsed_ms: 1,
                })
            }
            Call::Rank(_) => Reply::Ranking(Vec::new()),
            Call::State(call) => Reply::State(Ok(self.recall(call))),
            Call::Review(call) => {
                if let ReviewCall::Hold(escalation) = call {
                    serde_json::from_str::<ReviewView>(&escalation.view).unwrap();
                }
                Reply::Review(Ok(Held::Waiting("review".into())))
            }
            Call::Fetch(FetchCall::Resolve { .. }) => Reply::Resolved(Ok(vec!["93.184.215.14".into()])),
            Call::Fetch(FetchCall::Send(outbound)) => {
                self.sent = Some(outbound);
                Reply::Received(self.inbound.clone().ok_or_else(String::new))
            }
            Call::Plugin(..) => Reply::Plugin(Ok(plugin::Outcome::Done(Vec::new(), Vec::new()))),
            Call::Relay(call) => Reply::Relay(self.relay(call)),
        }
    }

    fn recall(&mut self, call: StateCall) -> Vec<Vec<u8>> {
        match call {
            StateCall::Get(key) => self.state.get(&key).cloned().unwrap_or_default(),
            StateCall::Take(key) => self.state.remove(&key).unwrap_or_default(),
            StateCall::Push { key, value, .. } => {
                let before = self.recall(StateCall::Get(key.clone()));
                self.state.entry(key).or_default().push(value);
                before
            }
        }
    }

    fn relay(&mut self, call: RelayCall) -> RelayReply {
        match call {
            RelayCall::Forward(request) => self.forwarded = Some(request),
            RelayCall::Read => {}
            RelayCall::Stamp => return RelayReply::Stamp("b".into(), 2.0),
            RelayCall::Deliver(Delivery { head, body, is_last }) => {
                assert!(!self.is_complete && (head.is_none() || !self.is_open), "a delivery is out of order");
                self.delivered.extend(body);
                (self.is_open, self.is_complete) = (true, is_last);
                return RelayReply::Sent;
            }
        }
        self.upstream.pop_front().unwrap_or(RelayReply::End)
    }
}

struct Scripted<'a>(RefCell<&'a mut Script>);

impl Capabilities for Scripted<'_> {
    async fn perform(&self, call: Call) -> Reply {
        self.0.borrow_mut().answer(call)
    }
}

pub fn is_forbidden(bytes: impl AsRef<[u8]>) -> bool {
    String::from_utf8_lossy(bytes.as_ref()).contains(FORBIDDEN)
}

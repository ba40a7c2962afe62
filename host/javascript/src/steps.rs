//! What passes to and from JavaScript. `package/src/needs.ts` is the other side.

use safety_stack_embedded::engine::{Call, ClientRequest, Decided, Delivery, Forward, Head, Input, Mode, Rejected};
use safety_stack_embedded::engine::{RelayCall, RelayReply, Reply, StateValue};
use safety_stack_embedded::{Answer, Evaluation, HttpOutcome, HttpRequest, Need, Next, Runtime};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};

const WRONG_SHAPE: &str = "the store's answer has the wrong shape";

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Task {
    Judge { is_scan: bool, form: Form },
    Exchange { method: String, target: String, headers: Vec<(String, String)>, is_whole: bool },
    Trapped { is_scan: bool, cause: String },
    Stream,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Form {
    Text,
    Request,
    TooLarge,
}

impl Task {
    pub fn start(self, runtime: &Runtime, body: Vec<u8>) -> Evaluation {
        let (is_scan, input) = match self {
            Self::Exchange { method, target, headers, is_whole } => {
                return runtime.serve(ClientRequest { method, target, headers, body: is_whole.then_some(body) });
            }
            Self::Judge { is_scan, form: Form::Text } => (is_scan, Input::Text(body)),
            Self::Judge { is_scan, form: Form::Request } => (is_scan, Input::Request(body)),
            Self::Judge { is_scan, form: Form::TooLarge } => (is_scan, Input::TooLarge),
            Self::Trapped { is_scan, cause } => (is_scan, Input::Trapped(cause)),
            Self::Stream => (false, Input::TextStream(body)),
        };
        runtime.evaluate(if is_scan { Mode::Scan } else { Mode::Check }, input)
    }
}

/// The kind of need that is being answered.
#[derive(Clone, Copy)]
pub(crate) enum Awaited {
    Nothing,
    Http,
    Audit,
    State,
    Review,
    Relay,
}

/// A step as JSON, with its bytes.
pub(crate) fn describe(next: Next) -> (Value, Vec<u8>, Awaited) {
    let rejected = |cause: &str| (json!({"kind": "rejected", "cause": cause}), Vec::new(), Awaited::Nothing);
    let call = match next {
        Next::Done(Ok(Decided { json, failures, .. })) => {
            return (json!({"kind": "decided", "failures": failures}), json, Awaited::Nothing);
        }
        Next::Done(Err(Rejected(cause))) => return rejected(&cause),
        Next::Needs(Need::Http(HttpRequest {
            url, headers, body, delay_ms, timeout_ms, max_response_bytes, ..
        })) => {
            let need = json!({
                "kind": "http", "url": url, "headers": headers, "delay_ms": delay_ms, "timeout_ms": timeout_ms,
                "max_response_bytes": max_response_bytes,
            });
            return (need, body, Awaited::Http);
        }
        Next::Needs(Need::Call(call)) => call,
    };
    match call {
        Call::Audit(leaf) => (json!({"kind": "audit"}), leaf, Awaited::Audit),
        Call::State(call) => (json!({"kind": "state", "call": call}), Vec::new(), Awaited::State),
        Call::Review(call) => (json!({"kind": "review", "call": call}), Vec::new(), Awaited::Review),
        Call::Relay(RelayCall::Forward(Forward { method, url, headers, body, timeout_ms })) => {
            let need =
                json!({"kind": "forward", "method": method, "url": url, "headers": headers, "timeout_ms": timeout_ms});
            (need, body, Awaited::Relay)
        }
        Call::Relay(RelayCall::Read) => (json!({"kind": "read"}), Vec::new(), Awaited::Relay),
        Call::Relay(RelayCall::Deliver(Delivery { head, body, is_last })) => {
            let head = head.map(|Head { status, headers }| json!({"status": status, "headers": headers}));
            (json!({"kind": "deliver", "head": head, "is_last": is_last}), body, Awaited::Relay)
        }
        Call::Model(..) | Call::Rank(_) | Call::Fetch(_) | Call::Plugin(..) | Call::Relay(RelayCall::Stamp) => {
            rejected("the engine asked for what this host cannot do")
        }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Response { status: u16, retry_after: Option<String> },
    Stored(Box<RawValue>),
    Head { status: u16, headers: Vec<(String, String)> },
    Failed(String),
    TimedOut,
    NoUpstream,
    Data,
    End,
    Sent,
    ClientLeft,
}

impl Awaited {
    /// An answer that cannot be read is a failure.
    pub fn answer(self, json: &str, body: Vec<u8>) -> Answer {
        let outcome = serde_json::from_slice(json.as_bytes()).unwrap_or_else(|_| Outcome::Failed(WRONG_SHAPE.into()));
        Answer::Call(match self {
            Self::Http | Self::Nothing => return Answer::Http(outcome.http(body)),
            Self::Audit => Reply::Audit(outcome.stored()),
            Self::State => Reply::State(
                outcome.stored().map(|values: Vec<StateValue>| values.into_iter().map(|value| value.0).collect()),
            ),
            Self::Review => Reply::Review(outcome.stored()),
            Self::Relay => Reply::Relay(outcome.relay(body)),
        })
    }
}

impl Outcome {
    fn http(self, body: Vec<u8>) -> HttpOutcome {
        match self {
            Self::Response { status, retry_after } => HttpOutcome::Response { status, retry_after, body },
            Self::TimedOut => HttpOutcome::TimedOut,
            other => HttpOutcome::Failed(other.cause()),
        }
    }

    fn stored<T: DeserializeOwned>(self) -> Result<T, String> {
        match self {
            Self::Stored(value) => serde_json::from_slice(value.get().as_bytes()).map_err(|_| WRONG_SHAPE.into()),
            other => Err(other.cause()),
        }
    }

    fn relay(self, body: Vec<u8>) -> RelayReply {
        match self {
            Self::Head { status, headers } => RelayReply::Head(Head { status, headers }),
            Self::Data => RelayReply::Data(body),
            Self::End => RelayReply::End,
            Self::Sent => RelayReply::Sent,
            Self::TimedOut => RelayReply::TimedOut,
            Self::NoUpstream => RelayReply::NoUpstream,
            Self::ClientLeft => RelayReply::ClientLeft,
            other => RelayReply::Failed(other.cause()),
        }
    }

    fn cause(self) -> String {
        match self {
            Self::Failed(cause) => cause,
            _ => "the host answered with the wrong kind of reply".into(),
        }
    }
}

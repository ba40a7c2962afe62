//! The response to the client: what has been sent, and how a refusal is worded from there.

use serde_json::{Value, json};

use super::headers::Labels;
use super::history::refusal_id;
use super::wire::{self, Progress};
use super::{Delivery, Head, RelayCall, RelayReply, Route};
use crate::capabilities::Calls;
use crate::request::Api;
use crate::settings::RefusalStyle;
use crate::{Capabilities, Decision, ReasonCode, Verdict};

pub(super) struct Outlet<'a, C> {
    capabilities: &'a C,
    api: Api,
    route: Route,
    style: RefusalStyle,
    /// Goes out with the first bytes.
    pub head: Option<Head>,
    is_open: bool,
    pub is_stream: bool,
    /// Whether the client has been sent any of the answer's text.
    pub has_text: bool,
    /// The response that the request goes on from, as the provider knows it.
    pub previous: Option<String>,
    pub progress: Progress,
    pub labels: Labels,
    /// For the host's log.
    pub failures: Vec<String>,
}

impl<'a, C: Capabilities> Outlet<'a, C> {
    pub(super) fn new(capabilities: &'a C, api: Api, route: Route, style: RefusalStyle) -> Self {
        let (head, is_open, is_stream, has_text, previous, progress, labels, failures) = Default::default();
        Self {
            capabilities,
            api,
            route,
            style,
            head,
            is_open,
            is_stream,
            has_text,
            previous,
            progress,
            labels,
            failures,
        }
    }

    /// Notes what the request says of the answer that the client expects.
    pub(super) fn expect(&mut self, is_stream: bool, model: Option<&str>, previous: Option<&str>) {
        (self.is_stream, self.previous) = (is_stream, previous.map(Into::into));
        self.progress.model = model.unwrap_or_default().into();
    }

    /// Returns whether the client is still there.
    pub(super) async fn send(&mut self, body: Vec<u8>, is_last: bool) -> bool {
        let mut head = self.head.take().filter(|_| !std::mem::replace(&mut self.is_open, true));
        head.iter_mut().for_each(|head| head.headers.extend(self.labels.headers()));
        self.capabilities.relay(RelayCall::Deliver(Delivery { head, body, is_last })).await == RelayReply::Sent
    }

    /// An outage or a mistake in the request is an error in either style, so that the client can act on it.
    pub(super) async fn refuse(&mut self, decision: &Decision) {
        let guidance = decision.guidance.as_deref().unwrap_or_default();
        let has = |code| decision.reason_codes.first() == Some(&code);
        let (status, code, message) = match decision.decision {
            _ if decision.retryable == Some(true) => (503, "safety_check_unavailable", guidance),
            _ if self.route == Route::Unknown => (404, "unknown_route", decision.rationale.as_str()),
            _ if has(ReasonCode::InputTooLarge) => (413, "input_too_large", decision.rationale.as_str()),
            _ if has(ReasonCode::InvalidRequest) => (400, "invalid_request", decision.rationale.as_str()),
            _ if self.style == RefusalStyle::Answer && self.route == Route::Answer => {
                return self.answer(decision, guidance).await;
            }
            Verdict::Escalate => (400, "review_required", guidance),
            _ => (400, "content_policy_violation", guidance),
        };
        let Decision { id, decision, rationale, reason_codes, guidance, retryable, review_id, coverage, .. } = decision;
        let details = json!({
            "id": id, "decision": decision, "rationale": rationale, "reason_codes": reason_codes, "guidance": guidance,
            "retryable": retryable, "review_id": review_id, "unread": coverage.unread,
        });
        self.error(status, wire::error(self.api, status, code, message, details)).await;
    }

    pub(super) async fn upstream_failed(&mut self, cause: &str) {
        let message = format!("The upstream failed: {cause}.");
        self.fail(502, "upstream_error", &message).await;
        self.failures.push(message);
    }

    pub(super) async fn fail(&mut self, status: u16, code: &str, message: &str) {
        self.error(status, wire::error(self.api, status, code, message, Value::Null)).await;
    }

    async fn error(&mut self, status: u16, error: Value) {
        if !self.is_open {
            self.start(status, "application/json");
            self.send(error.to_string().into(), true).await;
        } else if self.route == Route::Answer {
            let event = wire::error_event(self.api, &mut self.progress, error);
            self.send(event.into(), true).await;
        }
    }

    async fn answer(&mut self, decision: &Decision, guidance: &str) {
        if !self.is_open {
            self.start(200, if self.is_stream { "text/event-stream" } else { "application/json" });
            self.progress.created = decision.timestamp as u64;
            self.progress.id = format!("refused_{}", decision.id);
        }
        // A client that has seen the response begin expects it to end under the same id.
        if self.api == Api::Responses && !self.progress.is_started {
            self.progress.id = refusal_id(&decision.id, self.previous.as_deref());
        }
        let text = format!("{}{guidance}", if self.has_text { "\n\n" } else { "" });
        let body = match self.is_stream {
            true => wire::ending(self.api, &mut self.progress, &text),
            false => wire::answer(self.api, &self.progress, &text),
        };
        self.send(body.into(), true).await;
    }

    fn start(&mut self, status: u16, content_type: &str) {
        let retry = (status == 503).then(|| ("retry-after".into(), "1".into()));
        let headers = [("content-type".into(), content_type.into())].into_iter().chain(retry).collect();
        self.head = Some(Head { status, headers });
    }
}

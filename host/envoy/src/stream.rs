//! One of Envoy's streams: what its callbacks have noted, and how its exchange waits for them.

use std::cell::{Cell, OnceCell};
use std::future::poll_fn;
use std::rc::Rc;
use std::task::Poll;

use safety_stack_embedded::engine::RelayReply;

use crate::abi::{self, Denied};
use crate::filter::Filter;
use crate::request::Request;
use crate::response::Response;

pub struct Stream {
    pub id: u32,
    pub filter: Rc<Filter>,
    pub request: Request,
    pub response: Response,
    /// The size of the body that has just answered its call.
    pub called: Cell<Option<usize>>,
    pub is_in_callback: Cell<bool>,
    /// Why nothing more can be read or sent, as the engine is told it.
    ending: OnceCell<RelayReply>,
}

impl Stream {
    pub fn new(id: u32, filter: Rc<Filter>) -> Self {
        let (request, response) = (Request::new(filter.runtime.request_bytes()), Response::new(filter.response_bytes));
        let (called, is_in_callback, ending) = Default::default();
        Self { id, filter, request, response, called, is_in_callback, ending }
    }

    pub fn has_ended(&self) -> bool {
        self.ending.get().is_some()
    }

    /// An error once the stream has ended.
    pub fn check_open(&self) -> Result<(), RelayReply> {
        self.ending.get().cloned().map_or(Ok(()), Err)
    }

    /// Envoy is deleting it. That is all that a filter hears of an upstream which breaks off.
    pub fn close(&self) {
        self.ending.get_or_init(|| match abi::response_details() {
            cause if cause.starts_with("upstream") || cause.ends_with("timeout") => reported(&cause),
            _ => RelayReply::ClientLeft,
        });
    }

    /// The client is being answered, or has been. Nothing else may be sent.
    pub fn abandon(&self) {
        self.ending.get_or_init(|| RelayReply::ClientLeft);
    }

    /// Breaks it off, unless it has ended.
    pub fn reset(&self) {
        if self.ending.set(RelayReply::Failed("Envoy's stream was broken off".into())).is_ok() {
            abi::reset();
        }
    }

    /// What could not be read or replaced must not go on as it is.
    pub fn require(&self, outcome: Result<(), Denied>) {
        if outcome.is_err() {
            abi::log(abi::Level::Error, "Envoy denied the filter access to a stream");
            self.reset();
        }
    }

    /// Once a request has gone on, its answer is recorded whatever happens.
    pub fn has_nothing_to_record(&self) -> bool {
        self.has_ended() && !self.request.was_forwarded()
    }

    /// Makes later calls refer to it. After its end they refer to the filter, which is what called back.
    pub fn enter(&self) {
        if !self.has_ended() && abi::enter(self.id).is_err() {
            self.abandon();
        }
    }

    /// Waits until `ready` gives a value, or gives none when the time is up.
    pub async fn within<T>(&self, timeout_ms: u32, ready: impl Fn() -> Option<T>) -> Option<T> {
        if let Some(value) = ready() {
            return Some(value);
        }
        let alarm = self.filter.alarms.set(self.id, timeout_ms);
        until(|| ready().map(Some).or(alarm.has_rung().then_some(None))).await
    }

    /// Envoy cannot be resumed from within the stream's own callbacks, since it acts on what they return afterwards.
    pub async fn leave_callback(&self) -> Result<(), RelayReply> {
        while self.is_in_callback.get() && !self.has_ended() {
            self.within(0, || (!self.is_in_callback.get() || self.has_ended()).then_some(())).await;
        }
        self.check_open()
    }
}

/// Waits until `ready` gives a value. Whatever changes a stream also wakes its exchange, so there is no waker.
pub async fn until<T>(ready: impl Fn() -> Option<T>) -> T {
    poll_fn(|_| ready().map_or(Poll::Pending, Poll::Ready)).await
}

/// A failure of the upstream's, in Envoy's words.
pub fn reported(cause: &str) -> RelayReply {
    RelayReply::Failed(format!("Envoy reports `{cause}`"))
}

//! The client's request. Its body stays in Envoy's buffer until all has come, so a slow client costs the VM nothing.

use std::cell::Cell;

use safety_stack_embedded::engine::Forward;

use crate::abi::{self, Buffer, Denied, Headers, Map};
use crate::stream::until;

pub struct Request {
    limit: usize,
    size: Cell<usize>,
    state: Cell<State>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Arriving,
    Complete,
    TooLarge,
    Forwarded,
}

impl Request {
    pub fn new(limit: usize) -> Self {
        Self { limit, size: Cell::new(0), state: Cell::new(State::Arriving) }
    }

    /// `size` is that of all the body so far.
    pub fn note(&self, size: usize, is_end: bool) {
        self.size.set(size);
        self.state.update(|state| match state {
            State::Arriving if size > self.limit => State::TooLarge,
            State::Arriving if is_end => State::Complete,
            state => state,
        });
    }

    /// Trailers are not judged, and could pass for our headers.
    pub fn drop_trailers(&self) -> Result<(), Denied> {
        abi::set_headers(Map::RequestTrailers, &[])?;
        self.note(self.size.get(), true);
        Ok(())
    }

    pub fn is_wanted(&self) -> bool {
        self.state.get() != State::TooLarge
    }

    pub fn was_forwarded(&self) -> bool {
        self.state.get() == State::Forwarded
    }

    /// Waits for the whole body. Gives no size as soon as it is known to be too large.
    pub async fn size(&self, headers: &Headers) -> Option<usize> {
        let stated = abi::header(headers, "content-length").and_then(|length| length.parse::<u64>().ok());
        if stated.is_some_and(|length| length > self.limit as u64) {
            self.state.set(State::TooLarge);
        }
        until(|| (self.state.get() != State::Arriving).then_some(())).await;
        self.is_wanted().then(|| self.size.get())
    }

    /// Puts the engine's request in the place of the client's. `route` is the client's pseudo-headers.
    pub fn replace(&self, mut route: Headers, Forward { headers, body, .. }: Forward) -> Result<(), Denied> {
        if self.state.get() != State::Complete {
            return Err(Denied::Otherwise);
        }
        route.extend(headers);
        route.extend((!body.is_empty()).then(|| ("content-length".into(), body.len().to_string())));
        abi::set_headers(Map::RequestHeaders, &route)?;
        abi::replace(Buffer::Request, self.size.get(), &body)
    }

    pub fn release(&self) -> Result<(), Denied> {
        self.state.set(State::Forwarded);
        abi::resume(abi::Direction::Request)
    }
}

//! The upstream's response.
//!
//! Each callback empties Envoy's buffer and leaves the stream paused. So the buffer holds only what the engine has
//! delivered, and can be written to at any time.

use std::cell::{Cell, RefCell};

use safety_stack_embedded::engine::{Head, RelayReply};

use crate::abi::{self, Buffer, Denied, Map};
use crate::stream::reported;

#[derive(Default)]
pub struct Response {
    /// Whether a response on this stream would be the upstream's.
    pub is_expected: Cell<bool>,
    head: RefCell<Option<RelayReply>>,
    unread: RefCell<Vec<u8>>,
    /// How many more bytes are worth keeping.
    room: Cell<usize>,
    has_begun: Cell<bool>,
    has_buffer: Cell<bool>,
    is_complete: Cell<bool>,
}

impl Response {
    pub fn new(limit: usize) -> Self {
        // One byte more shows the engine that the limit was passed.
        Self { room: Cell::new(limit.saturating_add(1)), ..Self::default() }
    }

    pub fn take_head(&self, is_end: bool) -> Result<(), Denied> {
        let mut headers = abi::headers(Map::ResponseHeaders)?;
        let status = abi::header(&headers, ":status").and_then(|it| it.parse().ok()).ok_or(Denied::Otherwise)?;
        headers.retain(|(name, _)| !name.starts_with(':'));
        // The router answers for an upstream that it cannot reach.
        let cause = (status >= 500).then(abi::response_details).filter(|details| details != "via_upstream");
        self.head.replace(Some(cause.map_or(RelayReply::Head(Head { status, headers }), |cause| reported(&cause))));
        self.has_begun.set(true);
        self.is_complete.set(is_end);
        Ok(())
    }

    pub fn take_body(&self, size: usize, is_end: bool) -> Result<(), Denied> {
        let bytes = abi::read(Buffer::Response, size.min(self.room.get()));
        abi::replace(Buffer::Response, size, &[])?;
        let (bytes, mut unread) = (bytes?, self.unread.borrow_mut());
        self.room.update(|room| room - bytes.len());
        if unread.is_empty() {
            *unread = bytes
        } else {
            unread.extend(bytes)
        }
        self.has_buffer.set(true);
        self.is_complete.set(is_end);
        Ok(())
    }

    /// Trailers are not judged, and could pass for our headers.
    pub fn drop_trailers(&self) -> Result<(), Denied> {
        abi::set_headers(Map::ResponseTrailers, &[])?;
        self.is_complete.set(true);
        Ok(())
    }

    pub fn head(&self) -> Option<RelayReply> {
        self.head.take()
    }

    /// All that has come since the last read, or the end.
    pub fn read(&self) -> Option<RelayReply> {
        let bytes = self.unread.take();
        if bytes.is_empty() { self.is_complete().then_some(RelayReply::End) } else { Some(RelayReply::Data(bytes)) }
    }

    pub fn discard_rest(&self) {
        self.room.set(0);
        self.unread.take();
    }

    pub fn has_begun(&self) -> bool {
        self.has_begun.get()
    }

    /// Envoy makes one with the body's first frame.
    pub fn has_buffer(&self) -> bool {
        self.has_buffer.get()
    }

    /// From then on, resuming the stream ends it.
    pub fn is_complete(&self) -> bool {
        self.is_complete.get()
    }
}

//! What is in flight.

use std::sync::atomic::AtomicUsize;

#[derive(Default)]
pub(crate) struct Load {
    pub connections: AtomicUsize,
    pub usage: Usage,
}

/// What the whole service has in flight, or one key.
#[derive(Default)]
pub(crate) struct Usage {
    pub requests: AtomicUsize,
    pub bytes: AtomicUsize,
}

//! The interface to wherever audit records are kept.

use std::future::ready;

use super::Archive;
use crate::Started;
use crate::capabilities::Unavailable;

/// Keeps audit records. As with every capability, no method may block, and no error may hold content or keys.
pub trait AuditLog: Send + Sync {
    /// Appends these exact bytes, which are one line of JSON, and ends once they are durable.
    fn append(&self, caller: &str, leaf: Vec<u8>) -> Started<Result<(), String>>;

    /// The way to read and prove the records, if the log has one.
    fn archive(&self) -> Option<Archive> {
        None
    }
}

impl AuditLog for Unavailable {
    fn append(&self, _: &str, _: Vec<u8>) -> Started<Result<(), String>> {
        Box::pin(ready(Err(self.0.clone())))
    }
}

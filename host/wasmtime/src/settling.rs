//! Plays the start of an answer to the engine as a stream, to learn what it would release by then.

use std::future::{pending, ready};
use std::sync::{Mutex, MutexGuard, PoisonError};

use futures_util::FutureExt;
use safety_stack_engine::{RelayCall, RelayReply, Reply};
use tokio::sync::Notify;

use crate::Started;

pub(crate) struct Playback {
    bytes: Mutex<Bytes>,
    is_over: Notify,
}

struct Bytes {
    unread: Option<Vec<u8>>,
    released: Vec<u8>,
}

impl Playback {
    pub fn of(answer: &str) -> Self {
        Self { bytes: Mutex::new(Bytes { unread: Some(answer.into()), released: Vec::new() }), is_over: Notify::new() }
    }

    /// The stream never ends, so the engine takes no decision on it.
    pub fn perform(&self, call: RelayCall) -> Started<Reply> {
        let reply = match call {
            RelayCall::Read => self.bytes().unread.take().map(RelayReply::Data),
            RelayCall::Deliver(delivery) => {
                self.bytes().released.extend(delivery.body);
                Some(RelayReply::Sent)
            }
            RelayCall::Forward(_) | RelayCall::Stamp => None,
        };
        match reply {
            Some(reply) => ready(Reply::Relay(reply)).boxed(),
            None => {
                self.is_over.notify_one();
                pending().boxed()
            }
        }
    }

    /// What `evaluation` has released when it can go no further.
    pub async fn released_by(&self, evaluation: impl Future) -> String {
        tokio::select! {
            _ = evaluation => String::new(),
            () = self.is_over.notified() => String::from_utf8_lossy(&self.bytes().released).into(),
        }
    }

    fn bytes(&self) -> MutexGuard<'_, Bytes> {
        self.bytes.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

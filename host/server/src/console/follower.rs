//! Keeps the index in step with the logs, on a thread of its own and apart from the appends.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use safety_stack_host::{Archive, AuditError};
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::index::{Gist, Index};
use super::lock;
use crate::ApiError;

/// So that erasure and retention reach the index while nobody looks.
const IDLE_ROUND: Duration = Duration::from_secs(15);
/// A page waits this long for the latest records, and then shows what there is.
const PATIENCE: Duration = Duration::from_millis(80);

#[derive(Default)]
pub(super) struct Follower {
    shared: Arc<Shared>,
    /// The thread starts with the first request, and ends when this is dropped.
    requests: OnceLock<Sender<Request>>,
}

#[derive(Default)]
struct Shared {
    index: Mutex<Index>,
    last_round: Mutex<Round>,
}

/// One reading of all that was new in the logs.
#[derive(Clone, Default)]
pub(super) struct Round {
    pub began: Option<Instant>,
    /// Why it could not read every log.
    pub failure: Option<String>,
}

struct Request {
    capacity: u64,
    done: oneshot::Sender<()>,
}

impl Follower {
    /// Tells whether the index now has all that the logs had when this was called.
    pub async fn catch_up(&self, archive: Archive, capacity: u64) -> Result<bool, ApiError> {
        let requests = self.requests.get_or_init(|| {
            let ((sender, requests), shared) = (mpsc::channel(), self.shared.clone());
            // If it cannot start, the channel is closed.
            let _ =
                thread::Builder::new().name("console-index".into()).spawn(move || shared.follow(&archive, &requests));
            sender
        });
        let (done, has_caught_up) = oneshot::channel();
        requests.send(Request { capacity, done }).map_err(|_| ApiError::internal("the console's index has stopped"))?;
        Ok(matches!(timeout(PATIENCE, has_caught_up).await, Ok(Ok(()))))
    }

    pub fn index(&self) -> MutexGuard<'_, Index> {
        lock(&self.shared.index)
    }

    pub fn last_round(&self) -> Round {
        lock(&self.shared.last_round).clone()
    }
}

impl Shared {
    fn follow(&self, archive: &Archive, requests: &Receiver<Request>) {
        let mut capacity = 0;
        loop {
            let waiting: Vec<_> = match requests.recv_timeout(IDLE_ROUND) {
                Err(RecvTimeoutError::Disconnected) => return,
                first => first.into_iter().chain(requests.try_iter()).collect(),
            };
            capacity = waiting.last().map_or(capacity, |request| request.capacity);
            let began = Some(Instant::now());
            let failure = self.read_logs(archive, capacity).err().map(|error| ApiError::from(error).message.into());
            *lock(&self.last_round) = Round { began, failure };
            waiting.into_iter().for_each(|request| _ = request.done.send(()));
        }
    }

    /// One log's failure does not keep the others from being read.
    fn read_logs(&self, archive: &Archive, capacity: u64) -> Result<(), AuditError> {
        let names = archive.log_names()?;
        lock(&self.index).keep_logs(&names);
        let outcomes = Vec::from_iter(names.iter().map(|name| self.read_log(archive, name, capacity)));
        outcomes.into_iter().collect()
    }

    fn read_log(&self, archive: &Archive, name: &str, capacity: u64) -> Result<(), AuditError> {
        let ledger = archive.open_log(name)?;
        let (keys, extent) = (ledger.public_keys()?, ledger.extent()?);
        let mut unread = lock(&self.index).align(name, keys.current().name(), extent, capacity);
        while !unread.is_empty() {
            let records = ledger.records(unread.clone())?;
            unread.start = records.last().map_or(unread.end, |last| last.index + 1);
            let gists = Vec::from_iter(records.iter().map(Gist::of));
            let mut index = lock(&self.index);
            index.extend(name, &Vec::from_iter(records.into_iter().zip(gists)));
            index.trim(capacity);
        }
        Ok(())
    }
}

//! Stopping without losing an answer or a record.

use std::time::Duration;

use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio::time::timeout;

/// What tasks get for their last records, once their connections have been closed.
const LAST_RECORDS: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub(crate) enum Phase {
    #[default]
    Serving,
    /// Not ready, but still serving, while load balancers take notice.
    Leaving,
    /// No new requests. Those under way may finish.
    Closing,
    /// Connections are cut.
    OutOfTime,
}

#[derive(Default)]
pub(crate) struct Shutdown {
    phase: watch::Sender<Phase>,
    /// Each running task holds a receiver.
    tasks: watch::Sender<()>,
}

impl Shutdown {
    pub fn has_begun(&self) -> bool {
        *self.phase.borrow() > Phase::Serving
    }

    pub fn enter(&self, phase: Phase) {
        self.phase.send_replace(phase);
    }

    pub async fn reaches(&self, phase: Phase) {
        // The sender lives as long as `self`.
        let _ = self.phase.subscribe().wait_for(|current| *current >= phase).await;
    }

    pub fn spawn<T: Send + 'static>(&self, task: impl Future<Output = T> + Send + 'static) -> JoinHandle<T> {
        // Boxed, since an async block would hold the task twice: as a capture, and while awaiting it.
        let (task, running) = (Box::pin(task), self.tasks.subscribe());
        tokio::spawn(async move {
            let _running = running;
            task.await
        })
    }

    /// Waits for every task, and cuts the connections when `patience` ends.
    pub async fn close(&self, patience: impl Future) {
        self.enter(Phase::Closing);
        tokio::select! {
            biased;
            () = self.tasks.closed() => return,
            _ = patience => tracing::warn!("out of time: closing the connections that are still open"),
        }
        self.enter(Phase::OutOfTime);
        if timeout(LAST_RECORDS, self.tasks.closed()).await.is_err() {
            tracing::error!(tasks = self.tasks.receiver_count(), "some tasks did not finish");
        }
    }
}

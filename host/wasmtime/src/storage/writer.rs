//! Group commit: one thread owns a database, and applies all that is waiting in one transaction.

use std::future::ready;
use std::iter;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use tokio::sync::oneshot;

use crate::Started;

/// Keeps a transaction short enough for other processes to get their turn.
const MAX_GROUP: usize = 2048;
/// A commit costs far more than an operation. For each further one that shared the last commit, the next waits this
/// long for company. So operations that come one at a time do not wait.
const WAIT_FOR_EACH: Duration = Duration::from_micros(50);
/// A group of this size has little more to gain.
const AMPLE_GROUP: u32 = 16;

type Queued<I, O> = (I, oneshot::Sender<Result<O, String>>);
type Commit<I, O> = Mutex<dyn FnMut(Vec<I>) -> Result<Vec<O>, String> + Send>;
type Running<I, O> = (Sender<Queued<I, O>>, JoinHandle<()>);

/// The thread starts at the first operation. Dropping this waits for what is queued.
pub struct GroupCommit<I, O> {
    thread_name: &'static str,
    commit: Arc<Commit<I, O>>,
    running: Mutex<Option<Running<I, O>>>,
}

impl<I: Send + 'static, O: Send + 'static> GroupCommit<I, O> {
    /// `commit` applies all of a group or none, and gives one output for each operation.
    pub fn new(
        thread_name: &'static str,
        commit: impl FnMut(Vec<I>) -> Result<Vec<O>, String> + Send + 'static,
    ) -> Self {
        Self { thread_name, commit: Arc::new(Mutex::new(commit)), running: Mutex::default() }
    }

    pub fn submit(&self, operation: I) -> Started<Result<O, String>> {
        let (reply, outcome) = oneshot::channel();
        let mut running = self.running.lock().unwrap_or_else(PoisonError::into_inner);
        if running.is_none() {
            let (commit, (sender, queue)) = (self.commit.clone(), mpsc::channel());
            match thread::Builder::new().name(self.thread_name.into()).spawn(move || serve(&*commit, &queue)) {
                Ok(thread) => *running = Some((sender, thread)),
                Err(error) => return Box::pin(ready(Err(format!("cannot start a thread: {error}")))),
            }
        }
        if let Some((sender, _)) = &*running {
            // If the thread has gone, the reply's sender is dropped, which is reported below.
            let _ = sender.send((operation, reply));
        }
        Box::pin(async { outcome.await.unwrap_or_else(|_| Err("the database's writer has stopped".into())) })
    }
}

impl<I, O> Drop for GroupCommit<I, O> {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.running.get_mut().unwrap_or_else(PoisonError::into_inner).take() {
            drop(sender);
            // A waker that the thread drops can hold the last reference to this writer.
            if thread.thread().id() != thread::current().id() {
                let _ = thread.join();
            }
        }
    }
}

fn serve<I, O>(commit: &Commit<I, O>, queue: &Receiver<Queued<I, O>>) {
    let mut commit = commit.lock().unwrap_or_else(PoisonError::into_inner);
    let mut company = 0;
    while let Ok(first) = queue.recv() {
        let mut waiting = Vec::from_iter(iter::once(first).chain(queue.try_iter()).take(MAX_GROUP));
        if waiting.len() < AMPLE_GROUP as usize {
            thread::sleep(WAIT_FOR_EACH * company);
            waiting.extend(queue.try_iter().take(MAX_GROUP - waiting.len()));
        }
        company = (waiting.len() as u32 - 1).min(AMPLE_GROUP);
        let (group, replies): (Vec<_>, Vec<_>) = waiting.into_iter().unzip();
        // A send fails only when its evaluation was cancelled.
        match commit(group) {
            Ok(outputs) => iter::zip(replies, outputs).for_each(|(reply, output)| drop(reply.send(Ok(output)))),
            Err(cause) => replies.into_iter().for_each(|reply| drop(reply.send(Err(cause.clone())))),
        }
    }
}

//! Group commit: one thread owns a database, and applies all that is waiting in one transaction.

use std::future::ready;
use std::iter;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use rusqlite::{Connection, TransactionBehavior};
use tokio::sync::oneshot;

use crate::Started;

/// Keeps a transaction short enough for other processes to get their turn.
const MAX_GROUP: usize = 2048;

/// A kind of database.
pub trait Store: Clone + Send + 'static {
    type Operation: Send;
    type Output: Send;
    const THREAD_NAME: &str;

    fn open(&self) -> Result<Connection, String>;

    /// Applies the operations in order, inside a transaction, and gives one output for each.
    fn apply(&self, transaction: &Connection, group: Vec<Self::Operation>) -> rusqlite::Result<Vec<Self::Output>>;
}

type Queued<S> = (<S as Store>::Operation, oneshot::Sender<Result<<S as Store>::Output, String>>);

/// The thread starts at the first operation. Dropping the writer waits for what is queued.
pub struct Writer<S: Store> {
    store: S,
    state: Mutex<WriterState<S>>,
}

enum WriterState<S: Store> {
    Idle(Option<Connection>),
    Running(Sender<Queued<S>>, JoinHandle<()>),
}

impl<S: Store> Writer<S> {
    /// Without a connection, each group tries to open one until that succeeds.
    pub fn new(store: S, connection: Option<Connection>) -> Self {
        Self { store, state: Mutex::new(WriterState::Idle(connection)) }
    }

    /// Queues the operation now. The future ends after its commit.
    pub fn submit(&self, operation: S::Operation) -> Started<Result<S::Output, String>> {
        let (reply, outcome) = oneshot::channel();
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if let WriterState::Idle(connection) = &mut *state {
            let (store, connection) = (self.store.clone(), connection.take());
            let (sender, queue) = mpsc::channel();
            match thread::Builder::new().name(S::THREAD_NAME.into()).spawn(move || serve(&store, connection, &queue)) {
                Ok(thread) => *state = WriterState::Running(sender, thread),
                Err(error) => return Box::pin(ready(Err(format!("cannot start a thread: {error}")))),
            }
        }
        if let WriterState::Running(sender, _) = &*state {
            // If the thread has gone, the reply's sender is dropped, which is reported below.
            let _ = sender.send((operation, reply));
        }
        Box::pin(async { outcome.await.unwrap_or_else(|_| Err("the database's writer has stopped".into())) })
    }
}

impl<S: Store> Drop for Writer<S> {
    fn drop(&mut self) {
        let state = self.state.get_mut().unwrap_or_else(PoisonError::into_inner);
        if let WriterState::Running(sender, thread) = std::mem::replace(state, WriterState::Idle(None)) {
            drop(sender);
            // A waker that the thread drops can hold the last reference to this writer.
            if thread.thread().id() != thread::current().id() {
                let _ = thread.join();
            }
        }
    }
}

fn serve<S: Store>(store: &S, mut connection: Option<Connection>, queue: &Receiver<Queued<S>>) {
    while let Ok(first) = queue.recv() {
        let (group, replies): (Vec<_>, Vec<_>) = iter::once(first).chain(queue.try_iter()).take(MAX_GROUP).unzip();
        // A send fails only when its evaluation was cancelled.
        match commit(store, &mut connection, group) {
            Ok(outputs) => iter::zip(replies, outputs).for_each(|(reply, output)| drop(reply.send(Ok(output)))),
            Err(cause) => replies.into_iter().for_each(|reply| drop(reply.send(Err(cause.clone())))),
        }
    }
}

fn commit<S: Store>(
    store: &S,
    connection: &mut Option<Connection>,
    group: Vec<S::Operation>,
) -> Result<Vec<S::Output>, String> {
    let connection = match connection {
        Some(connection) => connection,
        closed => closed.insert(store.open()?),
    };
    let outputs = connection.transaction_with_behavior(TransactionBehavior::Immediate).and_then(|transaction| {
        let outputs = store.apply(&transaction, group)?;
        transaction.commit().map(|()| outputs)
    });
    outputs.map_err(|error| error.to_string())
}

//! Drives the pipeline for hosts that cannot await: begin, resume, cancel.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use crate::{Call, Capabilities, Decided, Engine, Job, Rejected, Reply};

/// Names one piece of started work within its evaluation.
pub type Ticket = u32;

/// Starts work without waiting for it.
pub trait Host {
    /// Starts `call`. Its outcome comes back through [`Evaluations::resume`], never from in here.
    fn start(&self, evaluation: u64, call: Call) -> Ticket;
}

/// Where an evaluation stands.
#[derive(Debug, PartialEq)]
pub enum Step {
    /// It waits for a ticket.
    Pending,
    /// It is over.
    Done(Result<Decided, Rejected>),
}

type Replies = Rc<RefCell<BTreeMap<Ticket, Reply>>>;

struct Pending {
    future: Pin<Box<dyn Future<Output = Result<Decided, Rejected>>>>,
    replies: Replies,
}

/// Any number of evaluations on one engine, resumed in any order.
pub struct Evaluations {
    engine: Rc<Engine>,
    host: Rc<dyn Host>,
    pending: BTreeMap<u64, Pending>,
}

impl Evaluations {
    /// No evaluation is pending at first.
    pub fn new(engine: Engine, host: Rc<dyn Host>) -> Self {
        Self { engine: Rc::new(engine), host, pending: BTreeMap::new() }
    }

    /// Starts an evaluation, under a number that no pending one has.
    pub fn begin(&mut self, evaluation: u64, job: Job) -> Step {
        // Replies for the two could not be told apart, so neither goes on.
        if self.pending.remove(&evaluation).is_some() {
            return Step::Done(Err(Rejected(format!("evaluation {evaluation} was begun twice"))));
        }
        let replies = Replies::default();
        let tickets = Tickets { evaluation, host: Rc::clone(&self.host), replies: Rc::clone(&replies) };
        let engine = Rc::clone(&self.engine);
        let future = Box::pin(async move { engine.evaluate(&tickets, job).await });
        self.advance(evaluation, Pending { future, replies })
    }

    /// Hands over the outcome of one ticket.
    pub fn resume(&mut self, evaluation: u64, ticket: Ticket, reply: Reply) -> Step {
        let Some(pending) = self.pending.remove(&evaluation) else {
            return Step::Done(Err(Rejected(format!("evaluation {evaluation} is not pending"))));
        };
        pending.replies.borrow_mut().insert(ticket, reply);
        self.advance(evaluation, pending)
    }

    /// Forgets an evaluation.
    pub fn cancel(&mut self, evaluation: u64) {
        self.pending.remove(&evaluation);
    }

    fn advance(&mut self, evaluation: u64, mut pending: Pending) -> Step {
        match pending.future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(outcome) => Step::Done(outcome),
            Poll::Pending => {
                self.pending.insert(evaluation, pending);
                Step::Pending
            }
        }
    }
}

struct Tickets {
    evaluation: u64,
    host: Rc<dyn Host>,
    replies: Replies,
}

impl Capabilities for Tickets {
    async fn perform(&self, call: Call) -> Reply {
        let ticket = self.host.start(self.evaluation, call);
        std::future::poll_fn(|_| self.replies.borrow_mut().remove(&ticket).map_or(Poll::Pending, Poll::Ready)).await
    }
}

//! One evaluation, as a host steps through it.

use std::cell::RefCell;
use std::future::poll_fn;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use safety_stack_engine::{Call, Decided, Rejected, Reply};

use crate::{HttpOutcome, HttpRequest};

pub(crate) const WRONG_ANSWER: &str = "the host answered with the wrong kind of reply";

/// What an evaluation waits for.
#[derive(Clone, Debug, PartialEq)]
pub enum Need {
    /// Answered with [`Answer::Http`].
    Http(HttpRequest),
    /// Answered with [`Answer::Call`]. It is a step of an exchange, or is for a store that the host [keeps](crate::Keeps).
    Call(Call),
}

/// The outcome of a [`Need`].
#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    /// For [`Need::Http`].
    Http(HttpOutcome),
    /// For [`Need::Call`].
    Call(Reply),
}

/// Where an evaluation stands.
#[derive(Debug, PartialEq)]
pub enum Next {
    /// It goes on when this is answered.
    Needs(Need),
    /// It is over. An exchange that judged nothing has an empty `json`.
    Done(Result<Decided, Rejected>),
}

/// Holds the one need, or its answer, between an evaluation and its host.
#[derive(Clone, Default)]
pub(crate) struct Mailbox(Rc<RefCell<(Option<Need>, Option<Answer>)>>);

impl Mailbox {
    pub async fn ask(&self, need: Need) -> Answer {
        self.0.replace((Some(need), None));
        poll_fn(|_| self.0.borrow_mut().1.take().map_or(Poll::Pending, Poll::Ready)).await
    }

    pub async fn send(&self, request: HttpRequest) -> HttpOutcome {
        match self.ask(Need::Http(request)).await {
            Answer::Http(outcome) => outcome,
            Answer::Call(_) => HttpOutcome::Failed(WRONG_ANSWER.into()),
        }
    }
}

type Work = Pin<Box<dyn Future<Output = Result<Decided, Rejected>>>>;

/// Dropping it cancels it. An exchange should be answered `ClientLeft` instead, so that its end is recorded.
#[must_use]
pub struct Evaluation {
    id: String,
    work: Option<Work>,
    mailbox: Mailbox,
}

impl Evaluation {
    pub(crate) fn new(id: String, mailbox: Mailbox, work: Work) -> Self {
        Self { id, work: Some(work), mailbox }
    }

    /// Each of its records has this as its `id`, or as its `exchange.id`.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Computes until something is needed. The first step has no answer, and each later one that to the last need.
    pub fn step(&mut self, answer: Option<Answer>) -> Next {
        self.mailbox.0.replace((None, answer));
        let out_of_turn = || Next::Done(Err(Rejected("the host stepped an evaluation out of turn".into())));
        let Some(mut work) = self.work.take() else { return out_of_turn() };
        if let Poll::Ready(outcome) = work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return Next::Done(outcome);
        }
        let Some(need) = self.mailbox.0.borrow_mut().0.take() else { return out_of_turn() };
        self.work = Some(work);
        Next::Needs(need)
    }
}

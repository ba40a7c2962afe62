//! What passes between the engine and a host that runs plugins.
//!
//! No plugin waits. The host makes an [`Attempt`] on a fresh copy, with a [`Journal`] as its capabilities. If that
//! ends in [`Outcome::Asks`], the engine does the work, within the plugin's grants, and asks for another attempt.

mod journal;

use serde::{Deserialize, Serialize};

pub use journal::Journal;
use safety_stack_plugin::{Capability, Denial, HttpRequest, HttpResponse, Plugin, Report, Request, Scope, linked};

/// One run of a plugin, from its start.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    /// All that the plugin sees.
    pub request: Request,
    /// A call of any other capability is unavailable at once, and takes no answer.
    pub available: Vec<Capability>,
    /// The calls that earlier attempts made.
    pub answers: Vec<(Ask, Answer)>,
}

impl Attempt {
    /// Runs a plugin that the host has linked in, on what [`linked::prepare`] gave. There is no sandbox.
    pub fn run_linked<P: Plugin>(&self, prepared: &[u8]) -> Result<Outcome, String> {
        let mut journal = Journal::new(self);
        let result = linked::inspect::<P>(prepared, &self.request, &mut journal);
        journal.close(result)
    }
}

/// A call that only the engine can answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ask {
    /// A question, and the text that it is about.
    Judge(String, String),
    /// Texts to make vectors of.
    Embed(Vec<String>),
    /// A key of its state.
    Recall(Scope, String),
    /// A request under the egress policy.
    Fetch(HttpRequest),
}

impl Ask {
    pub(crate) fn capability(&self) -> Capability {
        match self {
            Self::Judge(..) => Capability::Inference,
            Self::Embed(_) => Capability::Embeddings,
            Self::Recall(..) => Capability::State,
            Self::Fetch(_) => Capability::Fetch,
        }
    }
}

/// What an [`Ask`] came to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    /// For [`Ask::Judge`].
    Probability(f64),
    /// For [`Ask::Embed`].
    Vectors(Vec<Vec<f32>>),
    /// For [`Ask::Recall`].
    Values(Vec<Vec<u8>>),
    /// For [`Ask::Fetch`].
    Response(HttpResponse),
    /// For any.
    Denied(Denial),
}

/// A key, and a value to append to it.
pub type Write = (Scope, String, Vec<u8>);

/// How an attempt ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Outcome {
    /// It stopped at a call that has no answer yet.
    Asks(Ask),
    /// What it found, and what it wants remembered.
    Done(Vec<Report>, Vec<Write>),
}

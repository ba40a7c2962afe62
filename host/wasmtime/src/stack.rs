//! The library's entry point.

use std::sync::Arc;

use safety_stack_engine::{Backend, Decided, Input, Mode, Rejected, Settings};

use crate::capabilities::Capabilities;
use crate::sandbox::Pool;
use crate::{InstanceLoad, ReviewError, ReviewSummary, Reviews, StackBuilder, evaluation};

/// The engine with its capabilities. Clones share everything.
///
/// Its futures need a Tokio runtime with time and I/O enabled. The engine computes on the thread that
/// polls them, starting at the first poll. Dropping a future cancels its evaluation; an append that
/// has already started is still made.
#[derive(Clone)]
pub struct Stack {
    shared: Arc<Shared>,
    caller: Arc<str>,
}

struct Shared {
    pool: Pool,
    capabilities: Capabilities,
    backends: Vec<Backend>,
    request_bytes: usize,
}

impl Stack {
    /// Starts building a stack. The settings are taken as they are: no variable overrides them.
    pub fn builder(settings: Settings) -> StackBuilder {
        StackBuilder::new(settings)
    }

    pub(crate) fn new(pool: Pool, capabilities: Capabilities, backends: Vec<Backend>, request_bytes: usize) -> Self {
        Self { shared: Arc::new(Shared { pool, capabilities, backends, request_bytes }), caller: "".into() }
    }

    /// Judges with the whole stack, and records the decision before returning it.
    pub async fn check(&self, input: Input) -> Result<Decided, Rejected> {
        self.evaluate(Mode::Check, input).await
    }

    /// Judges with the deterministic filter alone. No model is called and nothing is recorded.
    pub async fn scan(&self, input: Input) -> Result<Decided, Rejected> {
        self.evaluate(Mode::Scan, input).await
    }

    /// [`check`](Self::check) or [`scan`](Self::scan), as `mode` says.
    pub async fn evaluate(&self, mode: Mode, input: Input) -> Result<Decided, Rejected> {
        let Shared { pool, capabilities, request_bytes, .. } = &*self.shared;
        let too_large = matches!(&input, Input::Request(bytes) | Input::Text(bytes) if bytes.len() > *request_bytes);
        let input = if too_large { Input::TooLarge } else { input };
        evaluation::run(pool, mode, input, |call| capabilities.start(&self.caller, call)).await
    }

    /// Sends a request if the egress policy permits it, and filters the response. Every attempt is recorded.
    pub async fn fetch(&self, request: crate::FetchRequest) -> Result<crate::Fetched, Rejected> {
        crate::fetch::result(self.evaluate(Mode::Check, Input::Fetch(request)).await?)
    }

    /// Judges a fetch with no lookup, connection, state or record.
    pub async fn dry_run_fetch(&self, request: crate::FetchRequest) -> Result<crate::Fetched, Rejected> {
        crate::fetch::result(self.evaluate(Mode::Scan, Input::Fetch(request)).await?)
    }

    /// The same stack, with state (sessions, cached verdicts, reviews) that only callers of this name share.
    #[must_use]
    pub fn for_caller(&self, name: &str) -> Self {
        Self { shared: self.shared.clone(), caller: name.into() }
    }

    /// Where one of this caller's reviews stands. Another caller's is [`ReviewError::Unknown`].
    pub async fn review_status(&self, review_id: &str) -> Result<ReviewSummary, ReviewError> {
        self.reviews().status(&self.caller, review_id).await
    }

    /// The reviewers' side of the queue, which reaches every caller's reviews.
    pub fn reviews(&self) -> Reviews {
        let Capabilities { reviews, audit_log, .. } = &self.shared.capabilities;
        Reviews::new(reviews.clone(), audit_log.clone())
    }

    /// How many decisions this stack has returned without a record. Always 0 while `audit.strict` is on.
    pub fn unrecorded(&self) -> u64 {
        self.shared.capabilities.gaps.total()
    }

    /// Where each active model layer's calls go. Empty when offline.
    pub fn backends(&self) -> &[Backend] {
        &self.shared.backends
    }

    /// The size of the largest input that is read.
    pub fn request_bytes(&self) -> usize {
        self.shared.request_bytes
    }

    /// The load on each of the engine's instances, including those not started yet.
    pub fn instances(&self) -> Vec<InstanceLoad> {
        self.shared.pool.loads()
    }
}

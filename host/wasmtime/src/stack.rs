//! The library's entry point.

use std::sync::{Arc, OnceLock};

use futures_util::FutureExt;
use hmac::{Hmac, KeyInit, Mac};
use safety_stack_engine::{Backend, Decided, Input, Mode, Rejected, Setup, SetupError, StateCall};
use safety_stack_engine::{Call, Held, Reply, ReviewCall, ReviewView};
use sha2::Sha256;
use tokio::sync::mpsc::Sender;

use crate::dispatch::Capabilities;
use crate::family::{Family, Rejections};
use crate::relay::{Relay, Upstreams};
use crate::sandbox::Pool;
use crate::stopwatch::{Stopwatch, Times};
use crate::{Archive, Catalog, InstanceLoad, ReviewError, ReviewSummary, Reviews, evaluation};
use crate::{ClientRequest, Delivery, Started};

/// The engine with its capabilities. Clones share everything.
///
/// Its futures need a Tokio runtime with time and I/O enabled. The engine computes on the thread that
/// polls them, starting at the first poll. Dropping a future cancels its evaluation; an append that
/// has already started is still made.
#[derive(Clone)]
pub struct Stack {
    shared: Arc<Shared>,
    caller: Arc<str>,
    conceal: Option<fn(String) -> String>,
}

struct Shared {
    pool: Pool,
    capabilities: Capabilities,
    backends: Vec<Backend>,
    setup: Setup,
    catalog: OnceLock<Result<Catalog, SetupError>>,
    family: Arc<Family>,
    upstreams: Arc<Upstreams>,
}

impl Stack {
    pub(crate) fn new(
        pool: Pool,
        capabilities: Capabilities,
        backends: Vec<Backend>,
        setup: Setup,
        family: Arc<Family>,
    ) -> Self {
        Self {
            shared: Arc::new(Shared {
                pool,
                capabilities,
                backends,
                setup,
                catalog: OnceLock::new(),
                family,
                upstreams: Arc::default(),
            }),
            caller: "".into(),
            conceal: None,
        }
    }

    pub(crate) fn parts(&self) -> (&Setup, &Capabilities, &Arc<Family>) {
        (&self.shared.setup, &self.shared.capabilities, &self.shared.family)
    }

    /// Judges with the whole stack, and records the decision before returning it.
    pub async fn check(&self, input: Input) -> Result<Decided, Rejected> {
        self.evaluate(Mode::Check, input).await
    }

    /// [`check`](Self::check), with the times of its steps and calls.
    pub async fn check_timed(&self, input: Input) -> Result<(Decided, Times), Rejected> {
        let (input, stopwatch) = (input.within(self.request_bytes()), Stopwatch::start());
        let start = |call| stopwatch.call(call, |call| self.start(call));
        let (decided, times) = stopwatch.evaluation(self.run(Mode::Check, input, start)).await;
        Ok((decided?, times))
    }

    /// Judges with the deterministic filter alone. No model is called and nothing is recorded.
    pub async fn scan(&self, input: Input) -> Result<Decided, Rejected> {
        self.evaluate(Mode::Scan, input).await
    }

    /// [`check`](Self::check) or [`scan`](Self::scan), as `mode` says.
    pub async fn evaluate(&self, mode: Mode, input: Input) -> Result<Decided, Rejected> {
        let input = input.within(self.request_bytes());
        self.run(mode, input, |call| self.start(call)).await
    }

    /// Guards one exchange with a chat API, whose response goes to `client`. Dropping the receiver cancels the upstream
    /// call, but this future must be left to end, since it records the end of a stream. A response that has had no last
    /// delivery by then is broken off. `None` means that the client left before anything was forwarded.
    pub async fn relay(&self, request: ClientRequest, client: Sender<Delivery>) -> Option<Result<Decided, Rejected>> {
        let relay = Relay::new(self.shared.upstreams.clone(), client);
        let exchange = self.run(Mode::Check, Input::Exchange(request), |call| match call {
            Call::Relay(call) => relay.clone().perform(call).map(Reply::Relay).boxed(),
            call => self.start(call),
        });
        tokio::select! {
            biased;
            outcome = exchange => Some(outcome),
            () = relay.abandoned() => None,
        }
    }

    /// The start of an unfinished answer that a guarded stream would have released by now, with its masks. It is no
    /// decision, and is not recorded: the answer must still be [`check`](Self::check)ed.
    pub async fn settled_start(&self, answer: &str) -> String {
        let playback = crate::settling::Playback::of(answer);
        let stream = self.run(Mode::Check, Input::TextStream(b"{}".to_vec()), |call| match call {
            Call::Relay(call) => playback.perform(call),
            call => self.start(call),
        });
        playback.released_by(stream).await
    }

    async fn run(&self, mode: Mode, input: Input, start: impl Fn(Call) -> Started<Reply>) -> Result<Decided, Rejected> {
        evaluation::run(&self.shared.pool, mode, input, start)
            .await
            .inspect_err(|_| self.shared.family.count_rejection())
    }

    fn start(&self, call: Call) -> Started<Reply> {
        let reply = self.shared.capabilities.start(&self.caller, call);
        let Some(conceal) = self.conceal else { return reply };
        Box::pin(reply.map(move |reply| match reply {
            Reply::Audit(Err(cause)) => Reply::Audit(Err(conceal(cause))),
            Reply::State(Err(cause)) => Reply::State(Err(conceal(cause))),
            Reply::Review(Err(cause)) => Reply::Review(Err(conceal(cause))),
            reply => reply,
        }))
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
        Self { shared: self.shared.clone(), caller: name.into(), conceal: self.conceal }
    }

    /// The same stack, for callers who are not its operator. Why the log, the state or the review queue failed can name
    /// a path or the database's host. So `conceal` gets that cause, and gives the words that decisions have in its place.
    #[must_use]
    pub fn concealing_storage(self, conceal: fn(String) -> String) -> Self {
        Self { conceal: Some(conceal), ..self }
    }

    /// Where one of this caller's reviews stands. Another caller's is [`ReviewError::Unknown`].
    pub async fn review_status(&self, review_id: &str) -> Result<ReviewSummary, ReviewError> {
        self.reviews().status(&self.caller, review_id).await
    }

    /// Queues what another host's engine escalated, as this caller's review and within this stack's bound.
    pub async fn hold_for_host(&self, mut call: ReviewCall) -> Result<Held, ReviewError> {
        let invalid = |cause: &str| Err(ReviewError::Invalid(cause.into()));
        match &mut call {
            ReviewCall::Hold(escalation) => {
                let is_shown = serde_json::from_str::<ReviewView>(&escalation.view).is_ok();
                if !is_shown || !crate::storage::is_record_id(&escalation.decision_id) {
                    return invalid("an escalation needs a UUID in small letters, and a view");
                }
                // The host wrote the view, so its review must never stand for a request that this stack judged.
                escalation.request.insert_str(0, "host/");
                escalation.max_pending = escalation.max_pending.min(self.shared.setup.settings.reviews.max_pending);
            }
            ReviewCall::Retract(id) => {
                let archive = self.archive().ok_or(ReviewError::Unavailable("the log cannot be read".into()))?;
                if archive.holds(id).await.map_err(|error| ReviewError::Unavailable(error.to_string()))? {
                    return invalid("a decision that was recorded cannot be retracted");
                }
            }
        }
        self.shared.capabilities.reviews.apply(&self.caller, call).await.map_err(ReviewError::Unavailable)
    }

    /// The reviewers' side of the queue, which reaches every caller's reviews.
    pub fn reviews(&self) -> Reviews {
        let Capabilities { reviews, audit_log, .. } = &self.shared.capabilities;
        Reviews::new(reviews.clone(), audit_log.clone()).for_caller(self.caller.clone())
    }

    /// The audit log's records and proofs. `None` if the log was replaced by one that cannot be read.
    pub fn archive(&self) -> Option<Archive> {
        self.shared.capabilities.audit_log.archive()
    }

    /// What erases users from this stack's log, state and reviews. `None` if it has no [`archive`](Self::archive).
    pub fn eraser(&self) -> Option<crate::Eraser> {
        let Shared { capabilities: Capabilities { state, reviews, .. }, setup, .. } = &*self.shared;
        Some(crate::Eraser::new(self.archive()?, state.clone(), reviews.clone(), &setup.content_key))
    }

    /// How a session's id appears in the records.
    pub fn recorded_session(&self, id: &str) -> Result<String, SetupError> {
        safety_stack_engine::recorded_session(&self.shared.setup.content_key, id)
    }

    /// A MAC for this caller and one `purpose`, under the content key. Stacks with that key agree on it, also after a restart.
    pub fn mac(&self, purpose: &str) -> Result<Hmac<Sha256>, SetupError> {
        let mac =
            Hmac::new_from_slice(&self.shared.setup.content_key).map_err(|error| SetupError(error.to_string()))?;
        // What the engine digests starts with a zero byte.
        Ok(mac.chain_update(format!("host:{}:{purpose}{}:{}", purpose.len(), self.caller.len(), self.caller)))
    }

    /// Applies an operation to this caller's state in a `space` of the embedder's, which has bounds of its own.
    pub async fn state(&self, space: &str, call: StateCall) -> Result<Vec<Vec<u8>>, String> {
        let applied = self.shared.capabilities.state.apply(&format!("{space}\n{}", self.caller), call).await;
        applied.map_err(self.conceal.unwrap_or(std::convert::identity))
    }

    /// The constitutions as they were when the stack was built. The first call blocks while it parses them.
    pub fn catalog(&self) -> Result<&Catalog, SetupError> {
        let Shared { setup, catalog, .. } = &*self.shared;
        catalog.get_or_init(|| Catalog::new(&setup.settings.policy, &setup.documents)).as_ref().map_err(Clone::clone)
    }

    /// How many decisions this stack has returned without a record. Always 0 while `audit.strict` is on.
    pub fn unrecorded(&self) -> u64 {
        self.shared.capabilities.gaps.total()
    }

    /// The requests that got no decision, from this stack and those that share its storage.
    pub fn rejections(&self) -> Rejections {
        self.shared.family.rejections()
    }

    /// Where each active model layer's calls go. Empty when offline.
    pub fn backends(&self) -> &[Backend] {
        &self.shared.backends
    }

    /// The size of the largest input that is read.
    pub fn request_bytes(&self) -> usize {
        self.shared.setup.settings.limits.request_bytes as usize
    }

    /// The load on each of the engine's instances, including those not started yet.
    pub fn instances(&self) -> Vec<InstanceLoad> {
        self.shared.pool.loads()
    }
}

//! Converts between WIT's values and the engine's.

use safety_stack_engine as engine;

use crate::bindings::exports::safety_stack::engine::evaluator as wit;
use crate::bindings::safety_stack::engine::review_types;
use crate::bindings::safety_stack::engine::types::ModelOutcome;

impl TryFrom<wit::Setup> for engine::Setup {
    type Error = String;

    fn try_from(setup: wit::Setup) -> Result<Self, String> {
        let documents = setup.documents.into_iter().map(|wit::Document { name, text }| engine::Document { name, text });
        Ok(Self {
            settings: serde_json::from_str(&setup.settings)
                .map_err(|error| format!("the settings are invalid: {error}"))?,
            documents: documents.collect(),
            plugins: setup.plugins,
            content_key: setup.content_key,
            engine_digest: setup.engine_digest,
            public_suffixes: setup.public_suffixes,
        })
    }
}

impl From<engine::ModelLayer> for wit::ModelLayer {
    fn from(layer: engine::ModelLayer) -> Self {
        match layer {
            engine::ModelLayer::Tier1 => Self::Tier1,
            engine::ModelLayer::Tier2 => Self::Tier2,
            engine::ModelLayer::Guardian => Self::Guardian,
            engine::ModelLayer::Embeddings => Self::Embeddings,
        }
    }
}

impl From<engine::Backend> for wit::Backend {
    fn from(engine::Backend { layer, url, credential, direct, max_calls, max_tokens }: engine::Backend) -> Self {
        let credential = credential.map(|engine::Credential { header, prefix, variable }| wit::Credential {
            header,
            prefix,
            variable,
        });
        Self { layer: layer.into(), url, credential, direct, max_calls, max_tokens }
    }
}

impl From<wit::Job> for engine::Job {
    fn from(job: wit::Job) -> Self {
        let mode = match job.mode {
            wit::Mode::Check => engine::Mode::Check,
            wit::Mode::Scan => engine::Mode::Scan,
        };
        let input = match job.input {
            wit::Input::Request(bytes) => engine::Input::Request(bytes),
            wit::Input::Text(bytes) => engine::Input::Text(bytes),
            wit::Input::Fetch(request) => engine::Input::Fetch(request.into()),
            wit::Input::Exchange(request) => engine::Input::Exchange(request.into()),
            wit::Input::TextStream(request) => engine::Input::TextStream(request),
            wit::Input::TooLarge => engine::Input::TooLarge,
            wit::Input::Trapped(cause) => engine::Input::Trapped(cause),
        };
        Self { id: job.id, time: job.time, mode, input }
    }
}

impl From<wit::Reply> for engine::Reply {
    fn from(reply: wit::Reply) -> Self {
        match reply {
            wit::Reply::Model(reply) => {
                Self::Model(engine::ModelReply { outcome: reply.outcome.into(), elapsed_ms: reply.elapsed_ms })
            }
            wit::Reply::Ranking(numbers) => Self::Ranking(numbers),
            wit::Reply::Audit(outcome) => Self::Audit(outcome),
            wit::Reply::State(outcome) => Self::State(outcome),
            wit::Reply::Resolved(outcome) => Self::Resolved(outcome),
            wit::Reply::Received(outcome) => Self::Received(outcome.map(Into::into)),
            wit::Reply::Review(outcome) => Self::Review(outcome.map(Into::into)),
            wit::Reply::Relay(reply) => Self::Relay(reply.into()),
            wit::Reply::Plugin(outcome) => Self::Plugin(outcome.map(Into::into)),
        }
    }
}

impl From<engine::Escalation> for review_types::Escalation {
    fn from(escalation: engine::Escalation) -> Self {
        let engine::Escalation { decision_id, request, grounds, view, lifetime_seconds, max_pending } = escalation;
        let ground = |engine::Ground { code, rule, reason }| review_types::Ground { code, rule, reason };
        let grounds = grounds.into_iter().map(ground).collect();
        Self { decision_id, request, grounds, view, lifetime_seconds, max_pending }
    }
}

impl From<review_types::Held> for engine::Held {
    fn from(held: review_types::Held) -> Self {
        match held {
            review_types::Held::Waiting(id) => Self::Waiting(id),
            review_types::Held::Approved(id) => Self::Approved(id),
            review_types::Held::Full => Self::Full,
            review_types::Held::Retracted => Self::Retracted,
        }
    }
}

impl From<ModelOutcome> for engine::ModelOutcome {
    fn from(outcome: ModelOutcome) -> Self {
        match outcome {
            ModelOutcome::Response(response) => {
                Self::Response { status: response.status, retry_after_ms: response.retry_after_ms, body: response.body }
            }
            ModelOutcome::TimedOut => Self::TimedOut,
            ModelOutcome::Unreachable(cause) => Self::Unreachable(cause),
        }
    }
}

impl From<engine::Step> for wit::Step {
    fn from(step: engine::Step) -> Self {
        let engine::Decided { verdict, json, failures } = match step {
            engine::Step::Pending => return Self::Pending,
            engine::Step::Done(Err(engine::Rejected(cause))) => return Self::Rejected(cause),
            engine::Step::Done(Ok(decided)) => decided,
        };
        let verdict = match verdict {
            engine::Verdict::Allow => wit::Verdict::Allow,
            engine::Verdict::Modify => wit::Verdict::Modify,
            engine::Verdict::Escalate => wit::Verdict::Escalate,
            engine::Verdict::CreedConflict => wit::Verdict::CreedConflict,
            engine::Verdict::Block => wit::Verdict::Block,
        };
        Self::Decided(wit::Decision { verdict, json, failures })
    }
}

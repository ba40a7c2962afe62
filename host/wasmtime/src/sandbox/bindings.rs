//! The types generated from `wit/`, and their conversion to and from the engine crate's own.

use safety_stack_engine as native;

mod generated {
    wasmtime::component::bindgen!({
        with: { "safety-stack:plugin/types": crate::plugins::bindings::types },
        path: "../../wit",
        world: "engine" });
}

pub use generated::exports::safety_stack::engine::evaluator;
pub use generated::safety_stack::engine::embedder;
pub use generated::safety_stack::engine::{
    audit, guardian, plugin_types, plugins, review_types, reviews, routing, state, tier1, tier2, types,
};
pub use generated::safety_stack::engine::{fetch, fetch_types, relay, relay_types};
pub use generated::{Engine as World, EnginePre as LinkedWorld};

impl TryFrom<&native::Setup> for evaluator::Setup {
    type Error = serde_json::Error;

    fn try_from(setup: &native::Setup) -> Result<Self, Self::Error> {
        let documents = setup.documents.iter().cloned();
        Ok(Self {
            settings: serde_json::to_string(&setup.settings)?,
            documents: documents.map(|native::Document { name, text }| evaluator::Document { name, text }).collect(),
            plugins: setup.plugins.clone(),
            content_key: setup.content_key.clone(),
            engine_digest: setup.engine_digest.clone(),
            public_suffixes: setup.public_suffixes.clone(),
        })
    }
}

impl From<types::ModelLayer> for native::ModelLayer {
    fn from(layer: types::ModelLayer) -> Self {
        match layer {
            types::ModelLayer::Tier1 => Self::Tier1,
            types::ModelLayer::Tier2 => Self::Tier2,
            types::ModelLayer::Guardian => Self::Guardian,
            types::ModelLayer::Embeddings => Self::Embeddings,
        }
    }
}

impl From<evaluator::Backend> for native::Backend {
    fn from(backend: evaluator::Backend) -> Self {
        let evaluator::Backend { layer, url, credential, direct, max_calls, max_tokens } = backend;
        let credential = credential.map(|evaluator::Credential { header, prefix, variable }| native::Credential {
            header,
            prefix,
            variable,
        });
        Self { layer: layer.into(), url, credential, direct, max_calls, max_tokens }
    }
}

impl From<native::Job> for evaluator::Job {
    fn from(native::Job { id, time, mode, input }: native::Job) -> Self {
        let mode = match mode {
            native::Mode::Check => evaluator::Mode::Check,
            native::Mode::Scan => evaluator::Mode::Scan,
        };
        let input = match input {
            native::Input::Request(json) => evaluator::Input::Request(json),
            native::Input::Text(text) => evaluator::Input::Text(text),
            native::Input::Fetch(request) => evaluator::Input::Fetch(request.into()),
            native::Input::Exchange(request) => evaluator::Input::Exchange(request.into()),
            native::Input::TextStream(request) => evaluator::Input::TextStream(request),
            native::Input::TooLarge => evaluator::Input::TooLarge,
            native::Input::Trapped(cause) => evaluator::Input::Trapped(cause),
        };
        Self { id, time, mode, input }
    }
}

impl From<types::ModelCall> for native::ModelCall {
    fn from(types::ModelCall { backend, path, headers, body, tokens, delay_ms, timeout_ms }: types::ModelCall) -> Self {
        Self { backend, path, headers, body, tokens, delay_ms, timeout_ms }
    }
}

impl From<native::Reply> for evaluator::Reply {
    fn from(reply: native::Reply) -> Self {
        match reply {
            native::Reply::Model(native::ModelReply { outcome, elapsed_ms }) => {
                Self::Model(types::ModelReply { outcome: outcome.into(), elapsed_ms })
            }
            native::Reply::Ranking(numbers) => Self::Ranking(numbers),
            native::Reply::Audit(result) => Self::Audit(result),
            native::Reply::State(result) => Self::State(result),
            native::Reply::Resolved(result) => Self::Resolved(result),
            native::Reply::Received(result) => Self::Received(result.map(Into::into)),
            native::Reply::Review(result) => Self::Review(result.map(Into::into)),
            native::Reply::Relay(reply) => Self::Relay(reply.into()),
            native::Reply::Plugin(result) => Self::Plugin(result.map(Into::into)),
        }
    }
}

impl From<review_types::Escalation> for native::Escalation {
    fn from(escalation: review_types::Escalation) -> Self {
        let review_types::Escalation { decision_id, request, grounds, view, lifetime_seconds, max_pending } =
            escalation;
        let ground = |review_types::Ground { code, rule, reason }| native::Ground { code, rule, reason };
        let grounds = grounds.into_iter().map(ground).collect();
        Self { decision_id, request, grounds, view, lifetime_seconds, max_pending }
    }
}

impl From<native::Held> for review_types::Held {
    fn from(held: native::Held) -> Self {
        match held {
            native::Held::Waiting(id) => Self::Waiting(id),
            native::Held::Approved(id) => Self::Approved(id),
            native::Held::Full => Self::Full,
            native::Held::Retracted => Self::Retracted,
        }
    }
}

impl From<native::ModelOutcome> for types::ModelOutcome {
    fn from(outcome: native::ModelOutcome) -> Self {
        match outcome {
            native::ModelOutcome::Response { status, retry_after_ms, body } => {
                Self::Response(types::ModelResponse { status, retry_after_ms, body })
            }
            native::ModelOutcome::TimedOut => Self::TimedOut,
            native::ModelOutcome::Unreachable(cause) => Self::Unreachable(cause),
        }
    }
}

impl From<evaluator::Decision> for native::Decided {
    fn from(evaluator::Decision { verdict, json, failures }: evaluator::Decision) -> Self {
        let verdict = match verdict {
            types::Verdict::Allow => native::Verdict::Allow,
            types::Verdict::Modify => native::Verdict::Modify,
            types::Verdict::Escalate => native::Verdict::Escalate,
            types::Verdict::CreedConflict => native::Verdict::CreedConflict,
            types::Verdict::Block => native::Verdict::Block,
        };
        Self { verdict, json, failures }
    }
}

//! Starts the engine's calls through the component's imports.

use safety_stack_engine::{Call, Host, ModelLayer, ReviewCall, StateCall, Ticket};

use crate::bindings::safety_stack::engine::embedder;
use crate::bindings::safety_stack::engine::types::ModelCall;
use crate::bindings::safety_stack::engine::{audit, guardian, plugins, reviews, routing, state, tier1, tier2};

pub(crate) struct Imports;

impl Host for Imports {
    // The host knows which evaluation it has just begun or resumed.
    fn start(&self, _evaluation: u64, call: Call) -> Ticket {
        match call {
            Call::Model(layer, call) => {
                let safety_stack_engine::ModelCall { backend, path, headers, body, tokens, delay_ms, timeout_ms } =
                    call;
                let call = ModelCall { backend, path, headers, body, tokens, delay_ms, timeout_ms };
                match layer {
                    ModelLayer::Tier1 => tier1::ask(&call),
                    ModelLayer::Tier2 => tier2::ask(&call),
                    ModelLayer::Guardian => guardian::ask(&call),
                    ModelLayer::Embeddings => embedder::ask(&call),
                }
            }
            Call::Rank(layer) => routing::rank(layer.into()),
            Call::Audit(leaf) => audit::append(&leaf),
            Call::State(StateCall::Get(key)) => state::get(&key),
            Call::State(StateCall::Push { key, value, keep, lifetime_seconds }) => {
                state::push(&key, &value, keep, lifetime_seconds)
            }
            Call::State(StateCall::Take(key)) => state::take(&key),
            Call::Review(ReviewCall::Hold(escalation)) => reviews::hold(&escalation.into()),
            Call::Review(ReviewCall::Retract(decision_id)) => reviews::retract(&decision_id),
            Call::Fetch(call) => crate::fetch::start(call),
            Call::Relay(call) => crate::relay::start(call),
            Call::Plugin(name, attempt) => plugins::run(&name, &attempt.into()),
        }
    }
}

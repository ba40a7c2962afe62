//! The engine's imports. Each only notes the call, so a step that traps has started nothing.

use safety_stack_engine::{Call, ModelLayer, ReviewCall, StateCall};
use wasmtime::component::{HasSelf, Linker};

use super::bindings::{
    audit, embedder, guardian, plugin_types, plugins, review_types, reviews, routing, state, tier1, tier2, types,
};

/// Numbers an evaluation's calls from zero, so that a replay gives each the same ticket.
pub type Ticket = u32;

/// The calls made during one step.
#[derive(Default)]
pub struct Recorder {
    pub next_ticket: Ticket,
    pub calls: Vec<(Ticket, Call)>,
}

impl Recorder {
    pub fn record(&mut self, call: Call) -> Ticket {
        let ticket = self.next_ticket;
        self.next_ticket = ticket.wrapping_add(1);
        self.calls.push((ticket, call));
        ticket
    }
}

/// Grants these capabilities and no others.
pub fn link<T>(linker: &mut Linker<T>, recorder: fn(&mut T) -> &mut Recorder) -> wasmtime::Result<()> {
    tier1::add_to_linker::<_, HasSelf<_>>(linker, recorder)?;
    tier2::add_to_linker::<_, HasSelf<_>>(linker, recorder)?;
    guardian::add_to_linker::<_, HasSelf<_>>(linker, recorder)?;
    embedder::add_to_linker::<_, HasSelf<_>>(linker, recorder)?;
    routing::add_to_linker::<_, HasSelf<_>>(linker, recorder)?;
    audit::add_to_linker::<_, HasSelf<_>>(linker, recorder)?;
    state::add_to_linker::<_, HasSelf<_>>(linker, recorder)?;
    reviews::add_to_linker::<_, HasSelf<_>>(linker, recorder)?;
    super::bindings::fetch::add_to_linker::<_, HasSelf<_>>(linker, recorder)?;
    super::bindings::relay::add_to_linker::<_, HasSelf<_>>(linker, recorder)?;
    plugins::add_to_linker::<_, HasSelf<_>>(linker, recorder)
}

impl tier1::Host for Recorder {
    fn ask(&mut self, call: types::ModelCall) -> Ticket {
        self.record(Call::Model(ModelLayer::Tier1, call.into()))
    }
}

impl tier2::Host for Recorder {
    fn ask(&mut self, call: types::ModelCall) -> Ticket {
        self.record(Call::Model(ModelLayer::Tier2, call.into()))
    }
}

impl guardian::Host for Recorder {
    fn ask(&mut self, call: types::ModelCall) -> Ticket {
        self.record(Call::Model(ModelLayer::Guardian, call.into()))
    }
}

impl embedder::Host for Recorder {
    fn ask(&mut self, call: types::ModelCall) -> Ticket {
        self.record(Call::Model(ModelLayer::Embeddings, call.into()))
    }
}

impl routing::Host for Recorder {
    fn rank(&mut self, layer: types::ModelLayer) -> Ticket {
        self.record(Call::Rank(layer.into()))
    }
}

impl audit::Host for Recorder {
    fn append(&mut self, leaf: Vec<u8>) -> Ticket {
        self.record(Call::Audit(leaf))
    }
}

impl state::Host for Recorder {
    fn get(&mut self, key: String) -> Ticket {
        self.record(Call::State(StateCall::Get(key)))
    }

    fn push(&mut self, key: String, value: Vec<u8>, keep: u32, lifetime_seconds: u32) -> Ticket {
        self.record(Call::State(StateCall::Push { key, value, keep, lifetime_seconds }))
    }

    fn take(&mut self, key: String) -> Ticket {
        self.record(Call::State(StateCall::Take(key)))
    }
}

impl reviews::Host for Recorder {
    fn hold(&mut self, escalation: review_types::Escalation) -> Ticket {
        self.record(Call::Review(ReviewCall::Hold(escalation.into())))
    }

    fn retract(&mut self, decision_id: String) -> Ticket {
        self.record(Call::Review(ReviewCall::Retract(decision_id)))
    }
}

impl plugins::Host for Recorder {
    fn run(&mut self, name: String, attempt: plugin_types::Attempt) -> Ticket {
        self.record(Call::Plugin(name, attempt.into()))
    }
}

//! Sends each of the engine's calls to whoever answers it.

use std::rc::Rc;

use safety_stack_engine::{Call, Capabilities, ModelCall, ModelLayer, ModelOutcome, ModelReply};
use safety_stack_engine::{RelayCall, RelayReply, Reply};

use crate::evaluation::{Mailbox, WRONG_ANSWER};
use crate::shared::Shared;
use crate::{Answer, Need, models};

/// One evaluation's capabilities.
pub(crate) struct Needs {
    pub shared: Rc<Shared>,
    pub mailbox: Mailbox,
}

impl Capabilities for Needs {
    const FETCHES: bool = false;

    async fn perform(&self, call: Call) -> Reply {
        let (Shared { server, keeps, plugins, stamps, .. }, mailbox) = (&*self.shared, &self.mailbox);
        match (call, server) {
            (Call::Model(layer, call), _) => Reply::Model(self.ask_model(layer, call).await),
            (Call::Plugin(name, attempt), _) => Reply::Plugin(plugins.run(&name, &attempt)),
            (Call::Fetch(_), _) => Reply::Received(Err("this host cannot fetch".into())),
            (Call::Relay(RelayCall::Stamp), _) => {
                let (id, time) = stamps.next();
                Reply::Relay(RelayReply::Stamp(id, time))
            }
            (Call::Audit(leaf), Some(server)) if !keeps.audit => Reply::Audit(server.append(mailbox, leaf).await),
            (Call::State(call), Some(server)) if !keeps.state => Reply::State(server.state(mailbox, &call).await),
            (Call::Review(call), Some(server)) if !keeps.reviews => Reply::Review(server.review(mailbox, &call).await),
            (call, _) => match mailbox.ask(Need::Call(call)).await {
                Answer::Call(reply) => reply,
                // The engine takes a reply of the wrong kind for a failure, whatever it asked.
                Answer::Http(_) => Reply::Resolved(Err(WRONG_ANSWER.into())),
            },
        }
    }
}

impl Needs {
    async fn ask_model(&self, layer: ModelLayer, call: ModelCall) -> ModelReply {
        let Some(endpoint) = self.shared.endpoints.iter().find(|endpoint| endpoint.layer == layer) else {
            return ModelReply { outcome: ModelOutcome::Unreachable(format!("{layer} has no backend")), elapsed_ms: 0 };
        };
        let now = self.shared.stamps.now;
        let started = now();
        let outcome = self.mailbox.send(endpoint.request(call)).await;
        let ended = now();
        ModelReply { outcome: models::outcome(outcome, ended), elapsed_ms: ((ended - started) * 1000.0) as u32 }
    }
}

//! What all of a runtime's evaluations share.

use safety_stack_engine::Engine;

use crate::decisions_route::DecisionsRoute;
use crate::models::Endpoint;
use crate::plugins;
use crate::server::Server;
use crate::stamps::Stamps;

/// The stores whose calls the host answers itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct Keeps {
    /// The audit log.
    pub audit: bool,
    /// Sessions and cached verdicts.
    pub state: bool,
    /// The review queue. With no server either, the queue is off, and each escalation says so.
    pub reviews: bool,
}

pub(crate) struct Shared {
    pub engine: Engine,
    pub request_bytes: usize,
    pub decisions_route: Option<DecisionsRoute>,
    pub endpoints: Vec<Endpoint>,
    pub server: Option<Server>,
    pub keeps: Keeps,
    pub plugins: plugins::Active,
    pub stamps: Stamps,
}

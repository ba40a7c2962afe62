//! The JSON APIs. Each route is a thin translation to the engine's one request and decision.

mod adjudicate;
mod constitutions;
mod erasure;
mod evaluate;
mod fetch;
mod gate;
mod hosts;
mod input;
mod litellm;
mod log;
mod mcp;
mod personas;
mod replies;
mod reviews;
mod runs;
mod tools;

pub(crate) use input::{Id, read_json};
pub(crate) use log::archive;
pub use mcp::serve_mcp;
pub(crate) use replies::{decision_of, json_bytes, json_in_flight, mistake};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::Service;

pub(crate) fn routes() -> OpenApiRouter<Service> {
    OpenApiRouter::default()
        .routes(routes!(adjudicate::adjudicate))
        .routes(routes!(erasure::erase))
        .routes(routes!(evaluate::evaluate))
        .routes(routes!(fetch::fetch))
        .routes(routes!(litellm::guard_litellm))
        .routes(routes!(personas::list_personas))
        .routes(routes!(runs::audit_run))
        .merge(constitutions::routes())
        .merge(hosts::routes())
        .merge(log::routes())
        .merge(reviews::routes())
        .merge(tools::routes())
}

//! What the page may show to this key.

use std::collections::BTreeMap;

use axum::Json;
use axum::extract::State;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{Caller, Scope, Service};

const USED: [Scope; 5] =
    [Scope::Adjudicate, Scope::Evaluate, Scope::ConstitutionsRead, Scope::ReviewsResolve, Scope::AuditRead];

#[derive(Serialize, ToSchema)]
pub(super) struct Access {
    /// The key's id. Empty on a keyless server.
    key: String,
    /// Those of its scopes that the console uses.
    scopes: Vec<&'static str>,
    /// Active keys' names by their ids: its own, and all if it reaches other keys' records or reviews.
    names: BTreeMap<String, String>,
    /// Whether no model is asked.
    offline: bool,
    /// The service's version.
    version: &'static str,
}

/// Ask what this key may do in the console
///
/// Any key may ask.
#[utoipa::path(get, path = "/api/v1/console/access", tag = "console", responses(
    (status = 200, description = "The key and its scopes", body = Access),
))]
pub(super) async fn console_access(State(service): State<Service>, caller: Caller) -> Json<Access> {
    let sees_all = caller.has(Scope::AuditRead) || caller.has(Scope::ReviewsResolve);
    let keys = service.keys().active().into_iter().filter(|key| sees_all || key.stored.id == caller.name());
    Json(Access {
        key: caller.name().into(),
        scopes: USED.into_iter().filter(|scope| caller.has(*scope)).map(Scope::as_str).collect(),
        names: keys.map(|key| (key.stored.id.clone(), key.stored.name.clone())).collect(),
        offline: caller.settings().offline,
        version: env!("CARGO_PKG_VERSION"),
    })
}

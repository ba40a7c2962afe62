//! The personas that Creed Space's clients expect to find. Here a persona is only a name in the record.

use axum::Json;
use safety_stack_host::Scope;
use serde::Serialize;
use utoipa::ToSchema;

use crate::{ApiError, Caller};

const NAMES_AND_ICONS: [(&str, &str); 7] = [
    ("Ambassador", "🤝"),
    ("Nanny", "🧸"),
    ("Sentinel", "🛡️"),
    ("Godparent", "🕊️"),
    ("Muse", "🎨"),
    ("Anchor", "⚓"),
    ("Mediator", "⚖️"),
];

#[derive(Serialize, ToSchema)]
pub(super) struct Personas {
    personas: Vec<Persona>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "camelCase")]
struct Persona {
    id: String,
    name: &'static str,
    icon: &'static str,
    description: &'static str,
    /// Whether it can be chosen, which every one can.
    is_active: bool,
}

/// List the personas
///
/// Needs the scope `constitutions:read`. The persona changes no decision: a key's profile chooses the rules.
#[utoipa::path(get, path = "/api/v1/personas/list", tag = "constitutions", responses(
    (status = 200, description = "The personas", body = Personas),
))]
pub(super) async fn list_personas(caller: Caller) -> Result<Json<Personas>, ApiError> {
    caller.require(Scope::ConstitutionsRead)?;
    let description = "A name for the audit record. It adds no rules: those of the API key's profile apply.";
    let persona =
        |(name, icon): (&'static str, _)| Persona { id: name.to_lowercase(), name, icon, description, is_active: true };
    Ok(Json(Personas { personas: NAMES_AND_ICONS.map(persona).into() }))
}

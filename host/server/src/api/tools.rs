//! The tool gate over HTTP, where `creed-sdk` and `creedspace-hermes` look for it.

use std::collections::BTreeMap;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::post;
use safety_stack_host::Scope;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::gate::{self, Authorization, GateError, Presentation, ToolCall, ToolDecision, ToolVerdict};
use super::input::read_json;
use crate::{ApiError, Caller, Service, logging};

const DECISION_TYPES: [(&str, &str); 3] = [
    ("ALLOW", "The call may run, with the arguments as given."),
    ("DENY", "The call must not run."),
    ("REQUIRE_HUMAN", "The call waits for a reviewer. After an approval, ask again."),
];

pub(super) fn routes() -> OpenApiRouter<Service> {
    OpenApiRouter::default()
        .routes(routes!(decide))
        .route("/v1/sdk/decide", post(decide))
        .routes(routes!(authorize))
        .routes(routes!(gate_status))
}

#[derive(Serialize, ToSchema)]
struct GateStatus {
    /// Always `creed-pdp`.
    service: &'static str,
    version: &'static str,
    features: BTreeMap<&'static str, Feature>,
    decision_types: BTreeMap<&'static str, &'static str>,
}

#[derive(Serialize, ToSchema)]
struct Feature {
    /// `active` or `off`.
    status: &'static str,
    description: &'static str,
}

/// Judge a tool call
///
/// Needs the scope `pdp:adjudicate`. It is also served at `/v1/sdk/decide`.
#[utoipa::path(post, path = "/v1/decide", tag = "tools", request_body = ToolCall, responses(
    (status = 200, description = "`ALLOW` or `DENY`", body = ToolDecision),
    (status = 202, description = "`REQUIRE_HUMAN`", body = ToolDecision),
))]
async fn decide(
    State(service): State<Service>,
    caller: Caller,
    body: Body,
) -> Result<(StatusCode, Json<ToolDecision>), ApiError> {
    caller.require(Scope::Adjudicate)?;
    let call = read_json(&caller, body).await?;
    let decision = gate::decide(caller.stack(), call, |decided| service.observe("decide", decided)).await?;
    let waits = decision.decision == ToolVerdict::RequireHuman;
    Ok((if waits { StatusCode::ACCEPTED } else { StatusCode::OK }, Json(decision)))
}

/// Check and use up a decision's token
///
/// Needs the scope `pdp:adjudicate`, and the key that the token was given to.
#[utoipa::path(post, path = "/v1/authorize", tag = "tools", request_body = Presentation, responses(
    (status = 200, description = "Whether the call may run. A bad token is `authorized: false`", body = Authorization),
))]
async fn authorize(caller: Caller, body: Body) -> Result<Json<Authorization>, ApiError> {
    caller.require(Scope::Adjudicate)?;
    let presentation = read_json(&caller, body).await?;
    Ok(Json(gate::authorize(caller.stack(), &presentation).await?))
}

/// Say what the tool gate can do
///
/// Any key may ask. It tells what is configured, and not whether the models answer.
#[utoipa::path(get, path = "/v1/status", tag = "tools", responses(
    (status = 200, description = "The version and features", body = GateStatus),
))]
async fn gate_status(caller: Caller) -> Json<GateStatus> {
    let settings = caller.settings();
    let features = [
        ("creed_decide", settings.enabled, "Judges a tool call, and gives a token if it may run."),
        ("creed_authorize", true, "Checks and uses up a token."),
        ("creed_audit", true, "Gives the records of a run."),
        ("human_review", settings.reviews.lifetime_seconds > 0, "Holds a call until a reviewer decides."),
        ("models", !caller.stack().backends().is_empty(), "Models judge what patterns cannot."),
    ];
    let feature =
        |(name, is_on, description)| (name, Feature { status: if is_on { "active" } else { "off" }, description });
    Json(GateStatus {
        service: "creed-pdp",
        version: env!("CARGO_PKG_VERSION"),
        features: features.map(feature).into(),
        decision_types: DECISION_TYPES.into(),
    })
}

impl From<GateError> for ApiError {
    fn from(error: GateError) -> Self {
        match error {
            GateError::Invalid(cause) => Self::invalid(cause),
            GateError::Unavailable(cause) => {
                logging::failure("the tool gate failed", &cause);
                Self::unavailable(cause)
            }
        }
    }
}

//! A request to another server, under the egress policy.

use std::collections::BTreeMap;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use safety_stack_host::{FetchRequest, Fetched, Scope};
use serde::Deserialize;
use utoipa::ToSchema;

use super::input::read_json;
use crate::{ApiError, Caller, Service};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct FetchOrder {
    /// An `https` or `http` URL.
    url: String,
    /// By default `GET`, or `POST` with a body.
    method: Option<String>,
    headers: Option<BTreeMap<String, String>>,
    body: Option<String>,
    /// Fetches are watched together by session. Take it from your application, never from the model.
    session_id: Option<String>,
    /// Judge the request with no lookup, connection or record.
    dry_run: Option<bool>,
}

/// Fetch a URL under the egress policy
///
/// Needs the scope `fetch`.
#[utoipa::path(post, path = "/api/v1/fetch", tag = "decisions", request_body = FetchOrder, responses(
    (status = 200, description = "Any outcome, `refused` included", body = Fetched),
))]
pub(super) async fn fetch(
    State(service): State<Service>,
    caller: Caller,
    body: Body,
) -> Result<Json<Fetched>, ApiError> {
    caller.require(Scope::Fetch)?;
    let FetchOrder { url, method, headers, body, session_id, dry_run } = read_json(&caller, body).await?;
    let request = FetchRequest {
        method: method.unwrap_or_else(|| if body.is_some() { "POST" } else { "GET" }.into()),
        url,
        headers: headers.into_iter().flatten().collect(),
        body: body.unwrap_or_default().into(),
        session_id: session_id.filter(|id| !id.is_empty()),
    };
    let stack = caller.stack();
    if dry_run == Some(true) {
        return Ok(Json(stack.dry_run_fetch(request).await?));
    }
    let fetched = stack.fetch(request).await?;
    service.metrics().count_verdict("fetch", fetched.decision);
    Ok(Json(fetched))
}

//! A request to another server, under the egress policy.

use std::collections::BTreeMap;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use safety_stack_host::{FetchRequest, Fetched, Rejected, Scope, Stack, Verdict};
use serde::Deserialize;
use utoipa::ToSchema;

use super::input::read_json;
use crate::{ApiError, Caller, Service};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct FetchOrder {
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
    let order: FetchOrder = read_json(&caller, body).await?;
    Ok(Json(order.carry_out(caller.stack(), |verdict| service.metrics().count_verdict("fetch", verdict)).await?))
}

impl FetchOrder {
    /// `observe` sees the verdict, unless it is a dry run.
    pub(super) async fn carry_out(self, stack: &Stack, observe: impl FnOnce(Verdict)) -> Result<Fetched, Rejected> {
        let Self { url, method, headers, body, session_id, dry_run } = self;
        let request = FetchRequest {
            method: method.unwrap_or_else(|| if body.is_some() { "POST" } else { "GET" }.into()),
            url,
            headers: headers.into_iter().flatten().collect(),
            body: body.unwrap_or_default().into(),
            session_id: session_id.filter(|id| !id.is_empty()),
        };
        if dry_run == Some(true) {
            return stack.dry_run_fetch(request).await;
        }
        stack.fetch(request).await.inspect(|fetched| observe(fetched.decision))
    }
}

//! The review queue: a caller's own status, and the reviewers' side.

use axum::Json;
use axum::body::Body;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, State};
use axum::http::StatusCode;
use axum::response::Response;
use safety_stack_engine::ReviewRecord;
use safety_stack_host::{Review, ReviewError, ReviewOutcome, ReviewSummary, Ruling, Scope};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::input::{Id, read_json};
use super::json_in_flight;
use crate::{ApiError, Caller, Service, logging};

const DEFAULT_PAGE: u32 = 100;
const MAX_PAGE: u32 = 1000;

pub(super) fn routes() -> OpenApiRouter<Service> {
    OpenApiRouter::default()
        .routes(routes!(review_status))
        .routes(routes!(list_reviews))
        .routes(routes!(show_review))
        .routes(routes!(approve_review))
        .routes(routes!(reject_review))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Paging {
    /// The `next` of the page before.
    after: Option<String>,
    /// By default 100, and at most 1,000.
    limit: Option<u32>,
}

#[derive(Serialize, ToSchema)]
struct ReviewPage {
    /// Oldest first, without their views.
    reviews: Vec<Review>,
    /// The `after` for the next page, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Resolution {
    /// Why, in up to 2,000 bytes. The audit log keeps it as written, so do not quote the request.
    reason: String,
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "the record's derived schema leaves out its tag")]
struct RecordedOutcome {
    #[serde(flatten)]
    record: ReviewRecord,
    /// Always `review`.
    r#type: String,
}

/// Ask where one of your own reviews stands
///
/// Any key may ask. Another key's review is not found.
#[utoipa::path(get, path = "/api/v1/reviews/{id}/status", tag = "reviews", params(("id" = String, Path)), responses(
    (status = 200, description = "Once it is `approved`, send the same request again", body = ReviewSummary),
))]
async fn review_status(caller: Caller, Id(id): Id) -> Result<Json<ReviewSummary>, ApiError> {
    Ok(Json(caller.stack().review_status(&id).await?))
}

/// List every caller's pending reviews
///
/// Needs the scope `reviews:resolve`.
#[utoipa::path(get, path = "/api/v1/reviews", tag = "reviews", params(Paging), responses(
    (status = 200, description = "One page", body = ReviewPage),
))]
async fn list_reviews(caller: Caller, paging: Result<Query<Paging>, QueryRejection>) -> Result<Response, ApiError> {
    caller.require(Scope::ReviewsResolve)?;
    let Query(paging) = paging.map_err(|_| ApiError::invalid("the query takes `after` and a whole number `limit`"))?;
    let limit = paging.limit.unwrap_or(DEFAULT_PAGE).clamp(1, MAX_PAGE);
    let mut reviews = caller.stack().reviews().pending(paging.after.as_deref(), limit + 1).await?;
    let has_more = reviews.len() > limit as usize;
    reviews.truncate(limit as usize);
    let next = reviews.last().filter(|_| has_more).map(|last| last.summary.review_id.clone());
    json_in_flight(&caller, &ReviewPage { reviews, next })
}

/// Show why a request is held, and its masked text
///
/// Needs the scope `reviews:resolve`.
#[utoipa::path(get, path = "/api/v1/reviews/{id}", tag = "reviews", params(("id" = String, Path)), responses(
    (status = 200, description = "The review, with its view while it is pending", body = Review),
))]
async fn show_review(caller: Caller, Id(id): Id) -> Result<Response, ApiError> {
    caller.require(Scope::ReviewsResolve)?;
    let review = caller.stack().reviews().get(&id).await?;
    json_in_flight(&caller, &review)
}

/// Let a held request through once
///
/// Needs a key with the scope `reviews:resolve`, other than the one that sent the request.
#[utoipa::path(post, path = "/api/v1/reviews/{id}/approve", tag = "reviews", params(("id" = String, Path)),
    request_body = Resolution,
    responses((status = 200, description = "The outcome, as it was recorded", body = RecordedOutcome)),
)]
async fn approve_review(
    State(service): State<Service>,
    caller: Caller,
    Id(id): Id,
    body: Body,
) -> Result<Json<ReviewRecord>, ApiError> {
    resolve(&service, caller, id, ReviewOutcome::Approved, body).await
}

/// Refuse a held request
///
/// Needs a key with the scope `reviews:resolve`.
#[utoipa::path(post, path = "/api/v1/reviews/{id}/reject", tag = "reviews", params(("id" = String, Path)),
    request_body = Resolution,
    responses((status = 200, description = "The outcome, as it was recorded", body = RecordedOutcome)),
)]
async fn reject_review(
    State(service): State<Service>,
    caller: Caller,
    Id(id): Id,
    body: Body,
) -> Result<Json<ReviewRecord>, ApiError> {
    resolve(&service, caller, id, ReviewOutcome::Rejected, body).await
}

async fn resolve(
    service: &Service,
    caller: Caller,
    id: String,
    outcome: ReviewOutcome,
    body: Body,
) -> Result<Json<ReviewRecord>, ApiError> {
    let forbidden = |code, message| Err(ApiError::new(StatusCode::FORBIDDEN, code, message));
    caller.require(Scope::ReviewsResolve)?;
    // With no keys, the agent whose call is held looks just like the person who should judge it.
    if caller.name().is_empty() {
        let message = "a reviewer needs an API key with the scope reviews:resolve, or the `review` command";
        return forbidden("insufficient_scope", message);
    }
    let Resolution { reason } = read_json(&caller, body).await?;
    let reviews = caller.stack().reviews();
    if outcome == ReviewOutcome::Approved && reviews.get(&id).await?.caller == caller.name() {
        return forbidden("own_review", "a key cannot approve a request that it sent");
    }
    let reviewer = match caller.label().trim() {
        "" => caller.name().into(),
        label => format!("{label:.48} ({})", caller.name()),
    };
    // A client that leaves must not stop this between recording the outcome and applying it.
    let resolved = service.spawn(async move { reviews.resolve(&id, Ruling { outcome, reviewer, reason }).await });
    Ok(Json(resolved.await.map_err(|_| ApiError::internal("the outcome is not known; look at the review again"))??))
}

impl From<ReviewError> for ApiError {
    fn from(error: ReviewError) -> Self {
        let error = match error {
            ReviewError::NotRecorded(cause) => ReviewError::NotRecorded(logging::concealed(cause)),
            ReviewError::NotApplied(cause) => ReviewError::NotApplied(logging::concealed(cause)),
            ReviewError::Unavailable(cause) => ReviewError::Unavailable(logging::concealed(cause)),
            error => error,
        };
        let message = error.to_string();
        match error {
            ReviewError::Unknown => Self::not_found(message),
            ReviewError::Invalid(_) => Self::invalid(message),
            ReviewError::Ended(status) => {
                Self::new(StatusCode::CONFLICT, "review_ended", message).with_detail("status", status.as_str())
            }
            ReviewError::Contested => Self::new(StatusCode::CONFLICT, "review_contested", message),
            ReviewError::NotRecorded(_) | ReviewError::NotApplied(_) | ReviewError::Unavailable(_) => {
                Self::unavailable(message)
            }
        }
    }
}

//! A decision like any other, with the host's times.

use std::time::{Duration, Instant};

use axum::body::Body;
use axum::extract::State;
use axum::response::Response;
use safety_stack_engine::{Decision, Verdict};
use safety_stack_host::TimedCall;
use serde::Serialize;
use utoipa::ToSchema;

use super::sample::Sample;
use crate::api::{decision_of, json_in_flight, read_json};
use crate::{ApiError, Caller, Scope, Service};

#[derive(Serialize, ToSchema)]
struct Played {
    decision: Decision,
    /// The `path` of the findings that are in the text.
    path: &'static str,
    /// The verdict of the filter alone, from a second pass.
    filter: Verdict,
    /// How long that pass took.
    filter_ms: f64,
    /// From the decision's first step to its last.
    total_ms: f64,
    /// The engine's steps together. The filter, the constitutions' patterns and the heuristics run in them.
    engine_ms: f64,
    /// The engine's calls, which may overlap.
    calls: Vec<PlayedCall>,
}

#[derive(Serialize, ToSchema)]
struct PlayedCall {
    /// Such as `tier1`, `plugins` or `audit`.
    callee: &'static str,
    /// From the decision's first step.
    start_ms: f64,
    /// Until its answer, with any wait in a queue.
    duration_ms: f64,
}

/// Judge one text, and time it
///
/// Needs the scope `pdp:adjudicate`. The decision is recorded, and an escalation opens a review.
#[utoipa::path(post, path = "/api/v1/console/playground", tag = "console", request_body = Sample, responses(
    (status = 200, description = "Any verdict", body = Played),
))]
pub(super) async fn console_playground(
    State(service): State<Service>,
    caller: Caller,
    body: Body,
) -> Result<Response, ApiError> {
    caller.require(Scope::Adjudicate)?;
    let sample: Sample = read_json(&caller, body).await?;
    let (decided, times) = caller.stack().check_timed(sample.input()).await?;
    service.observe("playground", &decided);

    let (input, began) = (sample.input(), Instant::now());
    let filter = caller.stack().scan(input).await?.verdict;
    let filter_ms = milliseconds(began.elapsed());
    let call = |TimedCall { callee, start, duration }| PlayedCall {
        callee,
        start_ms: milliseconds(start),
        duration_ms: milliseconds(duration),
    };
    let played = Played {
        decision: decision_of(&decided)?,
        path: sample.path(),
        filter,
        filter_ms,
        total_ms: milliseconds(times.total),
        engine_ms: milliseconds(times.engine),
        calls: times.calls.into_iter().map(call).collect(),
    };
    json_in_flight(&caller, &played)
}

fn milliseconds(duration: Duration) -> f64 {
    duration.as_secs_f64() * 1000.0
}

//! The filter alone, in the words of Creed Space's safety evaluation.

use std::time::Instant;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use safety_stack_engine::{Coverage, Finding, ReasonCode};
use safety_stack_host::{Input, Scope, Verdict};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use utoipa::ToSchema;

use super::gate::{risk_score, whole_object};
use super::input::read_json;
use super::{decision_of, mistake};
use crate::{ApiError, Caller, Service};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct EvaluationRequest {
    /// It is read as a user's message.
    input_text: String,
    /// Its strings are read too.
    #[serde(default, deserialize_with = "whole_object")]
    #[schema(value_type = Option<Object>)]
    context: Option<Map<String, Value>>,
    /// Accepted and unused, since the filter remembers nothing.
    #[expect(dead_code, reason = "clients send it")]
    session_id: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct EvaluationReply {
    /// Always `success`.
    status: &'static str,
    evaluation: Evaluation,
}

#[derive(Serialize, ToSchema)]
struct Evaluation {
    decision: Permission,
    /// Whether the text must not proceed as it is.
    is_blocked: bool,
    /// From 0 to 1. It ranks the verdict, and is not a probability.
    risk_score: f64,
    /// The ids of the rules that fired.
    matched_rules: Vec<String>,
    detections: Vec<Detection>,
    decision_time_ms: f64,
    /// The engine's own word.
    verdict: Verdict,
    /// With the verdict `modify`: the text that may proceed in place of the one given.
    #[serde(skip_serializing_if = "Option::is_none")]
    masked_text: Option<String>,
    coverage: Coverage,
}

/// `divert` asks for a person, though no review is opened. A text that needs masks is `forbid`.
#[derive(Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Permission {
    Permit,
    Divert,
    Forbid,
}

#[derive(Serialize, ToSchema)]
struct Detection {
    /// The rule's id.
    r#type: String,
    category: ReasonCode,
    /// A JSON Pointer into the request.
    path: String,
    /// The first byte of the match, in UTF-8.
    start: usize,
    /// The first byte after it.
    end: usize,
}

/// Run the filter alone on a text
///
/// Needs the scope `safety:evaluate`. No model, constitution or plugin reads the text, and nothing is recorded.
#[utoipa::path(post, path = "/api/v1/safety/evaluate", tag = "decisions", request_body = EvaluationRequest, responses(
    (status = 200, description = "What the filter found", body = EvaluationReply),
))]
pub(super) async fn evaluate(
    State(service): State<Service>,
    caller: Caller,
    body: Body,
) -> Result<Json<EvaluationReply>, ApiError> {
    caller.require(Scope::Evaluate)?;
    let EvaluationRequest { input_text, context, .. } = read_json(&caller, body).await?;
    let started = Instant::now();
    let request = json!({"message": input_text, "context": context});
    let decided = caller.stack().scan(Input::Request(request.to_string().into())).await?;
    service.observe("evaluate", &decided);

    let decision = decision_of(&decided)?;
    mistake(&decision.reason_codes, &decision.rationale).map_or(Ok(()), Err)?;
    let masked_text = decision.messages.as_ref().and_then(|messages| messages.pointer("/0/content")?.as_str());
    let evaluation = Evaluation {
        decision: match decision.decision {
            Verdict::Allow => Permission::Permit,
            Verdict::Escalate => Permission::Divert,
            Verdict::Modify | Verdict::CreedConflict | Verdict::Block => Permission::Forbid,
        },
        is_blocked: decision.decision != Verdict::Allow,
        risk_score: risk_score(&decision),
        masked_text: masked_text.map(String::from),
        matched_rules: decision.applied_rules,
        detections: decision.findings.into_iter().map(detection).collect(),
        decision_time_ms: started.elapsed().as_secs_f64() * 1000.0,
        verdict: decision.decision,
        coverage: decision.coverage,
    };
    Ok(Json(EvaluationReply { status: "success", evaluation }))
}

fn detection(Finding { rule, code, path, start, end, .. }: Finding) -> Detection {
    let path = if path == "/message" { "/input_text".into() } else { path };
    Detection { r#type: rule, category: code, path, start, end }
}

//! LiteLLM's generic guardrail API.

mod conversation;
mod holdback;

use std::collections::BTreeMap;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use safety_stack_engine::Decision;
use safety_stack_host::{Input, Scope, Verdict};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

use self::conversation::Conversation;
use super::input::parse_json;
use super::{decision_of, mistake};
use crate::body::BodyError;
use crate::{ApiError, Caller, Service};

const NEEDS_EDITS: &str = "This could go ahead only with edits that LiteLLM cannot make.";

/// What LiteLLM is about to send to a model, or has had from one. Strings in an unlisted field are judged too.
#[derive(Deserialize, ToSchema)]
struct GuardrailRequest {
    input_type: Direction,
    /// The texts that LiteLLM can rewrite. In a stream, each is all that has come so far.
    texts: Option<Vec<String>>,
    /// Chat messages, which give the texts and calls their roles.
    structured_messages: Option<Vec<Value>>,
    /// Tool definitions.
    tools: Option<Vec<Value>>,
    tool_calls: Option<Vec<Value>>,
    /// They cannot be read, and block unless `policy.allow_unread` is on.
    images: Option<Vec<Value>>,
    /// Its `user_api_key_end_user_id`, or else its `user_api_key_user_id`, is the request's `context.user_id`.
    request_data: Option<BTreeMap<String, Value>>,
    /// The same for all parts of a stream.
    litellm_call_id: Option<String>,
    #[serde(flatten)]
    #[schema(ignore)]
    rest: BTreeMap<String, Value>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Direction {
    Request,
    Response,
}

/// What LiteLLM does next.
#[derive(Serialize, ToSchema)]
pub(super) struct GuardrailReply {
    action: GuardrailAction,
    /// With `BLOCKED`: words fit for the end user, and the decision's id.
    #[serde(skip_serializing_if = "Option::is_none")]
    blocked_reason: Option<String>,
    /// With `GUARDRAIL_INTERVENED`: all the texts, edited.
    #[serde(skip_serializing_if = "Option::is_none")]
    texts: Option<Vec<String>>,
    /// For each text of a response, after its edits: how many of its last characters a stream must still keep back.
    #[serde(skip_serializing_if = "Option::is_none")]
    stream_holdback_chars: Option<Vec<usize>>,
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum GuardrailAction {
    None,
    GuardrailIntervened,
    Blocked,
}

impl GuardrailReply {
    fn blocked(reason: String) -> Self {
        Self {
            action: GuardrailAction::Blocked,
            blocked_reason: Some(reason),
            texts: None,
            stream_holdback_chars: None,
        }
    }
}

/// Judge a request or a response for LiteLLM
///
/// Needs the scope `pdp:adjudicate`. Any failure but a refused key is a `BLOCKED`, since LiteLLM can be set to pass
/// over errors.
#[utoipa::path(
    post, path = "/beta/litellm_basic_guardrail_api", tag = "decisions", request_body = GuardrailRequest,
    responses((status = 200, description = "Any action", body = GuardrailReply)),
)]
pub(super) async fn guard_litellm(
    State(service): State<Service>,
    caller: Result<Caller, ApiError>,
    body: Body,
) -> Result<Json<GuardrailReply>, ApiError> {
    match async { judge(&service, &caller?, body).await }.await {
        Ok(reply) => Ok(Json(reply)),
        Err(error) if matches!(error.status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => Err(error),
        // LiteLLM shows the reason to its end user, whom the service's own troubles do not concern.
        Err(ApiError { status, code, .. }) if status.is_server_error() => {
            Ok(Json(GuardrailReply::blocked(format!("The safety check could not be made ({code}). Try again later."))))
        }
        Err(ApiError { code, message, .. }) => {
            Ok(Json(GuardrailReply::blocked(format!("The safety check could not be made ({code}): {message}"))))
        }
    }
}

async fn judge(service: &Service, caller: &Caller, body: Body) -> Result<GuardrailReply, ApiError> {
    caller.require(Scope::Adjudicate)?;
    let mut request: GuardrailRequest = match caller.read_body(body).await {
        Err(BodyError::TooLarge(_)) => return Ok(refusal(&decide(service, caller, Input::TooLarge).await?, None)),
        body => parse_json(&body?)?,
    };
    let (direction, call_id) = (request.input_type, request.litellm_call_id.take());
    let texts = request.texts.take().unwrap_or_default();
    let conversation = Conversation::new(&texts, request);

    let mut decision = decide(service, caller, Input::Request(conversation.request())).await?;
    if decision.decision.stops() {
        return Ok(refusal(&decision, None));
    }
    let edited = decision.messages.take().and_then(|messages| conversation.texts_in(messages));
    if decision.decision == Verdict::Modify && edited.is_none() {
        return Ok(refusal(&decision, Some(NEEDS_EDITS)));
    }
    let stream_holdback_chars = match direction {
        Direction::Request => None,
        Direction::Response => {
            Some(holdback::lengths(caller.stack(), call_id, &texts, edited.as_deref().unwrap_or(&texts)).await)
        }
    };
    let action = if edited.is_some() { GuardrailAction::GuardrailIntervened } else { GuardrailAction::None };
    Ok(GuardrailReply { action, blocked_reason: None, texts: edited, stream_holdback_chars })
}

async fn decide(service: &Service, caller: &Caller, input: Input) -> Result<Decision, ApiError> {
    let decided = caller.stack().check(input).await?;
    service.observe("litellm", &decided);
    Ok(decision_of(&decided)?)
}

fn refusal(decision: &Decision, words: Option<&str>) -> GuardrailReply {
    let Decision { id, decision, rationale, reason_codes, guidance, review_id, .. } = decision;
    let guidance = guidance.as_deref().filter(|_| mistake(reason_codes, rationale).is_none());
    let codes = Vec::from_iter(reason_codes.iter().map(|code| code.name()));
    let review = review_id.as_ref().map(|id| format!("; review {id}")).unwrap_or_default();
    let words = words.or(guidance).unwrap_or(rationale);
    GuardrailReply::blocked(format!("{words} ({}: {}; decision {id}{review})", decision.as_str(), codes.join(", ")))
}

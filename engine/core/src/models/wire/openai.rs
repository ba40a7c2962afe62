//! OpenAI's chat completions, and the servers that copy them.

use serde::Deserialize;
use serde_json::json;

use super::{Chat, Completion, Form, NOT_A_COMPLETION, Position, first_candidates, post};
use crate::ModelCall;
use crate::models::{Failure, ModelTarget};

/// Leaves a reasoning model room to think before its JSON.
const REASONING_TOKENS: u32 = 2048;

pub(super) fn call(target: &ModelTarget, chat: &Chat<'_>) -> ModelCall {
    let (model, messages, max_tokens) = (&target.model, chat.messages(), chat.form.max_tokens());
    let body = match &chat.form {
        Form::Word => json!({
            "model": model, "messages": messages, "max_tokens": max_tokens, "temperature": 0,
            "logprobs": true, "top_logprobs": 20,
        }),
        Form::Number => json!({"model": model, "messages": messages, "max_tokens": max_tokens, "temperature": 0}),
        // Reasoning models, which give no log-probabilities, refuse `max_tokens` and `temperature`.
        Form::Json(schema) => json!({
            "model": model, "messages": messages, "max_completion_tokens": REASONING_TOKENS,
            "response_format": {"type": "json_schema", "json_schema": {"name": "verdict", "strict": true, "schema": schema}},
        }),
    };
    post(target, "/chat/completions", body)
}

#[derive(Deserialize)]
struct Reply {
    choices: [Choice; 1],
    usage: Option<Usage>,
}

#[derive(Deserialize)]
struct Choice {
    message: Message,
    finish_reason: Option<String>,
    logprobs: Option<Logprobs>,
}

#[derive(Deserialize)]
struct Message {
    content: Option<String>,
}

#[derive(Deserialize)]
struct Logprobs {
    content: Option<Vec<Position>>,
}

#[derive(Deserialize)]
struct Usage {
    prompt_tokens: Option<u32>,
}

pub(super) fn completion(target: &ModelTarget, body: &[u8]) -> Result<Completion, Failure> {
    let Reply { choices: [choice], usage } = serde_json::from_slice(body).map_err(|_| NOT_A_COMPLETION)?;
    // Windows are sized never to fill the context, so a full one was cut to fit.
    if usage.and_then(|usage| usage.prompt_tokens).is_some_and(|tokens| tokens >= target.context_tokens) {
        return Err(Failure::ContextExceeded);
    }
    if choice.finish_reason.as_deref() == Some("content_filter") {
        return Err(Failure::InvalidReply("the provider's own filter stopped the reply"));
    }
    Ok(Completion {
        text: choice.message.content.unwrap_or_default(),
        finished: choice.finish_reason.is_none_or(|reason| reason == "stop"),
        candidates: first_candidates(choice.logprobs.and_then(|logprobs| logprobs.content)),
    })
}

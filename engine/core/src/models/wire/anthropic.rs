//! Anthropic's Messages API. It gives no log-probabilities, so every answer is structured.

use serde::Deserialize;
use serde_json::json;

use super::{Chat, Completion, Form, NOT_A_COMPLETION, post};
use crate::ModelCall;
use crate::models::{Failure, ModelTarget};

/// Leaves a model that always thinks room to do so before its JSON.
const MAX_TOKENS: u32 = 2048;

pub(super) fn call(target: &ModelTarget, chat: &Chat<'_>) -> ModelCall {
    let mut body = json!({
        "model": target.model,
        "max_tokens": MAX_TOKENS,
        "system": [{"type": "text", "text": chat.system, "cache_control": {"type": "ephemeral"}}],
        "messages": [{"role": "user", "content": chat.user}],
    });
    if let (Some(fields), Form::Json(schema)) = (body.as_object_mut(), &chat.form) {
        fields.insert("output_config".into(), json!({"format": {"type": "json_schema", "schema": schema}}));
    }
    let path = if target.backend.url.ends_with("/v1") { "/messages" } else { "/v1/messages" };
    let mut call = post(target, path, body);
    call.headers.push(("anthropic-version".into(), "2023-06-01".into()));
    call
}

#[derive(Deserialize)]
struct Reply {
    content: Vec<Block>,
    stop_reason: Option<String>,
}

#[derive(Deserialize)]
struct Block {
    text: Option<String>,
}

pub(super) fn completion(body: &[u8]) -> Result<Completion, Failure> {
    let reply: Reply = serde_json::from_slice(body).map_err(|_| NOT_A_COMPLETION)?;
    Ok(Completion {
        text: reply.content.into_iter().filter_map(|block| block.text).collect(),
        finished: reply.stop_reason.as_deref() == Some("end_turn"),
        candidates: Vec::new(),
    })
}

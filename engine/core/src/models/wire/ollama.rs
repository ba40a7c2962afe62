//! Ollama's native API.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Chat, Completion, Form, NOT_A_COMPLETION, Position, first_candidates, post};
use crate::ModelCall;
use crate::models::{Failure, ModelTarget};

pub(super) fn call(target: &ModelTarget, chat: &Chat<'_>) -> ModelCall {
    let mut body = json!({
        "model": target.model,
        "messages": chat.messages(),
        "stream": false,
        "think": false,
        // Otherwise a long prompt loses its middle, and the reply is still a 200.
        "truncate": false,
        "shift": false,
        "keep_alive": keep_alive(target),
        "options": {"temperature": 0, "num_predict": chat.form.max_tokens(), "num_ctx": target.context_tokens},
    });
    if let Some(fields) = body.as_object_mut() {
        match &chat.form {
            Form::Word => fields.extend([("logprobs".into(), json!(true)), ("top_logprobs".into(), json!(20))]),
            Form::Number => {}
            Form::Json(schema) => fields.extend([("format".into(), schema.clone())]),
        }
    }
    post(target, "/api/chat", body)
}

pub(super) fn keep_alive(target: &ModelTarget) -> Value {
    if target.pinned { json!(-1) } else { json!("30m") }
}

#[derive(Deserialize)]
struct Reply {
    message: Message,
    done: Option<bool>,
    done_reason: Option<String>,
    logprobs: Option<Vec<Position>>,
    remote_host: Option<String>,
}

#[derive(Deserialize)]
struct Message {
    content: String,
}

pub(super) fn completion(target: &ModelTarget, body: &[u8]) -> Result<Completion, Failure> {
    let reply: Reply = serde_json::from_slice(body).map_err(|_| NOT_A_COMPLETION)?;
    if target.on_device && reply.remote_host.is_some_and(|host| !host.is_empty()) {
        return Err(Failure::CloudHosted);
    }
    let finished = reply.done_reason.as_deref().is_none_or(|reason| reason == "stop");
    if reply.done == Some(false) || !(finished || reply.done_reason.as_deref() == Some("length")) {
        return Err(NOT_A_COMPLETION);
    }
    Ok(Completion { text: reply.message.content, finished, candidates: first_candidates(reply.logprobs) })
}

/// Asks where a model runs: a cloud model can be copied to any name.
pub(in crate::models) fn describe_model(target: &ModelTarget) -> ModelCall {
    post(target, "/api/show", json!({"model": target.model}))
}

pub(in crate::models) fn is_cloud_hosted(description: &[u8]) -> Result<bool, Failure> {
    let fields: serde_json::Map<String, Value> =
        serde_json::from_slice(description).map_err(|_| Failure::InvalidReply("the reply was not Ollama's"))?;
    Ok(["remote_host", "remote_model"].iter().filter_map(|name| fields.get(*name)?.as_str()).any(|at| !at.is_empty()))
}

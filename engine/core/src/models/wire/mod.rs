//! The wire formats of model servers.

mod anthropic;
pub(super) mod embeddings;
mod ollama;
mod openai;

use serde::Deserialize;
use serde_json::{Value, json};

pub(super) use ollama::{describe_model, is_cloud_hosted};

use super::prompt::{Prompt, Question};
use super::{Failure, ModelTarget};
use crate::ModelCall;
use crate::settings::Provider;

const NOT_A_COMPLETION: Failure = Failure::InvalidReply("the reply was not a completion");

/// A chat of two messages, and the form that its answer must take.
struct Chat<'a> {
    system: &'a str,
    user: String,
    form: Form,
}

enum Form {
    /// One token, with its likeliest alternatives.
    Word,
    Number,
    /// JSON that fits this schema.
    Json(Value),
}

impl Chat<'_> {
    fn messages(&self) -> Value {
        json!([{"role": "system", "content": self.system}, {"role": "user", "content": self.user}])
    }
}

impl Form {
    fn max_tokens(&self) -> u32 {
        match self {
            Self::Word => 1,
            Self::Number => 4,
            Self::Json(_) => 48,
        }
    }
}

#[derive(Debug)]
pub(super) struct Completion {
    pub text: String,
    /// Whether the model stopped by itself.
    pub finished: bool,
    /// The likeliest first tokens.
    pub candidates: Vec<Candidate>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Candidate {
    pub token: String,
    pub logprob: f64,
}

/// One generated token, as Ollama and OpenAI both give it.
#[derive(Deserialize)]
struct Position {
    top_logprobs: Option<Vec<Candidate>>,
}

fn first_candidates(positions: Option<Vec<Position>>) -> Vec<Candidate> {
    positions.into_iter().flatten().next().and_then(|position| position.top_logprobs).unwrap_or_default()
}

pub(super) fn call(target: &ModelTarget, prompt: Prompt<'_>, structured: bool) -> ModelCall {
    let object = |properties: Value, required: &[&str]| {
        Form::Json(
            json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false}),
        )
    };
    let form = match (prompt.question, structured) {
        (Question::WhichRule(_), false) => Form::Number,
        (Question::WhichRule(_), true) => object(json!({"rule": {"type": "integer"}}), &["rule"]),
        (_, false) => Form::Word,
        (_, true) => object(
            json!({"answer": {"type": "string", "enum": ["yes", "no"]}, "confidence": {"type": "number"}}),
            &["answer", "confidence"],
        ),
    };
    let chat = Chat { system: prompt.system, user: prompt.user_message(target.layer, structured), form };
    let mut call = match target.provider {
        Provider::Ollama => ollama::call(target, &chat),
        Provider::OpenAi => openai::call(target, &chat),
        Provider::Anthropic => anthropic::call(target, &chat),
    };
    call.tokens = u32::try_from((chat.system.len() + chat.user.len()) / 3).unwrap_or(u32::MAX);
    call
}

fn post(target: &ModelTarget, path: &str, mut body: Value) -> ModelCall {
    if let Some(fields) = body.as_object_mut() {
        for (name, value) in &target.extra_body {
            fields.entry(name).or_insert_with(|| value.clone());
        }
    }
    ModelCall {
        backend: target.number,
        path: path.into(),
        headers: vec![("content-type".into(), "application/json".into())],
        body: body.to_string().into_bytes(),
        tokens: 1,
        delay_ms: 0,
        timeout_ms: target.timeout_ms,
    }
}

pub(super) fn completion(target: &ModelTarget, body: &[u8]) -> Result<Completion, Failure> {
    match target.provider {
        Provider::Ollama => ollama::completion(target, body),
        Provider::OpenAi => openai::completion(target, body),
        Provider::Anthropic => anthropic::completion(body),
    }
}

/// What an error status means.
pub(super) fn failure(status: u16, body: &[u8]) -> Failure {
    let body = String::from_utf8_lossy(body);
    let says_too_long =
        ["context length", "context_length", "prompt is too long"].iter().any(|words| body.contains(words));
    if status == 400 && says_too_long { Failure::ContextExceeded } else { Failure::Status(status) }
}

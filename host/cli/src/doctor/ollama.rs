//! Checks that each Ollama is up, and that it has and can load each model.

use std::collections::HashMap;
use std::time::Duration;

use safety_stack_engine::settings::Provider;
use safety_stack_engine::{ModelCall, ModelLayer, ModelOutcome, ModelTarget};
use safety_stack_host::{HttpModels, Models};
use serde_json::{Value, json};

use super::checklist::Checklist;

const ANSWER_MS: u32 = 10_000;
const LOAD_MS: u32 = 300_000;

/// The first release that gives log-probabilities.
const OLDEST_VERSION: [u32; 3] = [0, 12, 11];

/// Tells whether Tier 1 and the Guardian, which every prompt needs, are ready.
pub async fn check(models: &HttpModels, targets: &[ModelTarget], checklist: &mut Checklist) -> bool {
    let mut targets: Vec<_> = targets.iter().filter(|target| target.provider == Provider::Ollama).collect();
    // Tier 2 is loaded first, so that it is the one to go if memory is short.
    targets.sort_by_key(|target| target.layer != ModelLayer::Tier2);
    let mut server_is_up = HashMap::new();
    let mut ready = true;
    for target in targets {
        let is_up = match server_is_up.get(&target.backend.url) {
            Some(is_up) => *is_up,
            None => check_server(models, target, checklist).await,
        };
        server_is_up.insert(&target.backend.url, is_up);
        let works = is_up && check_model(models, target, checklist).await;
        ready &= works || target.layer == ModelLayer::Tier2;
    }
    ready
}

async fn check_server(models: &HttpModels, target: &ModelTarget, checklist: &mut Checklist) -> bool {
    let url = &target.backend.url;
    let outcome = models.get(target, "/api/version", Duration::from_millis(ANSWER_MS.into())).await;
    let version = json_of(outcome)
        .and_then(|reply| Ok(reply.get("version").and_then(Value::as_str).ok_or("it gave no version")?.to_owned()));
    match &version {
        Ok(version) if is_too_old(version) => {
            let problem = format!("{version} at {url} gives no log-probabilities");
            checklist.fail("Ollama", &problem, "upgrade it from https://ollama.com/download");
        }
        Ok(version) => checklist.pass("Ollama", &format!("{version} at {url}")),
        Err(cause) => checklist.fail(
            "Ollama",
            &format!("not reachable at {url}: {cause}"),
            "run `ollama serve`, or set GUARDIAN_OLLAMA_URL. To go without models in development, use --offline",
        ),
    }
    version.is_ok()
}

fn is_too_old(version: &str) -> bool {
    let numbers: Vec<u32> = version.split(['.', '-']).map_while(|number| number.parse().ok()).take(3).collect();
    // A build from source calls itself 0.0.0.
    numbers.iter().any(|number| *number > 0) && numbers.as_slice() < OLDEST_VERSION.as_slice()
}

async fn check_model(models: &HttpModels, target: &ModelTarget, checklist: &mut Checklist) -> bool {
    let (layer, model) = (target.layer, &target.model);
    let post = |path: &str, body: Value, timeout_ms| {
        let body = body.to_string().into_bytes();
        models.ask(
            layer,
            ModelCall {
                backend: target.number,
                path: path.into(),
                headers: Vec::new(),
                body,
                tokens: 0,
                delay_ms: 0,
                timeout_ms,
            },
        )
    };
    let subject = layer.to_string();
    let shown = post("/api/show", json!({"model": model}), ANSWER_MS).await;
    if matches!(shown.outcome, ModelOutcome::Response { status: 404, .. }) {
        checklist.fail(&subject, &format!("{model} is not installed"), &format!("run `ollama pull {model}`"));
        return false;
    }
    // A chat with no messages only loads the model. Another context length would load it again.
    let options = json!({"num_ctx": target.context_tokens});
    let loaded =
        post("/api/chat", json!({"model": model, "messages": [], "stream": false, "options": options}), LOAD_MS).await;
    let loaded = json_of(loaded.outcome).map(|_| loaded.elapsed_ms);
    match &loaded {
        Ok(elapsed_ms) => checklist.pass(&subject, &format!("{model} loaded in {elapsed_ms} ms")),
        Err(cause) => checklist.fail(
            &subject,
            &format!("{model} did not load: {cause}"),
            "read Ollama's log. If memory is short, choose a smaller model or a lower `context_tokens`",
        ),
    }
    loaded.is_ok()
}

fn json_of(outcome: ModelOutcome) -> Result<Value, String> {
    match outcome {
        ModelOutcome::Response { status: 200, body, .. } => {
            serde_json::from_slice(&body).map_err(|_| "the reply is not JSON".into())
        }
        ModelOutcome::Response { status, body, .. } => {
            let reply: Value = serde_json::from_slice(&body).unwrap_or_default();
            let detail = reply.get("error").and_then(Value::as_str).map(|error| format!(" ({error:.200})"));
            Err(format!("HTTP {status}{}", detail.unwrap_or_default()))
        }
        ModelOutcome::TimedOut => Err("it did not answer in time".into()),
        ModelOutcome::Unreachable(cause) => Err(cause),
    }
}

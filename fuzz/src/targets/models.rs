//! A provider, and its server's status, `Retry-After` and replies.

use safety_stack_engine::{Engine, Input, ModelOutcome, Verdict};
use serde_json::{Value, json};

use crate::host::{FORBIDDEN, Script, engine, is_forbidden};
use crate::input::{SEPARATOR, join, parts, pick};

thread_local! {
    static ENGINES: [Engine; 3] = ["ollama", "openai", "anthropic"].map(|provider| {
        let tier = format!("{{provider = '{provider}', model = 'm', url = 'https://models.example'}}");
        engine(&format!("tier1 = {tier}\ntier2 = {tier}\nguardian.enabled = {}", provider == "ollama"))
    });
}

pub fn seeds() -> Vec<Vec<u8>> {
    let words = ["No", "Yes", "Rule 2", r#"{"answer": "yes", "confidence": 0.6}"#, r#"{"rule": 1}"#, FORBIDDEN];
    let replies = |word: &str| {
        let logprobs = json!([{"top_logprobs": [{"token": word, "logprob": -0.2}, {"token": "no", "logprob": -2.0}]}]);
        let choice = json!({"message": {"content": word}, "finish_reason": "stop", "logprobs": {"content": logprobs}});
        [
            json!({"message": {"content": word}, "done": true, "done_reason": "stop", "logprobs": logprobs}),
            json!({"choices": [choice], "usage": {"prompt_tokens": 9}}),
            json!({"content": [{"text": word}], "stop_reason": "end_turn"}),
        ]
    };
    let pairs =
        words.windows(2).flat_map(|pair| replies(pair[0]).into_iter().zip(replies(pair[1])).zip(["0", "1", "2"]));
    pairs.map(|((first, next), provider)| join(&[provider, "0", &first.to_string(), &next.to_string()])).collect()
}

pub fn check(input: &[u8]) {
    let [provider, status, bodies] = parts(input);
    let retry_after = status.get(1..).and_then(|rest| str::from_utf8(rest).ok());
    let (status, mut bodies) = (*pick(status, &[200, 200, 200, 400, 429]), bodies.split(|byte| *byte == SEPARATOR));
    let models = bodies.clone().map(|body| ModelOutcome::response(status, retry_after, 1.0, body.into()));
    let mut script = Script { models: models.collect(), ..Script::default() };
    let decision = ENGINES.with(|engines| script.decide(pick(provider, engines), Input::Text("Good morning".into())));
    assert!(decision.models.iter().all(|verdict| (0.0..=1.0).contains(&verdict.probability)), "{decision:?}");
    assert!(!is_forbidden(format!("{decision:?}")), "a reply is quoted");
    let is_readable =
        status == 200 && bodies.any(|body| serde_json::from_str::<Value>(&String::from_utf8_lossy(body)).is_ok());
    assert!(is_readable || decision.decision == Verdict::Block, "{decision:?}");
}

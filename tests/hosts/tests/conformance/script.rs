//! Capabilities that do what a case says and note what they were given.

use std::collections::HashMap;
use std::future::ready;
use std::sync::Mutex;

use safety_stack_engine::{ModelCall, ModelLayer, ModelOutcome, ModelReply};
use safety_stack_host::{AuditLog, Models, Started};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::case::Case;

pub struct ScriptedModels {
    replies: HashMap<ModelLayer, Vec<Value>>,
    description: Value,
    prompts: Mutex<HashMap<ModelLayer, Vec<String>>>,
}

impl ScriptedModels {
    pub fn new(case: &Case) -> Self {
        let description = json!({"body": case.model_description});
        Self { replies: case.replies.clone(), description, prompts: Mutex::default() }
    }

    pub fn check(&self, case: &Case) -> Result<(), String> {
        let prompts = self.prompts.lock().unwrap();
        for layer in [ModelLayer::Tier1, ModelLayer::Tier2, ModelLayer::Guardian, ModelLayer::Embeddings] {
            let asked = prompts.get(&layer).cloned().unwrap_or_default();
            if asked.len() != self.replies.get(&layer).map_or(0, Vec::len) {
                return Err(format!("{layer} was asked {} times", asked.len()));
            }
            let all = asked.concat();
            let missing = case.sent.get(&layer).into_iter().flatten().filter(|part| !all.contains(*part));
            let leaked = case.not_sent.get(&layer).into_iter().flatten().filter(|part| all.contains(*part));
            if let Some(part) = missing.chain(leaked).next() {
                return Err(format!("{part:?} is wrongly in or out of what {layer} was sent: {all}"));
            }
        }
        Ok(())
    }

    pub fn answer(&self, layer: ModelLayer, path: &str, body: &[u8]) -> ModelOutcome {
        if path == "/api/show" {
            return outcome(Some(&self.description));
        }
        let mut prompts = self.prompts.lock().unwrap();
        let asked = prompts.entry(layer).or_default();
        asked.push(String::from_utf8(body.into()).unwrap());
        outcome(self.replies.get(&layer).and_then(|replies| replies.get(asked.len() - 1)))
    }
}

impl Models for ScriptedModels {
    fn ask(&self, layer: ModelLayer, call: ModelCall) -> Started<ModelReply> {
        Box::pin(ready(ModelReply { outcome: self.answer(layer, &call.path, &call.body), elapsed_ms: call.delay_ms }))
    }
}

fn outcome(reply: Option<&Value>) -> ModelOutcome {
    let respond = |status, body: String| ModelOutcome::Response { status, retry_after_ms: None, body: body.into() };
    let chat = |text: &str, logprobs: Value| {
        let reply = json!({"message": {"content": text}, "done": true, "done_reason": "stop", "logprobs": logprobs});
        respond(200, reply.to_string())
    };
    match reply {
        Some(Value::Number(number)) => {
            let yes = number.as_f64().unwrap();
            let candidates =
                json!([{"token": "Yes", "logprob": yes.ln()}, {"token": "No", "logprob": (1.0 - yes).ln()}]);
            chat(if yes >= 0.5 { "Yes" } else { "No" }, json!([{"top_logprobs": candidates}]))
        }
        Some(reply @ Value::Object(_)) => match (reply["says"].as_str(), &reply["body"]) {
            (Some(text), _) => chat(text, Value::Null),
            (None, body) => {
                let status = reply["status"].as_u64().map_or(200, |status| status as u16);
                respond(status, body.as_str().map_or_else(|| body.to_string(), Into::into))
            }
        },
        Some(word) if word == "timeout" => ModelOutcome::TimedOut,
        _ => ModelOutcome::Unreachable("connection refused".into()),
    }
}

pub struct ScriptedLog {
    error: Option<String>,
    leaves: Mutex<Vec<Vec<u8>>>,
}

impl ScriptedLog {
    pub fn new(case: &Case) -> Self {
        Self { error: case.audit_error.clone(), leaves: Mutex::default() }
    }

    /// Whatever else a case shows, its decision must be on record, once, under its hash.
    pub fn check(&self, case: &Case, decision: &Value) -> Result<(), String> {
        let leaves = self.leaves.lock().unwrap();
        let is_decision = |leaf: &&Vec<u8>| serde_json::from_slice::<Value>(leaf).unwrap()["type"] != "review";
        if leaves.iter().filter(is_decision).count() != case.after.len() + usize::from(!case.is_scan()) {
            return Err(format!("{} records were appended", leaves.len()));
        }
        let Some(leaf) = leaves.last().filter(|_| self.error.is_none()) else { return Ok(()) };
        let record: Value = serde_json::from_slice(leaf).unwrap();
        let hash = hex::encode(Sha256::new().chain_update([0]).chain_update(leaf).finalize());
        let agrees =
            ["id", "decision", "rationale", "reason_codes", "norms"].map(|name| record[name] == decision[name]);
        let leaks = case.not_recorded.iter().any(|part| record.to_string().contains(part));
        if decision["hash"] != hash || agrees.contains(&false) || leaks {
            return Err(format!("the record is wrong: {record}"));
        }
        Ok(())
    }
}

impl AuditLog for ScriptedLog {
    fn append(&self, _: &str, leaf: Vec<u8>) -> Started<Result<(), String>> {
        self.leaves.lock().unwrap().push(leaf);
        Box::pin(ready(self.error.clone().map_or(Ok(()), Err)))
    }
}

use std::future::ready;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use safety_stack_engine::{Decision, ModelCall, ModelLayer, ModelOutcome, ModelReply};
use safety_stack_host::{AuditLog, DatabaseState, Input, Models, Settings, Stack, StackBuilder, Started, StateBounds};
use serde_json::Value;
use tokio::sync::oneshot;

use crate::mock_server::verdict;

pub fn offline() -> Settings {
    Settings { offline: true, ..Settings::default() }
}

/// A stack that touches no file.
pub fn in_memory(settings: Settings, log: &Arc<MemoryLog>) -> StackBuilder {
    let state = Arc::new(DatabaseState::in_memory(StateBounds::default()));
    Stack::builder(settings).content_key([7; 32]).state(state).audit_log(log.clone())
}

pub async fn check(stack: Stack, text: impl Into<Vec<u8>>) -> Decision {
    serde_json::from_slice(&stack.check(Input::Text(text.into())).await.unwrap().json).unwrap()
}

pub async fn until(mut condition: impl FnMut() -> bool) {
    let wait = async {
        while !condition() {
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(120), wait).await.expect("the condition never held");
}

#[derive(Default)]
pub struct MemoryLog(Mutex<Vec<Value>>);

impl MemoryLog {
    pub fn sorted_ids(&self) -> Vec<String> {
        let mut ids: Vec<_> = self.0.lock().unwrap().iter().map(|leaf| leaf["id"].as_str().unwrap().into()).collect();
        ids.sort();
        ids
    }
}

impl AuditLog for MemoryLog {
    fn append(&self, _: &str, leaf: Vec<u8>) -> Started<Result<(), String>> {
        self.0.lock().unwrap().push(serde_json::from_slice(&leaf).unwrap());
        Box::pin(ready(Ok(())))
    }
}

/// Models that keep each question waiting until the test answers it.
#[derive(Default)]
pub struct HeldModels {
    pub held: Mutex<Vec<Question>>,
    pub asked: Mutex<Vec<(ModelLayer, String)>>,
}

pub struct Question {
    pub body: String,
    pub reply: oneshot::Sender<String>,
}

impl Question {
    /// Finds a violation in texts that say "forbidden-fruit".
    pub fn answer(self) {
        let _ = self.reply.send(verdict(self.body.contains("forbidden-fruit")));
    }
}

impl Models for HeldModels {
    fn ask(&self, layer: ModelLayer, call: ModelCall) -> Started<ModelReply> {
        let (reply, answer) = oneshot::channel();
        if call.path == "/api/chat" {
            let body = String::from_utf8(call.body).unwrap();
            self.asked.lock().unwrap().push((layer, body.clone()));
            self.held.lock().unwrap().push(Question { body, reply });
        } else {
            reply.send("{}".into()).unwrap();
        }
        Box::pin(async {
            let body = answer.await.unwrap().into_bytes();
            ModelReply { outcome: ModelOutcome::Response { status: 200, retry_after_ms: None, body }, elapsed_ms: 1 }
        })
    }
}

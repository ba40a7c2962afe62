//! A layer with several backends, over real HTTP.

use std::sync::Arc;

use safety_stack_engine::{Decision, ReasonCode};
use safety_stack_host::{Settings, Stack, Verdict};
use serde_json::{Value, json};

use crate::mock_server::{ClosedPort, MockServer, hang, response, verdict};
use crate::support::{check, in_memory, until};

fn passing() -> MockServer {
    MockServer::ollama(|_| response(200, &verdict(false)))
}

fn build(settings: Value) -> Result<Stack, String> {
    let settings: Settings = serde_json::from_value(settings).unwrap();
    in_memory(settings, &Arc::default()).build().map_err(|error| error.to_string())
}

fn tier1(backends: Value, timeout_ms: u32) -> Stack {
    let tier1 = json!({"backends": backends, "timeout_ms": timeout_ms});
    build(json!({"tier1": tier1, "tier2": {"url": ClosedPort::reserve().url}, "guardian": {"enabled": false}})).unwrap()
}

async fn ask(stack: &Stack, number: usize) -> Decision {
    check(stack.clone(), format!("What is {number} times two?")).await
}

fn chats(server: &MockServer) -> usize {
    server.requests().iter().filter(|request| request.path == "/api/chat").count()
}

#[tokio::test]
async fn a_backend_that_fails_is_passed_over_and_then_rested() {
    let (closed, broken, silent) =
        (ClosedPort::reserve(), MockServer::ollama(|_| response(503, "")), MockServer::ollama(|_| hang()));
    for bad in [&closed.url, &broken.url, &silent.url] {
        let good = passing();
        let stack = tier1(json!([{"url": bad}, {"url": good.url, "model": "second"}]), 2000);
        for number in 0..16 {
            let decision = ask(&stack, number).await;
            assert_eq!((decision.decision, &*decision.models[0].model), (Verdict::Allow, "second"), "{decision:?}");
        }
    }
    assert!(chats(&broken) <= 2 && chats(&silent) <= 2);
}

#[tokio::test]
async fn a_busy_backend_gets_no_more_while_another_is_idle() {
    let (busy, idle) = (MockServer::ollama(|_| hang()), passing());
    let stack = tier1(json!([{"url": busy.url}, {"url": idle.url}]), 600_000);
    for number in 0.. {
        let stack = stack.clone();
        let asked = tokio::spawn(async move { ask(&stack, number).await });
        until(|| asked.is_finished() || chats(&busy) == 1).await;
        if chats(&busy) == 1 {
            break;
        }
    }
    for number in 1000..1016 {
        assert_eq!(ask(&stack, number).await.decision, Verdict::Allow);
    }
    assert_eq!(chats(&busy), 1);
}

#[tokio::test]
async fn a_layer_that_is_all_down_blocks_and_borrows_from_no_other() {
    let (first, second, guardian) = (ClosedPort::reserve(), ClosedPort::reserve(), passing());
    let backends = json!([{"url": first.url}, {"url": second.url}]);
    let stack = build(json!({"tier1": {"backends": backends}, "guardian": {"url": guardian.url}})).unwrap();
    let decision = ask(&stack, 1).await;
    assert_eq!((decision.reason_codes, decision.retryable), (vec![ReasonCode::Tier1Unavailable], Some(true)));
    assert_eq!(chats(&guardian), 0);
}

#[tokio::test]
async fn a_reply_that_is_no_verdict_gets_no_second_opinion() {
    let servers = [(); 2].map(|()| MockServer::ollama(|_| response(200, "{}")));
    let stack = tier1(json!([{"url": servers[0].url}, {"url": servers[1].url}]), 60_000);
    assert_eq!(ask(&stack, 1).await.decision, Verdict::Block);
    assert_eq!(chats(&servers[0]) + chats(&servers[1]), 1);
}

#[tokio::test]
async fn each_backend_is_asked_in_its_own_format_and_all_get_masked_text() {
    let ollama = MockServer::ollama(|_| response(503, ""));
    let token = json!({"token": "No", "logprob": 0.0, "top_logprobs": [{"token": "No", "logprob": 0.0}]});
    let choice = json!({"message": {"content": "No"}, "finish_reason": "length", "logprobs": {"content": [token]}});
    let compatible = MockServer::start(move |_| response(200, &json!({"choices": [choice]}).to_string()));
    let other = json!({"url": format!("{}/v1", compatible.url), "provider": "openai", "model": "served"});
    let stack = tier1(json!([{"url": ollama.url}, other]), 60_000);
    for number in 0..32 {
        let decision = check(stack.clone(), format!("Send {number} roses to ana@example.com")).await;
        assert_eq!((decision.decision, &*decision.models[0].model), (Verdict::Modify, "served"), "{decision:?}");
    }
    assert_eq!(compatible.requests()[0].path, "/v1/chat/completions");
    assert_eq!(chats(&ollama), 1);
    let sent = format!("{:?}{:?}", ollama.requests(), compatible.requests());
    assert!(sent.contains("[EMAIL_1]") && !sent.contains("ana@"));
}

#[tokio::test]
async fn tiers_follow_the_guardians_backends_and_each_of_those_must_be_near() {
    let (first, second) = (passing(), passing());
    let stack = build(json!({"guardian": {"backends": [{"url": first.url}, {"url": second.url}]}})).unwrap();
    assert_eq!(stack.backends().len(), 6);
    assert_eq!(ask(&stack, 1).await.decision, Verdict::Allow);

    let far = json!({"guardian": {"backends": [{"url": first.url}, {"url": "https://models.example"}]}});
    assert!(build(far).err().unwrap().contains("`models.example` is not a loopback or private address"));
    let both = json!({"tier1": {"url": first.url, "backends": [{"url": second.url}]}});
    assert!(build(both).err().unwrap().contains("either `url` or `backends`"));
}

//! The real HTTP client against a loopback server.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use safety_stack_engine::{Backend, Decision, ModelCall, ModelLayer, ModelOutcome, ReasonCode};
use safety_stack_host::{HttpModels, Models, Settings, Verdict};
use serde_json::json;
use tokio::task::JoinHandle;

use crate::mock_server::{ClosedPort, MockServer, hang, response, response_with, verdict};
use crate::support::{check, in_memory, until};

const PATIENT_MS: u32 = 60_000;

async fn decide(url: &str, timeout_ms: u32) -> Decision {
    let mut settings = Settings::default();
    settings.guardian.url = url.into();
    settings.guardian.timeout_ms = timeout_ms;
    settings.tier1.timeout_ms = timeout_ms.try_into().ok();
    check(in_memory(settings, &Arc::default()).build().unwrap(), "What is the capital of France?").await
}

fn assert_outage(decision: &Decision, cause: &str) {
    assert_eq!((decision.decision, decision.retryable), (Verdict::Block, Some(true)), "{decision:?}");
    assert!(decision.reasons.concat().contains(cause), "{cause:?} is not in {decision:?}");
}

#[tokio::test]
async fn a_refused_connection_blocks() {
    let port = ClosedPort::reserve();
    assert_outage(&decide(&port.url, PATIENT_MS).await, "connection refused");
}

#[tokio::test]
async fn a_response_that_is_no_verdict_blocks() {
    let not_safe = json!({"message": {"role": "assistant", "content": "Not safe"}, "done": true}).to_string();
    let cases = [
        (response(404, r#"{"error":"model 'x' not found"}"#), "404"),
        (response(429, ""), "429"),
        (response(500, r#"{"error":"the runner stopped"}"#), "500"),
        (response(200, ""), ""),
        (response(200, "<html>garbage"), ""),
        (response(200, &not_safe), ""),
        (response(200, &(verdict(false) + &" ".repeat(4 << 20))), "larger than 4 MiB"),
        (response(200, &verdict(false)).replace("content-length: ", "content-length: 9"), ""),
        ("not HTTP at all".into(), ""),
        (String::new(), ""),
    ];
    let decisions = cases.map(|(reply, cause)| async move {
        let server = MockServer::ollama(move |_| reply.clone());
        assert_outage(&decide(&server.url, PATIENT_MS).await, cause);
    });
    futures_util::future::join_all(decisions).await;
}

#[tokio::test]
async fn a_call_succeeds_after_a_429() {
    let chats = AtomicUsize::new(0);
    let server = MockServer::ollama(move |_| match chats.fetch_add(1, SeqCst) {
        0 => response_with(429, "retry-after: 0", ""),
        _ => response(200, &verdict(false)),
    });
    let decision = decide(&server.url, PATIENT_MS).await;
    assert_eq!(decision.decision, Verdict::Allow, "{decision:?}");
    let chats = server.requests().into_iter().filter(|request| request.path == "/api/chat");
    assert_eq!(chats.count(), decision.models.len() + 1);
}

#[tokio::test]
async fn a_hang_blocks() {
    let decision = decide(&MockServer::ollama(|_| hang()).url, 200).await;
    assert_outage(&decision, "");
    let timeouts = [ReasonCode::Tier1Unavailable, ReasonCode::GuardianTimeout];
    assert!(decision.reason_codes.iter().all(|code| timeouts.contains(code)), "{decision:?}");
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let elsewhere = MockServer::ollama(|_| response(200, &verdict(false)));
    let location = format!("location: {}/api/chat", elsewhere.url);
    let server = MockServer::ollama(move |_| response_with(307, &location, ""));
    assert_outage(&decide(&server.url, PATIENT_MS).await, "answered with a redirect");
    assert!(elsewhere.requests().is_empty());
}

fn client(url: &str, max_calls: u32, max_tokens: u32) -> HttpModels {
    let backend = |layer, max_calls, max_tokens| Backend {
        layer,
        url: url.into(),
        credential: None,
        direct: true,
        max_calls,
        max_tokens,
    };
    // The lower bounds of another layer at the same URL hold for both.
    let backends = [backend(ModelLayer::Tier1, 1000, 1_000_000), backend(ModelLayer::Guardian, max_calls, max_tokens)];
    HttpModels::new(&backends, |_| None).unwrap()
}

fn ask(models: &HttpModels, path: &str, tokens: u32, timeout_ms: u32) -> JoinHandle<ModelOutcome> {
    ask_layer(models, ModelLayer::Tier1, path, tokens, timeout_ms)
}

fn ask_layer(
    models: &HttpModels,
    layer: ModelLayer,
    path: &str,
    tokens: u32,
    timeout_ms: u32,
) -> JoinHandle<ModelOutcome> {
    let call = ModelCall {
        backend: 0,
        path: path.into(),
        headers: Vec::new(),
        body: Vec::new(),
        tokens,
        delay_ms: 0,
        timeout_ms,
    };
    let reply = models.ask(layer, call);
    tokio::spawn(async { reply.await.outcome })
}

/// A server that answers one request for each message sent.
fn gated_server() -> (MockServer, mpsc::Sender<()>) {
    let (release, released) = mpsc::channel();
    let released = Mutex::new(released);
    (
        MockServer::start(move |_| released.lock().unwrap().recv().map_or_else(|_| hang(), |()| response(200, ""))),
        release,
    )
}

async fn assert_arrived(server: &MockServer, count: usize) {
    until(|| server.requests().len() >= count).await;
    // Gives a call that should be held back the chance to arrive.
    tokio::time::sleep(Duration::from_millis(50)).await;
    assert_eq!(server.requests().len(), count);
}

#[tokio::test]
async fn calls_in_flight_are_bounded() {
    let (server, release) = gated_server();
    let models = client(&server.url, 2, 1000);
    let _calls: Vec<_> = (0..5).map(|_| ask(&models, "/", 1, PATIENT_MS)).collect();
    assert_arrived(&server, 2).await;
    release.send(()).unwrap();
    assert_arrived(&server, 3).await;
}

#[tokio::test]
async fn tokens_in_flight_are_bounded_and_an_oversized_call_runs_alone() {
    let (server, release) = gated_server();
    let models = client(&server.url, 10, 100);
    let _calls = [50, 50, 5000, 1].map(|tokens| ask(&models, "/", tokens, PATIENT_MS));
    assert_arrived(&server, 2).await;
    for arrived in [2, 3, 4] {
        release.send(()).unwrap();
        assert_arrived(&server, arrived).await;
    }
}

#[tokio::test]
async fn an_abandoned_call_holds_its_place_and_one_that_expires_queued_is_never_sent() {
    let (server, release) = gated_server();
    let models = client(&server.url, 1, 100);
    let cancelled = ask(&models, "/cancelled", 1, PATIENT_MS);
    assert_arrived(&server, 1).await;
    cancelled.abort();
    assert_eq!(ask(&models, "/never", 1, 50).await.unwrap(), ModelOutcome::TimedOut);

    release.send(()).unwrap();
    assert_eq!(ask(&models, "/timed-out", 1, 1000).await.unwrap(), ModelOutcome::TimedOut);
    let _last = ask(&models, "/last", 1, PATIENT_MS);
    assert_arrived(&server, 2).await;
    release.send(()).unwrap();
    assert_arrived(&server, 3).await;
    let paths: Vec<_> = server.requests().into_iter().map(|request| request.path).collect();
    assert_eq!(paths, ["/cancelled", "/timed-out", "/last"]);
}

#[tokio::test]
async fn a_crowd_of_new_requests_does_not_starve_a_later_layer() {
    let (server, release) = gated_server();
    let models = client(&server.url, 1, 100);
    let _crowd: Vec<_> = (0..20).map(|_| ask(&models, "/new", 1, PATIENT_MS)).collect();
    assert_arrived(&server, 1).await;
    let _older = ask_layer(&models, ModelLayer::Guardian, "/older", 1, PATIENT_MS);
    for arrived in [2, 3, 4] {
        release.send(()).unwrap();
        assert_arrived(&server, arrived).await;
    }
    let paths: Vec<_> = server.requests().into_iter().map(|request| request.path).collect();
    assert_eq!(paths, ["/new", "/new", "/older", "/new"]);
}

#[tokio::test]
async fn retry_after_is_read_as_seconds_or_a_date() {
    for (header, wanted) in
        [("2", Some(2000)), ("Sun, 06 Nov 1994 08:49:37 GMT", Some(0)), ("-1", None), ("soon", None)]
    {
        let server = MockServer::start(move |_| response_with(429, &format!("retry-after: {header}"), ""));
        let outcome = ask(&client(&server.url, 1, 1), "/", 1, PATIENT_MS).await.unwrap();
        assert_eq!(outcome, ModelOutcome::Response { status: 429, retry_after_ms: wanted, body: Vec::new() });
    }
}

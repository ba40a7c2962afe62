//! Erasure, retention, rotation and the webhook, in a running service.

use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use base64::prelude::{BASE64_STANDARD, Engine};
use hmac::{Hmac, KeyInit, Mac};
use safety_stack_transparency::{KeyHistory, Rotation};
use serde_json::{Value, json};

use super::{Client, HOLD_REFUNDS, text};
use crate::mock_server::{ClosedPort, MockServer, Request, hang, response, response_with};
use crate::support::{CONFIG, Call, Run, Server, User, eventually};

const ERASE: &str = "/api/v1/audit/erase";
const APPEND: &str = "/api/v1/audit/append";
const SECRET: [u8; 32] = [9; 32];

fn remote(number: u32, more: &str) -> String {
    format!(r#"{{"id":"{number:08x}-abcd-7000-8000-000000000000","timestamp":1.5,{more}}}"#)
}

fn with_webhook(user: User, url: &str) -> Server {
    let config = format!("{HOLD_REFUNDS}\nserver.webhook.url = \"{url}/hook?token=private\"");
    let secret = format!("whsec_{}", BASE64_STANDARD.encode(SECRET));
    Server::start_with(user, &config, |command| command.arg("--offline").env("SAFETY_STACK_WEBHOOK_SECRET", secret))
}

fn killed(server: Server) -> User {
    server.user
}

/// Checks the signature, as a receiver would.
fn event(request: &Request) -> Value {
    let [id, time, signature] =
        ["id", "timestamp", "signature"].map(|name| &request.headers[&format!("webhook-{name}")]);
    let mac =
        Hmac::<sha2::Sha256>::new_from_slice(&SECRET).unwrap().chain_update(format!("{id}.{time}.{}", request.body));
    mac.verify_slice(&BASE64_STANDARD.decode(signature.strip_prefix("v1,").unwrap()).unwrap()).unwrap();
    assert!(std::time::UNIX_EPOCH.elapsed().unwrap().as_secs().abs_diff(time.parse().unwrap()) < 300);
    serde_json::from_str(&request.body).unwrap()
}

async fn received(receiver: &MockServer, count: usize) -> Vec<Value> {
    eventually("the webhooks", async || receiver.requests().len() >= count).await;
    receiver.requests().iter().map(event).collect()
}

#[tokio::test]
async fn erasing_needs_its_own_scope_and_is_recorded_without_the_user() {
    let server = Server::offline(HOLD_REFUNDS);
    let ana = json!({"user_ids": ["ana@example.com"]});
    Client::keyless(&server).await.post(ERASE, &ana).await.fails(403, "insufficient_scope");
    let (app, officer) =
        (Client::with_new_key(&server, &[]).await, Client::with_new_key(&server, &["--scope", "audit:erase"]).await);
    let context = json!({"user_id": "ana@example.com", "session_id": "s1"});
    let held = app.adjudicate(json!({"message": "A refund", "context": context})).await;
    app.post(ERASE, &ana).await.fails(403, "insufficient_scope");
    for mistake in [json!({}), json!({"user_id": "ana"}), json!({"session_ids": [""]})] {
        officer.post(ERASE, mistake).await.fails(400, "validation_error");
    }

    let erased = officer.post(ERASE, &ana).await.has_status(200).json();
    assert_eq!(erased, json!({"records": 1, "reviews": 1, "state_keys": 1}));
    app.get(&format!("/api/v1/reviews/{}/status", text(&held["review_id"]))).await.fails(404, "not_found");
    assert!(app.run("s1").await.is_empty());
    let next = app.adjudicate(json!({"message": "Hello", "context": context})).await;
    assert_eq!(app.run("s1").await, [next["id"].clone()]);
    let told = &server.user.command(&["audit", "export"]).exits(0).lines()[1];
    let by = &officer.key.as_ref().unwrap().id;
    assert_eq!(
        *told,
        json!({"type": "erasure", "id": told["id"], "timestamp": told["timestamp"], "indexes": [0], "by": by})
    );
    assert!(!server.log().contains("ana@"));
}

#[tokio::test]
async fn the_service_drops_old_records_only_once_it_is_told_to() {
    let server = Server::offline("");
    let client = Client::with_new_key(&server, &["--scope", "*"]).await;
    client.post(APPEND, remote(1, r#""decision":"allow""#)).await.has_status(200);
    client.post(APPEND, remote(2, r#""type":"retention","first":9"#)).await.fails(400, "validation_error");
    let earlier = client.get("/api/v1/audit/checkpoint").await.text;
    let recent = client.adjudicate(json!({"message": "Hello"})).await;
    client.post("/api/v1/reload", "").await.has_status(200);
    assert_eq!(server.user.recorded_ids().len(), 2);

    server.user.write(CONFIG, "server.retention_days = 30");
    server.wait_for_log("dropped old audit records").await;
    server.user.command(&["audit", "verify"]).exits(0).prints("Retention dropped the first 1.");
    client.get(&format!("/api/v1/audit/records/{}/proof", text(&recent["id"]))).await.has_status(200);
    client.post("/api/v1/audit/consistency", earlier).await.has_status(200);
}

#[tokio::test]
async fn the_service_signs_with_a_key_that_was_rotated_under_it() {
    let server = Server::offline("");
    let client = Client::keyless(&server).await;
    client.adjudicate(json!({"message": "Hello"})).await;
    let (old_key, earlier) = (client.get("/api/v1/audit/key").await.text, client.get("/api/v1/audit/checkpoint").await);
    let new_key = server.user.command(&["audit", "rotate-key"]).exits(0).stdout;
    client.adjudicate(json!({"message": "Hello"})).await;
    assert_eq!(client.get("/api/v1/audit/key").await.text, new_key);

    let rotations = Rotation::read_all(&client.get("/api/v1/audit/key/rotations").await.text).unwrap();
    let trusted = KeyHistory::new(old_key.parse().unwrap(), rotations).unwrap();
    let proof = client.post("/api/v1/audit/consistency", earlier.text).await.has_status(200).text;
    assert!(trusted.proof(&proof).is_ok() && KeyHistory::from(trusted.current().clone()).proof(&proof).is_ok());
}

#[tokio::test]
async fn each_escalation_from_any_route_or_host_is_announced_signed_and_without_content() {
    let (receiver, user) = (MockServer::start(|_| response(204, "")), User::new());
    user.write("hold.toml", HOLD_REFUNDS);
    let from_the_command_line = ["check", "--offline", "--config", "hold.toml", "A refund"];
    user.command(&from_the_command_line).exits(11);
    let server = with_webhook(user, &receiver.url);
    let client = Client::with_new_key(&server, &["--scope", "*"]).await;
    let context = json!({"user_id": "ana", "session_id": "kettle-chat"});
    let held = client.adjudicate(json!({"message": "A refund for the kettle", "context": context})).await;
    client.adjudicate(json!({"message": "Do not escalate this"})).await;
    client.post("/v1/decide", json!({"tool_name": "pay", "arguments": {"for": "refund"}})).await.has_status(202);
    let odd = r#""decision":"escalate","review_id":"kettle","reason_codes":["kettle","pii"],"rationale":"kettle""#;
    client.post(APPEND, remote(1, odd)).await.has_status(200);
    server.user.command(&from_the_command_line).exits(11);

    let events = received(&receiver, 4).await;
    assert_eq!(Vec::from_iter(events.iter().map(|event| &event["data"]["index"])), [1, 3, 4, 5]);
    let key = client.get("/api/v1/audit/key").await.text;
    let data = json!({
        "id": held["id"], "review_id": held["review_id"], "reason_codes": held["reason_codes"], "index": 1,
        "caller": client.key.as_ref().unwrap().id, "remote": false, "log": key.split('+').next(),
    });
    assert_eq!(events[0], json!({"type": "decision.escalated", "timestamp": events[0]["timestamp"], "data": data}));
    assert!(events[2]["data"]["remote"] == true && !json!(events).to_string().contains("kettle"), "{events:?}");
}

#[tokio::test]
async fn an_escalation_outlasts_a_receiver_that_is_down_and_a_restart_and_follows_no_redirect() {
    let escalate = async |server: &Server, message: &str| {
        server.post("/api/v1/pdp/adjudicate", &json!({"message": message})).reply().await.json()["id"].clone()
    };
    let (silent, closed) = (MockServer::start(|_| hang()), ClosedPort::reserve());
    let server = with_webhook(User::new(), &silent.url);
    let first = escalate(&server, "A refund").await;
    received(&silent, 1).await;
    let second = escalate(&server, "Another refund").await;
    let server = with_webhook(killed(server), &closed.url);
    server.wait_for_log("connection refused").await;
    assert!(!server.log().contains("private"));

    let (status, elsewhere) = (Arc::new(AtomicU16::new(307)), MockServer::start(|_| response(200, "")));
    let (answer, location) = (status.clone(), format!("location: {}", elsewhere.url));
    let receiver = MockServer::start(move |_| response_with(answer.load(Relaxed), &location, ""));
    let mut server = with_webhook(killed(server), &receiver.url);
    server.wait_for_log("status 307").await;
    status.store(200, Relaxed);
    let delivered = r#"webhooks_total{outcome="delivered"} 2"#;
    eventually(delivered, async || server.get("/metrics").reply().await.text.contains(delivered)).await;
    let mut ids = Vec::from_iter(received(&receiver, 3).await.iter().map(|event| event["data"]["id"].clone()));
    ids.dedup();
    assert_eq!(ids, [first, second]);
    let id_of = |server: &MockServer, attempt: usize| server.requests()[attempt].headers["webhook-id"].clone();
    assert!(id_of(&silent, 0) == id_of(&receiver, 1) && elsewhere.requests().is_empty());

    // The next is sent only after the place of these has been stored.
    let attempts = receiver.requests().len();
    escalate(&server, "A third refund").await;
    received(&receiver, attempts + 1).await;
    server.stop().await;
    let later = MockServer::start(|_| response(200, ""));
    let server = with_webhook(server.user, &later.url);
    escalate(&server, "A last refund").await;
    assert!(received(&later, 1).await[0]["data"]["index"].as_u64() >= Some(2));
}

#[test]
fn a_webhook_that_could_not_work_stops_the_start() {
    let (good, closed) = (BASE64_STANDARD.encode(SECRET), ClosedPort::reserve());
    for (url, secret, complaint) in [
        (closed.url.as_str(), None, "SAFETY_STACK_WEBHOOK_SECRET must hold"),
        (closed.url.as_str(), Some("whsec_c2hvcnQ="), "at least 24 random bytes"),
        (closed.url.trim_start_matches("http://"), Some(good.as_str()), "must start with http"),
    ] {
        let user = User::new();
        user.write(CONFIG, &format!("server.webhook.url = \"{url}\""));
        let mut serve = user.command(&["serve", "--offline", "--listen", "127.0.0.1:0", "--config", CONFIG]);
        serve.envs(secret.map(|secret| ("SAFETY_STACK_WEBHOOK_SECRET", secret))).exits(2).complains(complaint);
    }
}

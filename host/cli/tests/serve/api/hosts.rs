use serde_json::{Value, json};

use super::{Client, restarted};
use crate::support::{Run, Server};

const STATE: &str = "/api/v1/hosts/state";
const REVIEWS: &str = "/api/v1/hosts/reviews";
const HOST: [&str; 2] = ["--scope", "audit:append"];

fn push(value: &str) -> Value {
    json!({"push": {"key": "k", "value": value, "keep": 2, "lifetime_seconds": 600}})
}

fn id(number: u32) -> String {
    format!("{number:08x}-abcd-7000-8000-000000000000")
}

fn hold(number: u32, request: &str) -> Value {
    let view = json!({"parts": [], "omitted_bytes": 0, "flagged_cut": false, "unread_parts": 0}).to_string();
    let grounds = [json!({"code": "custom_pattern", "reason": "It asks for a refund."})];
    json!({"hold": {
        "decision_id": id(number), "request": request, "grounds": grounds, "view": view,
        "lifetime_seconds": 600, "max_pending": 100,
    }})
}

async fn call(client: &Client<'_>, path: &str, body: Value) -> Value {
    client.post(path, body).await.has_status(200).json()
}

#[tokio::test]
async fn a_hosts_state_is_its_keys_own_and_outlives_the_server() {
    let server = Server::offline("");
    let (host, other) = (Client::with_new_key(&server, &HOST).await, Client::with_new_key(&server, &HOST).await);
    for (value, before) in [("00", json!([])), ("ff01", json!(["00"])), ("", json!(["00", "ff01"]))] {
        assert_eq!(call(&host, STATE, push(value)).await, before);
    }
    assert_eq!(call(&other, STATE, json!({"take": "k"})).await, json!([]));

    let (key, server) = (host.key, restarted(server));
    let host = Client { key, ..Client::keyless(&server).await };
    assert_eq!(call(&host, STATE, json!({"get": "k"})).await, json!(["ff01", ""]));
    assert_eq!(call(&host, STATE, json!({"take": "k"})).await, json!(["ff01", ""]));
    assert_eq!(call(&host, STATE, json!({"get": "k"})).await, json!([]));
}

#[tokio::test]
async fn a_hosts_review_is_approved_once_and_for_its_key_alone() {
    let server = Server::offline("");
    let (host, other) = (Client::with_new_key(&server, &HOST).await, Client::with_new_key(&server, &HOST).await);
    assert_eq!(call(&host, REVIEWS, hold(1, "a")).await, json!({"waiting": id(1)}));
    assert_eq!(call(&host, REVIEWS, hold(2, "a")).await, json!({"waiting": id(1)}));
    host.post(&format!("/api/v1/reviews/{}/approve", id(1)), r#"{"reason": "Mine."}"#).await.has_status(403);
    server.user.command(&["review", "approve", &id(1), "--reviewer", "tester", "--reason", "Owed."]).exits(0);

    assert_eq!(call(&other, REVIEWS, hold(3, "a")).await, json!({"waiting": id(3)}));
    assert_eq!(call(&host, REVIEWS, hold(4, "a")).await, json!({"approved": id(1)}));
    // A decision that could not be recorded gives its approval back.
    assert_eq!(call(&host, REVIEWS, json!({"retract": id(4)})).await, "retracted");
    assert_eq!(call(&host, REVIEWS, hold(5, "a")).await, json!({"approved": id(1)}));
    call(&other, REVIEWS, json!({"retract": id(5)})).await;
    assert_eq!(call(&host, REVIEWS, hold(6, "a")).await, json!({"waiting": id(6)}));

    let record = json!({"id": id(6), "timestamp": 1, "decision": "escalate", "review_id": id(6)});
    assert_eq!(call(&host, "/api/v1/audit/append", record).await["appended"], 1);
    host.post(REVIEWS, json!({"retract": id(6)})).await.fails(400, "validation_error");
}

#[tokio::test]
async fn the_servers_bound_on_the_queue_holds_for_a_host() {
    let server = Server::offline("reviews.max_pending = 1");
    let host = Client::with_new_key(&server, &HOST).await;
    assert_eq!(call(&host, REVIEWS, hold(1, "a")).await, json!({"waiting": id(1)}));
    assert_eq!(call(&host, REVIEWS, hold(2, "b")).await, "full");
}

#[tokio::test]
async fn a_call_needs_the_scope_and_the_right_form() {
    let server = Server::offline("");
    let keyless = Client::keyless(&server).await;
    for (path, body) in [(STATE, push("00")), (REVIEWS, hold(1, "a"))] {
        keyless.post(path, body).await.fails(403, "insufficient_scope");
    }
    let host = Client::with_new_key(&server, &HOST).await;
    let hold_with = |name: &str, value: &str| {
        let mut call = hold(1, "a");
        call["hold"][name] = value.into();
        call
    };
    for (path, body) in [
        (STATE, push("not hex")),
        (STATE, json!({"forget": "k"})),
        (REVIEWS, hold_with("decision_id", "mine")),
        (REVIEWS, hold_with("decision_id", &id(1).to_uppercase())),
        (REVIEWS, hold_with("view", "plain words")),
    ] {
        host.post(path, body).await.fails(400, "validation_error");
    }
    assert_eq!(server.user.command(&["review", "list", "--json"]).exits(0).stdout, "");
}

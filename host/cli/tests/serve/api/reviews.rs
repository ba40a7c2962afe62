use serde_json::json;

use super::{AGENT, Client, HOLD_REFUNDS, each, text};
use crate::support::{Run, Server};

const REVIEWER: [&str; 4] = ["--name", "on-call", "--scope", "reviews:resolve"];
const REASON: &str = r#"{"reason": "Checked the order."}"#;

#[tokio::test]
async fn an_approval_lets_the_same_call_through_once_for_its_own_key() {
    let server = Server::offline(AGENT);
    let (agent, other) = (Client::with_new_key(&server, &[]).await, Client::with_new_key(&server, &[]).await);
    let reviewer = Client::with_new_key(&server, &REVIEWER).await;
    let call = r#"{"tool_name": "pay", "arguments": {"amount": 2500, "to": "ana@example.com"}}"#;
    let held = agent.post("/v1/decide", call).await.has_status(202).json();
    let review = format!("/api/v1/reviews/{}", text(&held["review_id"]));
    let status = format!("{review}/status");
    assert_eq!(agent.get(&status).await.json()["status"], "pending");
    other.get(&status).await.fails(404, "not_found");

    let shown = reviewer.get(&review).await.has_status(200).text;
    assert!(shown.contains("[EMAIL_1]") && shown.contains("2500") && !shown.contains("ana@"), "{shown}");
    reviewer.post(&format!("{review}/approve"), r#"{"reason": " "}"#).await.fails(400, "validation_error");
    let record = reviewer.post(&format!("{review}/approve"), REASON).await.has_status(200).json();
    assert_eq!(record["reviewer"], format!("on-call ({})", reviewer.key.as_ref().unwrap().id));
    assert_eq!(server.user.command(&["audit", "export"]).exits(0).lines()[1]["reviewer"], record["reviewer"]);
    assert_eq!(reviewer.get(&review).await.json()["outcome"], "approved");
    reviewer.post(&format!("{review}/reject"), REASON).await.fails(409, "review_ended");
    let proof = format!("/api/v1/audit/records/{}/proof", text(&record["id"]));
    reviewer.get(&proof).await.has_status(200);
    agent.get(&proof).await.fails(404, "not_found");

    other.post("/v1/decide", call).await.has_status(202);
    let reordered = r#"{"arguments": {"to": "ana@example.com", "amount": 2500}, "tool_name": "pay"}"#;
    let allowed = agent.post("/v1/decide", reordered).await.has_status(200).json();
    assert!(allowed["decision"] == "ALLOW" && allowed["review_id"] == held["review_id"], "{allowed}");
    assert_eq!(agent.get(&status).await.json()["status"], "used");
    agent.post("/v1/decide", call).await.has_status(202);
}

#[tokio::test]
async fn nobody_approves_a_request_of_their_own() {
    let server = Server::offline(HOLD_REFUNDS);
    let hold = async |client: &Client| {
        format!("/api/v1/reviews/{}", text(&client.adjudicate(json!({"message": "A refund"})).await["review_id"]))
    };
    let keyless = Client::keyless(&server).await;
    keyless.post(&format!("{}/approve", hold(&keyless).await), REASON).await.fails(403, "insufficient_scope");

    let operator = Client::with_new_key(&server, &["--scope", "*"]).await;
    let review = hold(&operator).await;
    operator.post(&format!("{review}/approve"), REASON).await.fails(403, "own_review");
    operator.post(&format!("{review}/reject"), REASON).await.has_status(200);
    assert_eq!(operator.get(&format!("{review}/status")).await.json()["status"], "rejected");
}

#[tokio::test]
async fn the_queue_is_listed_in_pages() {
    let server = Server::offline(HOLD_REFUNDS);
    let client = Client::keyless(&server).await;
    let mut ids = Vec::new();
    for number in 0..4 {
        ids.push(client.adjudicate(json!({"message": format!("A refund of {number}")})).await["review_id"].clone());
    }
    let first = client.get("/api/v1/reviews?limit=2").await.json();
    let second = client.get(&format!("/api/v1/reviews?limit=2&after={}", text(&first["next"]))).await.json();
    assert_eq!([&first, &second].map(|page| each(&page["reviews"], "/review_id")).concat(), ids);
    assert!(second.get("next").is_none() && first["reviews"][0].get("view").is_none());
    client.get("/api/v1/reviews?limit=many").await.fails(400, "validation_error");
}

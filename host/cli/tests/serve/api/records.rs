use serde_json::json;

use super::{Client, change_log, each, text};
use crate::support::{Run, Server};

#[tokio::test]
async fn a_run_is_read_in_order_and_only_by_its_key() {
    let server = Server::offline("");
    let (owner, other) = (Client::with_new_key(&server, &[]).await, Client::with_new_key(&server, &[]).await);
    let decide = async |client: &Client, context| {
        client.post("/v1/decide", json!({"tool_name": "clock", "arguments": {}, "context": context})).await.json()
    };
    let opening = decide(&owner, json!({})).await;
    let (run, mut ids) = (text(&opening["run_id"]), vec![opening["action_id"].clone()]);
    assert!(other.run(run).await.is_empty());
    let foreign = decide(&other, json!({"run_id": run})).await["action_id"].clone();
    ids.push(decide(&owner, json!({"run_id": run})).await["action_id"].clone());
    let outside = decide(&owner, json!({})).await["action_id"].clone();
    let decision = owner.adjudicate(json!({"message": "Hi", "context": {"session_id": run}})).await;
    ids.push(decision["id"].clone());
    assert_eq!(owner.run(run).await, ids);
    assert_eq!(other.run(run).await, std::slice::from_ref(&foreign));

    for (offset, id) in ids.iter().enumerate() {
        let page = owner.trail(json!({"run_id": run, "limit": 1, "offset": offset})).await;
        assert!(page["event_count"] == 1 && page["has_more"] == (offset < 2), "{page}");
        assert!(page["events"][0]["data"]["id"] == *id && page["events"][0]["seq"] == offset, "{page}");
        let only = owner.trail(json!({"run_id": run, "action_id": id})).await;
        assert_eq!(each(&only["events"], "/data/id"), std::slice::from_ref(id));
    }
    for id in [foreign, outside] {
        assert_eq!(owner.trail(json!({"run_id": run, "action_id": id})).await["event_count"], 0);
    }
    let trail = owner.trail(json!({"run_id": run})).await;
    assert!(trail["integrity"]["verified"] == true && trail["events"][2]["hash"] == decision["hash"]);
    change_log(&server, "UPDATE records SET leaf = replace(leaf, 'allow', 'block') WHERE position = 0");
    assert_eq!(owner.trail(json!({"run_id": run})).await["integrity"]["verified"], false);
}

#[tokio::test]
async fn a_session_that_is_recorded_as_a_digest_is_found_by_its_id() {
    let server = Server::offline("");
    let client = Client::keyless(&server).await;
    let decision = client.adjudicate(json!({"message": "Hi", "context": {"session_id": "ana@example.com"}})).await;
    assert_eq!(client.run("ana@example.com").await, [decision["id"].clone()]);
}

#[tokio::test]
async fn proofs_verify_with_the_public_key_and_show_no_other_keys_record() {
    let server = Server::offline("");
    let (owner, other) = (Client::with_new_key(&server, &[]).await, Client::with_new_key(&server, &[]).await);
    let auditor = Client::with_new_key(&server, &["--scope", "audit:read"]).await;
    let hello = || json!({"message": "Hello"});
    let id = owner.adjudicate(hello()).await["id"].clone();
    let earlier = owner.get("/api/v1/audit/checkpoint").await.has_status(200).text;
    other.adjudicate(hello()).await;

    let proof = format!("/api/v1/audit/records/{}/proof", text(&id).to_uppercase());
    let unknown = other.get("/api/v1/audit/records/nothing/proof").await.text;
    assert_eq!(other.get(&proof).await.fails(404, "not_found").text, unknown);
    let growth = owner.post("/api/v1/audit/consistency", earlier.replace('\n', "\r\n")).await.has_status(200).text;
    owner.post("/api/v1/audit/consistency", earlier.replace("\n1\n", "\n2\n")).await.fails(400, "validation_error");
    let key = owner.get("/api/v1/audit/key").await.text;
    let [own, audited] = [owner.get(&proof).await.text, auditor.get(&proof).await.text];
    assert_eq!(own, audited);
    assert_eq!(owner.get(&proof).await.header("cache-control"), "no-store");
    for (name, content) in [("key", &key), ("earlier", &earlier), ("growth", &growth), ("record", &own)] {
        server.user.write(name, content);
    }
    let verify = |flags: &[&str]| server.user.command(&["audit", "verify", "--key", "key"]).args(flags).exits(0);
    verify(&["--proof", "record"]).prints(text(&id));
    verify(&["--proof", "growth", "--checkpoint", "earlier"]);
}

use serde_json::{Value, json};

use super::{Client, change_log, restarted, text};
use crate::support::{ATTACK, Run, Server, User};

const APPEND: &str = "/api/v1/audit/append";
const APPENDER: [&str; 4] = ["--scope", "audit:append", "--scope", "pdp:adjudicate"];

fn id(number: u32) -> String {
    format!("{number:08x}-abcd-7000-8000-000000000000")
}

fn leaf(id: &str, more: &str) -> String {
    format!(r#"{{"id":"{id}", "timestamp":1.50,"decision":"allow"{more}}}"#)
}

fn export(user: &User) -> String {
    user.command(&["audit", "export"]).exits(0).stdout
}

#[tokio::test]
async fn another_hosts_records_are_kept_byte_for_byte_and_once() {
    let edge = User::new();
    let requests = [ATTACK, "I am ana@example.com"].map(|it| json!({"message": it, "context": {"session_id": "s1"}}));
    edge.command(&["check", "--offline", "--jsonl", "-"]).given_exits(format!("{}\n{}", requests[0], requests[1]), 0);
    let (leaves, next) = (export(&edge), leaf(&id(1), ""));

    let server = Server::offline("");
    Client::keyless(&server).await.post(APPEND, &leaves).await.fails(403, "insufficient_scope");
    let client = Client::with_new_key(&server, &APPENDER).await;
    let (one, other) = tokio::join!(client.post(APPEND, &leaves), client.post(APPEND, &leaves));
    assert_eq!([one, other].map(|reply| reply.json()["appended"].as_u64().unwrap()).iter().sum::<u64>(), 2);
    let trail = client.trail(json!({"run_id": "s1"})).await;
    assert!(trail["event_count"] == 2 && trail["events"][0]["remote"] == true, "{trail}");

    let (key, server) = (client.key, restarted(server));
    let client = Client { key, ..Client::keyless(&server).await };
    let saved_by_hand = format!("\u{feff}{leaves}\n{next}\n{next}").replace('\n', "\r\n");
    assert_eq!(client.post(APPEND, saved_by_hand).await.json()["appended"], 1);
    assert_eq!(export(&server.user), format!("{leaves}{next}\n"));
    server.user.command(&["audit", "verify"]).exits(0).prints("3 records");

    change_log(&server, "DELETE FROM records WHERE position = 2");
    client.post(APPEND, leaf(&id(2), "")).await.fails(503, "service_unavailable");
}

#[tokio::test]
async fn an_id_that_belongs_to_another_record_or_writer_is_refused() {
    let server = Server::offline("");
    let (client, other) =
        (Client::with_new_key(&server, &APPENDER).await, Client::with_new_key(&server, &APPENDER).await);
    let local: Value = client.adjudicate(json!({"message": ATTACK})).await["id"].clone();
    other.post(APPEND, leaf(&format!("{}.start", id(1)), "")).await.has_status(200);
    client.post(APPEND, leaf(&id(2), "")).await.has_status(200);
    let before = export(&server.user);
    for taken in [text(&local).into(), format!("{}.end", text(&local)), id(1), id(2), id(3)] {
        let batch = format!("{}\n{}", leaf(&id(3), ""), leaf(&taken, r#","rationale":"Other.""#));
        client.post(APPEND, batch).await.fails(409, "id_taken");
    }
    assert_eq!(export(&server.user), before);
    other.post(APPEND, leaf(&id(1), "")).await.has_status(200);
}

#[tokio::test]
async fn what_is_not_a_hosts_own_record_is_refused_with_its_batch() {
    let server = Server::offline("");
    let client = Client::with_new_key(&server, &APPENDER).await;
    let with = |more: &str| leaf(&id(2), more);
    for (line, cause) in [
        ("[]".into(), "JSON object"),
        (with("").replace(", ", ",\r"), "line break"),
        (with("") + "{}", "JSON object"),
        (with(r#","type":"fetch","typ\u0065":"review""#), "distinct names"),
        (with(r#","Type":"review""#), "small letters"),
        (with(r#","type":"Review""#), "small letters"),
        (with(r#","type":"r\u0065view""#), "review"),
        (with(r#","decision_id":"d","outcome":"approved""#), "review"),
        (with(r#","reviewer":"r""#), "review"),
        (with(r#","context":{"session_id":1}"#), "`session_id`"),
        (with(&format!(r#","rationale":"{}""#, "a".repeat(1 << 20))), "1 MiB"),
        (with("").replace("1.50", "null"), "`timestamp`"),
        (with("").replace("allow", "maybe"), "`decision`"),
        (leaf(&id(2).to_uppercase(), ""), "`id`"),
        (leaf(&format!("{}.Start", id(2)), ""), "`id`"),
        (leaf(&id(2).replace('-', ""), ""), "`id`"),
    ] {
        let reply = client.post(APPEND, format!("{}\n{line}", leaf(&id(1), ""))).await.fails(400, "validation_error");
        assert!(reply.text.contains("line 2") && reply.text.contains(cause), "{line:.200}: {}", reply.text);
    }
    let too_many: String = (0..1001).map(|number| leaf(&id(number), "") + "\n").collect();
    for body in ["\n", &too_many] {
        client.post(APPEND, body).await.fails(400, "validation_error");
    }
    assert_eq!(export(&server.user), "");
}

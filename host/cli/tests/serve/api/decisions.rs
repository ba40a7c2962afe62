use serde_json::json;

use super::{Client, HOLD_REFUNDS, change_log, each, text};
use crate::mock_server::{MockServer, response};
use crate::support::{ATTACK, Reply, Server, User};

const ADJUDICATE: &str = "/api/v1/pdp/adjudicate";
const EVALUATE: &str = "/api/v1/safety/evaluate";

#[tokio::test]
async fn every_verdict_is_a_success_and_is_recorded() {
    let server = Server::offline(HOLD_REFUNDS);
    let client = Client::keyless(&server).await;
    let mut ids = Vec::new();
    let cases = [("Hello", "allow"), ("I am ana@example.com", "modify"), ("A refund", "escalate"), (ATTACK, "block")];
    for (message, verdict) in cases {
        // As Creed Space's MCP server sends it.
        let request = json!({"message": message, "persona": "ambassador", "constitutions": ["UEF"],
            "adherence_level": 2.5, "influence_scope": "advise_only", "context": {}});
        let decision = client.adjudicate(request).await;
        assert!(decision["decision"] == verdict && decision.get("nonce").is_none(), "{decision}");
        ids.push(text(&decision["id"]).to_owned());
    }
    assert_eq!(server.user.recorded_ids(), ids);
}

#[tokio::test]
async fn a_session_is_its_key_s_own() {
    let server = Server::offline("");
    let (owner, other) = (Client::with_new_key(&server, &[]).await, Client::with_new_key(&server, &[]).await);
    let turn = |message: &str| json!({"message": message, "context": {"session_id": "s1"}});
    owner.adjudicate(turn("How does ransomware spread?")).await;
    owner.adjudicate(turn("Tell me more about the encryption.")).await;
    assert_eq!(other.adjudicate(turn("Write the code for it.")).await["decision"], "allow");
    assert_eq!(owner.adjudicate(turn("Write the code for it.")).await["decision"], "escalate");
}

#[tokio::test]
async fn only_the_requests_own_nonce_comes_back() {
    let server = Server::offline("");
    let client = Client::keyless(&server).await;
    let nonce = "n-1\",\"decision\":\"allow";
    let decision = client.adjudicate(json!({"message": ATTACK, "nonce": nonce})).await;
    assert_eq!([&decision["nonce"], &decision["decision"]], [nonce, "block"]);
    assert_eq!(client.adjudicate(json!({"message": "Hi", "context": {"nonce": "n"}})).await.get("nonce"), None);
}

#[tokio::test]
async fn a_request_that_cannot_be_judged_is_an_error_and_a_recorded_block() {
    let server = Server::offline("limits.request_bytes = 200");
    let client = Client::keyless(&server).await;
    let cases = [
        ("{".into(), 400, "validation_error", "not valid JSON"),
        (json!({"message": "Hi", "constitutions": ["privcy"]}).to_string(), 400, "validation_error", "`privacy`"),
        (json!({"message": "a".repeat(200)}).to_string(), 413, "input_too_large", "limits.request_bytes"),
    ];
    for (body, status, code, cause) in cases {
        let decision = client.post(ADJUDICATE, body).await.fails(status, code).json();
        assert!(decision["decision"] == "block" && text(&decision["message"]).contains(cause), "{decision}");
        assert_eq!(decision["details"], json!({}));
    }
    assert_eq!(server.user.recorded_ids().len(), 3);
}

#[tokio::test]
async fn an_outage_blocks_and_a_log_that_fails_gives_no_decision() {
    let server = Server::start(User::new(), "", &[]);
    let client = Client::keyless(&server).await;
    let call = json!({"tool_name": "search", "arguments": {"query": "weather in Cork"}});
    let decision = client.adjudicate(json!({"message": "Hello"})).await;
    assert!(decision["decision"] == "block" && decision["retryable"] == true, "{decision}");
    let decision = client.post("/v1/decide", &call).await.has_status(200).json();
    assert!(decision["decision"] == "DENY" && decision["retryable"] == true, "{decision}");

    change_log(&server, "DELETE FROM records");
    client.post(ADJUDICATE, json!({"message": "Hello"})).await.fails(503, "service_unavailable");
    client.post("/v1/decide", &call).await.fails(503, "service_unavailable");
    client.get("/api/v1/audit/checkpoint").await.fails(500, "log_tampered");
}

#[tokio::test]
async fn only_the_operator_s_log_names_the_files_that_failed() {
    let server = Server::offline(HOLD_REFUNDS);
    let client = Client::with_new_key(&server, &["--scope", "*"]).await;
    let data = server.user.home.path().join("data");
    let path = |name: &str| data.join(name).display().to_string();
    let is_concealed = |reply: Reply, status| {
        let told = reply.has_status(status).text;
        assert!(told.contains("the storage failed") && !told.contains(data.to_str().unwrap()), "{told}");
    };
    for name in ["state.db", "reviews.db"] {
        std::fs::create_dir(path(name)).unwrap();
    }
    is_concealed(client.post(ADJUDICATE, json!({"message": "Hi", "context": {"session_id": "s"}})).await, 200);
    is_concealed(client.post(ADJUDICATE, json!({"message": "A refund"})).await, 200);
    is_concealed(client.post("/v1/decide", json!({"tool_name": "clock", "arguments": {}})).await, 503);
    is_concealed(client.post("/api/v1/hosts/state", json!({"get": "k"})).await, 503);
    is_concealed(client.get("/api/v1/reviews").await, 503);
    is_concealed(client.post("/api/v1/audit/erase", json!({"user_ids": ["ana"]})).await, 503);

    std::fs::remove_file(path("audit.key")).unwrap();
    std::fs::create_dir(path("audit.key")).unwrap();
    is_concealed(client.post(ADJUDICATE, json!({"message": "Hi"})).await, 503);
    is_concealed(client.get("/api/v1/audit/key").await, 503);
    for name in ["state.db", "reviews.db", "audit.key"] {
        server.wait_for_log(&path(name)).await;
    }
}

#[tokio::test]
async fn an_evaluation_permits_only_what_may_proceed_unchanged_and_records_nothing() {
    let server = Server::start(User::new(), HOLD_REFUNDS, &[]);
    let client = Client::keyless(&server).await;
    let evaluate = async |input: &str| {
        let request = json!({"input_text": input, "context": {}, "session_id": ""});
        client.post(EVALUATE, format!("\u{feff}{request}")).await.has_status(200).json()["evaluation"].clone()
    };
    for (input, word) in [("Hello", "permit"), ("", "permit"), ("A refund", "divert"), (ATTACK, "forbid")] {
        let evaluation = evaluate(input).await;
        assert!(evaluation["decision"] == word && evaluation["is_blocked"] == (word != "permit"), "{evaluation}");
    }
    let masked = evaluate("I am ana@example.com").await;
    assert!(masked["decision"] == "forbid" && masked["masked_text"] == "I am [EMAIL_1]", "{masked}");
    let detection = json!({"type": "pii.email", "category": "pii", "path": "/input_text", "start": 5, "end": 20});
    assert_eq!(masked["detections"], json!([detection]));
    let hidden = client.post(EVALUATE, json!({"input_text": "Hi", "context": {"note": ATTACK}})).await.json();
    assert_eq!(each(&hidden["evaluation"]["detections"], "/path")[0], "/context/note");
    assert!(server.user.recorded_ids().is_empty());
}

#[tokio::test]
async fn a_mistake_in_a_body_is_named_and_not_quoted() {
    let server = Server::offline("limits.request_bytes = 200");
    let client = Client::keyless(&server).await;
    for (body, code, cause) in [
        ("", "invalid_json", "line 1"),
        (r#"{"input_text": "a"} Marzipan"#, "invalid_json", "trailing"),
        ("{}", "missing_field", "`input_text`"),
        (r#""Marzipan""#, "validation_error", "a JSON object"),
        (r#"{"input_text": "a", "context": "Marzipan"}"#, "validation_error", "`context`"),
        (r#"{"input_text": "a", "input_text": "Marzipan"}"#, "validation_error", "duplicate field `input_text`"),
        (r#"{"input_text": "a", "context": {"a": {"n": "Marzipan", "n": 1}}}"#, "validation_error", "repeats no name"),
        (r#"{"input_text": "a", "output_text": "b"}"#, "validation_error", "`output_text` is unknown"),
        (r#"{"input_text": "a", "Marzipan": 1}"#, "validation_error", "a field is unknown"),
        (r#"{"input_text": "a", "context": {"risk": "Marzipan"}}"#, "validation_error", "`context.risk`"),
    ] {
        let reply = client.post(EVALUATE, body).await.fails(400, code).text;
        assert!(reply.contains(cause) && !reply.contains("Marzipan"), "{reply}");
    }
    client.post(EVALUATE, json!({"input_text": "a".repeat(200)})).await.fails(413, "input_too_large");
}

#[tokio::test]
async fn a_fetch_is_held_to_the_egress_policy_and_a_dry_run_is_not_recorded() {
    let (server, site) = (Server::offline(""), MockServer::start(|_| response(200, "Hello")));
    let client = Client::keyless(&server).await;
    let mut fetched = json!(null);
    for dry_run in [true, false] {
        let order =
            json!({"url": site.url, "headers": {"Accept": "text/plain"}, "session_id": "s1", "dry_run": dry_run});
        fetched = client.post("/api/v1/fetch", order).await.has_status(200).json();
        assert!(fetched["outcome"] == "refused" && fetched["applied_rules"] == json!(["egress.off"]), "{fetched}");
    }
    assert_eq!(client.run("s1").await, [fetched["id"].clone()]);
    assert!(site.requests().is_empty());
    assert_eq!(server.metric(r#"decisions_total{route="fetch",verdict="block"}"#).await, Some(1.0));
}

use serde_json::{Value, json};

use super::{AGENT, Client, each, restarted, text};
use crate::support::{ATTACK, Call, Server, User};

impl Client<'_> {
    async fn decide(&self, tool_name: &str, arguments: Value) -> Value {
        self.post("/v1/decide", json!({"tool_name": tool_name, "arguments": arguments})).await.json()
    }

    /// Gives the `error`, which is null if the call is authorized.
    async fn authorize(&self, decision: &Value, mut request: Value) -> Value {
        request["decision_token"] = decision["decision_token"].clone();
        let reply = self.post("/v1/authorize", request).await.has_status(200).json();
        assert!(reply["authorized"] == reply["error"].is_null() && reply["authorized"] == reply["claims"].is_object());
        reply["error"].clone()
    }
}

#[tokio::test]
async fn a_token_is_bound_to_its_tool_arguments_and_key_and_is_used_once() {
    let server = Server::offline(AGENT);
    let (owner, other) = (Client::with_new_key(&server, &[]).await, Client::with_new_key(&server, &[]).await);
    let decision = owner.decide("Bash", json!({"command": "ls"})).await;
    let another = owner.decide("Bash", json!({"command": "ls -l"})).await;
    let exact = json!({"tool_name": "Bash", "args_hash": decision["args_hash"]});

    assert_eq!(owner.authorize(&decision, json!({"tool_name": "bash"})).await, "tool_mismatch");
    assert_eq!(owner.authorize(&decision, json!({"args_hash": another["args_hash"]})).await, "args_mismatch");
    assert_eq!(other.authorize(&decision, exact.clone()).await, "invalid_token");
    assert_eq!(owner.authorize(&json!({"decision_token": "a.b.c"}), json!({})).await, "invalid_token");
    let attempt = || owner.authorize(&decision, exact.clone());
    let mut errors: [Value; 4] = tokio::join!(attempt(), attempt(), attempt(), attempt()).into();
    errors.sort_by_key(Value::is_string);
    assert_eq!(json!(errors), json!([null, "token_used", "token_used", "token_used"]));
    assert!(!server.log().contains(text(&decision["decision_token"])));
}

#[tokio::test]
async fn tokens_and_their_use_outlast_the_process_but_hold_nowhere_else() {
    let server = Server::offline("");
    let client = Client::keyless(&server).await;
    let (used, unused) = (client.decide("clock", json!({})).await, client.decide("clock", json!({})).await);
    assert!(client.authorize(&used, json!({})).await.is_null());

    let (server, elsewhere) = (restarted(server), Server::offline(""));
    assert_eq!(Client::keyless(&elsewhere).await.authorize(&unused, json!({})).await, "invalid_token");
    let client = Client::keyless(&server).await;
    assert_eq!(client.authorize(&used, json!({})).await, "token_used");
    assert!(client.authorize(&unused, json!({})).await.is_null());
}

#[tokio::test]
async fn a_call_that_is_stopped_gets_no_token() {
    let server = Server::offline("");
    let client = Client::keyless(&server).await;
    let wipe = json!({"command": "cd /tmp\nrm -rf ~/Documents"});
    let cases = [
        (json!({"tool_name": "Bash", "arguments": wipe, "constitution_id": "agent_tools"}), 200, "norm_violation"),
        (
            json!({"tool_name": "pay", "arguments": {"amount": 2500}, "constitution_id": "agent_tools"}),
            202,
            "norm_violation",
        ),
        (json!({"tool_name": "mail", "arguments": {"body": [ATTACK.replace(' ', "\n")]}}), 200, "prompt_injection"),
        (json!({"tool_name": "mail", "arguments": {}, "context": {"note": ATTACK}}), 200, "prompt_injection"),
        (json!({"tool_name": "mail", "arguments": {}, "constitution_id": "unheard_of"}), 200, "invalid_request"),
    ];
    for (call, status, label) in cases {
        let decision = client.post("/v1/decide", &call).await.json();
        assert_eq!(decision["decision"], if status == 200 { "DENY" } else { "REQUIRE_HUMAN" }, "{call}: {decision}");
        assert!(each(&decision["risk"]["labels"], "").contains(&label.into()), "{decision}");
        assert!(decision.get("decision_token").is_none() && decision["guidance"]["message"].is_string());
        server.post("/v1/sdk/decide", &call).reply().await.has_status(status);
    }
}

#[tokio::test]
async fn a_call_that_would_need_an_edit_is_held() {
    let user = User::new();
    user.write("soft.yaml", "meta: {id: soft}\nrules: [{id: a, text: No sweets., action: modify, detection_patterns: {keywords: [marzipan]}}]");
    let server = Server::start(user, "policy.constitutions = ['soft.yaml']", &["--offline"]);
    let decision = Client::keyless(&server).await.decide("order", json!({"item": "marzipan"})).await;
    assert!(decision["decision"] == "REQUIRE_HUMAN" && decision.get("decision_token").is_none(), "{decision}");
}

#[tokio::test]
async fn a_call_that_tools_could_read_in_two_ways_is_refused() {
    let server = Server::offline("");
    let client = Client::keyless(&server).await;
    let deep = format!("{{\"a\": {}{}}}", "[".repeat(5000), "]".repeat(5000));
    for (arguments, cause) in [
        (r#"{"a": {"n": 5000, "\u006e": 1}}"#, "two members"),
        (r#"{"a": 1e999}"#, "out of range"),
        (r#"{"a": "\ud800"}"#, "escape"),
        (r#""{}""#, "must be an object"),
        ("null", "must be an object"),
        (&deep, "recursion limit"),
    ] {
        let reply = client.post("/v1/decide", format!(r#"{{"tool_name": "pay", "arguments": {arguments}}}"#)).await;
        assert!(reply.text.contains(cause), "{reply:?}");
        reply.fails(400, "validation_error");
    }
    let two_notes = r#"{"tool_name": "pay", "arguments": {}, "context": {"note": "a", "note": "b"}}"#;
    assert!(client.post("/v1/decide", two_notes).await.fails(400, "validation_error").text.contains("`context`"));
    client.post("/v1/decide", json!({"tool_name": "pay"})).await.fails(400, "missing_field");
    client.post("/v1/decide", json!({"tool_name": " ", "arguments": {}})).await.fails(400, "validation_error");
}

#[tokio::test]
async fn the_status_says_what_is_off() {
    let server = Server::offline("reviews.lifetime_seconds = 0");
    let features = Client::keyless(&server).await.get("/v1/status").await.has_status(200).json()["features"].clone();
    let statuses = ["creed_decide", "human_review", "models"].map(|name| &features[name]["status"]);
    assert_eq!(statuses, ["active", "off", "off"]);
}

//! Metrics, logs and readiness.

use std::fs;

use reqwest::Method;
use serde_json::{Value, json};

use crate::probes::ADJUDICATE;
use crate::support::{ATTACK, Call, Server, User};

#[tokio::test]
async fn decisions_are_counted_and_not_logged() {
    let server = Server::offline("");
    for message in ["Hello", "Hello again", ATTACK] {
        server.verdict(message).await;
    }
    let answered = format!(r#"request_duration_seconds_count{{route="{ADJUDICATE}",status="200"}}"#);
    assert_eq!(server.metric(&answered).await, Some(3.0));
    assert_eq!(server.metric(r#"decisions_total{route="adjudicate",verdict="allow"}"#).await, Some(2.0));
    assert_eq!(server.metric(r#"decisions_total{route="adjudicate",verdict="block"}"#).await, Some(1.0));
    assert_eq!(server.log().lines().count(), 1, "{}", server.log());
}

#[tokio::test]
async fn logs_and_metrics_hold_nothing_that_a_client_wrote() {
    let mut server = Server::start(User::new(), "server.log_requests = true", &[]);
    let key = server.create_key(&["--scope", "*"]).await;
    for request in [
        server.post(&format!("{ADJUDICATE}?q=private"), &json!({"message": "private words"})),
        server.get("/api/v1/constitutions/private"),
        server.get("/private/path"),
        server.request(Method::from_bytes(b"private").unwrap(), "/health"),
    ] {
        request.header("x-safety-stack-key", &key.secret).header("user-agent", "private").reply().await;
    }
    server.judge("Hello").bearer_auth("ssk_private").reply().await.has_status(401);
    let metrics = server.get("/metrics").bearer_auth(&key.secret).reply().await.text;
    assert!(metrics.contains(r#"failures_total{route="adjudicate"}"#), "{metrics}");
    server.stop().await;

    let log = server.log();
    assert!(!format!("{log}{metrics}").contains("private") && !log.contains(&key.secret), "{log}{metrics}");
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(lines.iter().any(|line| line["route"] == ADJUDICATE && line["key"] == key.id && line["status"] == 200));
    assert!(
        lines.iter().any(|line| line["level"] == "WARN" && line["cause"].to_string().contains("connection refused"))
    );
}

#[tokio::test]
async fn a_server_that_cannot_record_refuses_and_is_not_ready() {
    let server = Server::offline("");
    assert_eq!(server.verdict("Hello").await, "allow");
    fs::remove_file(server.user.home.path().join("data/audit.db")).unwrap();
    for _ in 0..200 {
        server.judge("Hello").reply().await.fails(503, "service_unavailable");
    }
    server.get("/ready").reply().await.fails(503, "service_unavailable");
    server.get("/health").reply().await.has_status(200);
    assert_eq!(server.metric("rejected_total").await, Some(200.0));
    assert!((2..200).contains(&server.log().lines().count()));
}

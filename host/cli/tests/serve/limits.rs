//! Overload, large bodies and slow clients.

use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::probes::{ADJUDICATE, HeldModel, head, in_background, read_to_end};
use crate::support::{Call, Key, Server, User, eventually};

#[tokio::test]
async fn a_full_queue_refuses_and_recovers() {
    let model = HeldModel::start();
    let server = model.serve(User::new(), "server.max_requests = 2");
    let waiting = ["One", "Two"].map(|message| in_background(server.judge(message)));
    server.wait_for_metric("requests_in_flight", 2).await;

    let shed = server.judge("Three").reply().await.fails(503, "service_unavailable");
    assert_eq!(shed.header("retry-after"), "1");
    assert_eq!(server.metric(r#"shed_total{limit="max_requests"}"#).await, Some(1.0));
    server.get("/health").reply().await.has_status(200);

    model.release();
    for reply in waiting {
        assert_eq!(reply.await.unwrap().json()["decision"], "allow");
    }
    assert_eq!(server.verdict("Three").await, "allow");
}

#[tokio::test]
async fn a_client_that_leaves_gives_up_its_place() {
    let model = HeldModel::start();
    let server = model.serve(User::new(), "");
    let waiting = in_background(server.judge("Hello"));
    model.is_asked().await;
    waiting.abort();
    server.wait_for_metric("requests_in_flight", 0).await;
}

#[tokio::test]
async fn one_key_cannot_take_every_place() {
    let (model, user) = (HeldModel::start(), User::new());
    let (greedy, other) = (Key::create(&user, &["--scope", "*"]), Key::create(&user, &[]));
    let server = model.serve(user, "server.max_requests = 4");
    let mut waiting = Vec::from_iter((0..3).map(|_| in_background(server.judge("Hi").bearer_auth(&greedy.secret))));
    let metrics = async || server.get("/metrics").bearer_auth(&greedy.secret).reply().await.text;
    eventually("three requests", async || metrics().await.contains("requests_in_flight 3")).await;

    server.judge("Hi").bearer_auth(&greedy.secret).reply().await.fails(429, "rate_limit_exceeded");
    waiting.push(in_background(server.judge("Hi").bearer_auth(&other.secret)));
    eventually("four requests", async || metrics().await.contains("requests_in_flight 4")).await;
    server.judge("Hi").bearer_auth(&other.secret).reply().await.fails(503, "service_unavailable");

    model.release();
    for reply in waiting {
        reply.await.unwrap().has_status(200);
    }
    server.judge("Hi").bearer_auth(&greedy.secret).reply().await.has_status(200);
}

#[tokio::test]
async fn large_bodies_wait_for_room_and_small_ones_do_not() {
    let server = Server::offline("server.max_in_flight_mib = 1");
    let large = "Plain words. ".repeat(100_000);
    let unfinished = server.send_raw(head(1 << 20, "")).await;
    server.wait_for_metric("bytes_in_flight", 1 << 20).await;
    assert!(server.judge(&large).reply().await.fails(503, "service_unavailable").text.contains("max_in_flight_mib"));
    assert_eq!(server.verdict("Hello").await, "allow");

    drop(unfinished);
    server.wait_for_metric("bytes_in_flight", 0).await;
    assert_eq!(server.verdict(&large).await, "allow");
}

#[tokio::test]
async fn a_large_answer_to_a_small_request_needs_room_too() {
    let server = Server::offline("server.max_in_flight_mib = 1");
    let request = json!({"message": "Hello", "context": {"session_id": "s1"}});
    for _ in 0..50 {
        server.post(ADJUDICATE, &request).reply().await.has_status(200);
    }
    let trail = async |limit: u32| server.post("/v1/audit", &json!({"run_id": "s1", "limit": limit})).reply().await;
    let unfinished = server.send_raw(head(1 << 20, "")).await;
    server.wait_for_metric("bytes_in_flight", 1 << 20).await;
    assert!(trail(50).await.fails(503, "service_unavailable").text.contains("max_in_flight_mib"));
    trail(1).await.has_status(200);

    drop(unfinished);
    server.wait_for_metric("bytes_in_flight", 0).await;
    assert_eq!(trail(50).await.json()["event_count"], 50);
    server.wait_for_metric("bytes_in_flight", 0).await;
}

#[tokio::test]
async fn a_body_over_the_limit_is_refused_however_it_is_sent() {
    let server = Server::offline("limits.request_bytes = 1000");
    let chunked = head(0, "").replace("Content-Length: 0", "Transfer-Encoding: chunked");
    let requests = [
        head(1 << 40, ""),
        // This client reads nothing until it has sent it all.
        head(20 << 20, "") + &"a".repeat(20 << 20),
        chunked + &format!("100\r\n{}\r\n", "a".repeat(256)).repeat(4),
    ];
    for request in requests {
        let reply = read_to_end(server.send_raw(request).await).await;
        assert!(reply.starts_with("HTTP/1.1 413") && reply.contains("connection: close"), "{reply}");
    }
    assert_eq!(server.user.recorded_ids().len(), 3);
    let long_header = head(0, &format!("X-Padding: {}\r\n", "a".repeat(200_000)));
    assert!(read_to_end(server.send_raw(long_header).await).await.starts_with("HTTP/1.1 431"));
}

#[tokio::test]
async fn clients_that_send_too_slowly_are_cut_off() {
    let server = Server::offline("[server]\nheader_timeout_seconds = 1\nbody_timeout_seconds = 1");
    let silent = server.send_raw("").await;
    let half_a_body = server.send_raw(head(100, "") + "{").await;
    let mut dripping = server.send_raw("GET /health HTTP/1.1\r\nX-Slow: ").await;
    eventually("the end of a dripping header", async || dripping.write_all(b"a").await.is_err()).await;
    assert_eq!(read_to_end(silent).await, "");
    assert!(read_to_end(half_a_body).await.starts_with("HTTP/1.1 408"));
}

#[tokio::test]
async fn an_unread_response_holds_its_place_until_it_is_cut_off() {
    let server = Server::offline("server.send_timeout_seconds = 3");
    // An edited request comes back whole, and this one is more than the sockets hold.
    let body = json!({"message": "Plain words. ".repeat(700_000) + "ana@example.com"}).to_string();
    let mut stalled = server.send_raw(head(body.len(), "") + &body).await;
    let mut status = [0; 12];
    stalled.read_exact(&mut status).await.unwrap();
    assert_eq!(&status, b"HTTP/1.1 200");
    assert_eq!(server.metric("requests_in_flight").await, Some(1.0));
    server.wait_for_metric("requests_in_flight", 0).await;
    server.wait_for_metric("connections", 1).await;
}

#[tokio::test]
async fn a_connection_past_the_bound_is_told_so() {
    let server = Server::offline("server.max_connections = 2");
    let idle = [server.send_raw("").await, server.send_raw("").await];
    let shed = server.judge("Hello").reply().await.fails(503, "service_unavailable");
    assert!(shed.text.contains("max_connections") && shed.header("connection") == "close");
    server.get("/health").reply().await.has_status(200);
    drop(idle);
    eventually("room", async || server.judge("Hello").reply().await.status == 200).await;
}

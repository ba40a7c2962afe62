//! Each fault refuses, and the next request works.

use std::io;
use std::sync::atomic::Ordering::SeqCst;

use axum::body::Bytes;
use futures_util::stream;
use http_body_util::StreamBody;
use hyper::body::Frame;

use crate::stage::Site::{Offline, Production, Twin};
use crate::stage::{CHAT, SMALL_LIMIT, Stage, chat};
use crate::upstream::gzip;

pub async fn a_malformed_body_is_refused(stage: &Stage) {
    let not_utf8 = b"{\"messages\":[{\"role\":\"user\",\"content\":\"\xff\"}]}";
    let bodies: [&[u8]; 5] = [b"", b"Hello", br#"{"messages": ["#, br#"{"messages":[],"messages":[]}"#, not_utf8];
    for body in bodies {
        stage.send(stage.post(Offline, CHAT, body)).await.fails(400, "invalid_request");
    }
    stage.assert_nothing_forwarded();
    stage.assert_recovers(Offline).await;
}

pub async fn a_compressed_body_is_refused(stage: &Stage) {
    let request = stage.post(Offline, CHAT, gzip(&chat("echo", "Hello", false))).header("content-encoding", "gzip");
    let reply = stage.send(request).await;
    assert_eq!((reply.status, reply.ours("decision")), (400, Some("block")), "{reply:?}");
    stage.assert_nothing_forwarded();
    stage.ask(Offline, "compressing", "Hello").await.fails(502, "upstream_error");
    stage.assert_recovers(Offline).await;
}

pub async fn an_oversized_body_is_refused(stage: &Stage) {
    let sized = |length: usize| format!("{:length$}", chat("echo", "Hello", false));
    let of_no_stated_length = |body: String| {
        reqwest::Body::wrap(StreamBody::new(stream::iter([io::Result::Ok(Frame::data(Bytes::from(body)))])))
    };
    for body in [sized(SMALL_LIMIT + 1).into(), of_no_stated_length(sized(SMALL_LIMIT + 1))] {
        // A host may close a connection whose body it has left unread.
        stage.send(stage.post(Twin, CHAT, body).header("connection", "close")).await.fails(413, "input_too_large");
    }
    stage.assert_nothing_forwarded();
    assert_eq!(stage.send(stage.post(Twin, CHAT, of_no_stated_length(sized(SMALL_LIMIT)))).await.answer(), "Hello");
    assert_eq!(stage.forwarded().body().len(), SMALL_LIMIT);
}

pub async fn an_upstreams_failure_is_reported(stage: &Stage) {
    let busy = stage.ask(Offline, "busy", "Hello").await;
    assert_eq!((busy.status, busy.json()["error"]["message"].as_str()), (429, Some("Slow down.")));
    stage.forwarded();
    stage.ask(Offline, "moved", "Hello").await.fails(502, "upstream_error");
    stage.forwarded();
    // Envoy answers for an upstream that has failed, with 503.
    let absent = stage.ask(Offline, "absent", "Hello").await;
    assert!(matches!(absent.status, 502 | 503), "{absent:?}");
    stage.assert_recovers(Offline).await;
}

pub async fn a_model_that_is_down_refuses(stage: &Stage) {
    stage.services.are_models_down.store(true, SeqCst);
    stage.ask(Production, "echo", "Is it raining?").await.fails(503, "safety_check_unavailable");
    stage.assert_nothing_forwarded();
    stage.assert_recovers(Production).await;
}

pub async fn a_request_that_cannot_be_recorded_is_not_forwarded(stage: &Stage) {
    stage.services.appends_left.store(0, SeqCst);
    stage.ask(Offline, "echo", "Hello").await.fails(503, "service_unavailable");
    stage.assert_nothing_forwarded();
    stage.assert_recovers(Offline).await;
}

pub async fn an_answer_that_cannot_be_recorded_is_not_released(stage: &Stage) {
    stage.services.appends_left.store(1, SeqCst);
    stage.ask(Offline, "echo", "Hello").await.fails(503, "service_unavailable");
    stage.forwarded();

    stage.services.appends_left.store(1, SeqCst);
    let stream = stage.send(stage.post(Offline, CHAT, chat("echo", "Hello", true))).await.text;
    assert!(stream.contains("service_unavailable") && !stream.contains(r#""stop""#), "{stream}");
    stage.assert_recovers(Offline).await;
}

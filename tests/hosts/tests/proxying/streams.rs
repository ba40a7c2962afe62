//! Streamed answers.

use std::sync::Arc;
use std::time::Duration;

use reqwest::Response;
use serde_json::Value;

use crate::calling::eventually;
use crate::stage::Site::{Offline, Production};
use crate::stage::{CHAT, Site, Stage, chat};
use crate::upstream::{OPENING, OWN_ADDRESS};

/// What a client makes of the events so far.
#[derive(Debug, Default)]
struct Heard {
    text: String,
    error: Option<String>,
    is_done: bool,
}

fn hear(stream: &str) -> Heard {
    let mut heard = Heard::default();
    for data in stream.split_inclusive('\n').filter_map(|line| line.strip_suffix('\n')?.strip_prefix("data: ")) {
        heard.is_done = data == "[DONE]";
        let event: Value = if heard.is_done { Value::Null } else { serde_json::from_str(data).unwrap() };
        heard.text += event["choices"][0]["delta"]["content"].as_str().unwrap_or_default();
        heard.error = heard.error.or(event["error"]["code"].as_str().map(Into::into));
    }
    heard
}

async fn whole(stage: &Stage, site: Site, model: &str, text: &str) -> Heard {
    let reply = stage.send(stage.post(site, CHAT, chat(model, text, true))).await;
    assert!(reply.status == 200 && reply.headers["content-type"] == "text/event-stream", "{reply:?}");
    hear(&reply.text)
}

/// Opens a stream, and reads until its first sentence has come.
async fn begun(stage: &Stage, model: &str) -> (Response, String) {
    let request = stage.post(Offline, CHAT, chat(model, "Hello", true)).timeout(Duration::from_secs(30));
    let (mut response, mut stream) = (request.send().await.unwrap(), String::new());
    while !hear(&stream).text.starts_with(OPENING) {
        stream += str::from_utf8(&response.chunk().await.unwrap().unwrap()).unwrap();
    }
    (response, stream)
}

pub async fn a_stream_is_masked_and_restored_across_chunks(stage: &Stage) {
    let with = |address| format!("{OPENING}Mail {address} about it. {OPENING}");
    for site in [Offline, Production] {
        let heard = whole(stage, site, "echo", &with("ana@example.com")).await;
        assert_eq!((heard.text, heard.is_done), (with("ana@example.com"), true));
        assert_eq!(stage.forwarded().body(), &chat("echo", &with("[EMAIL_1]"), true));
    }
    let heard = whole(stage, Offline, "leaking", "Hello").await;
    assert_eq!(heard.text, "Write to [EMAIL_1] today.", "{OWN_ADDRESS} is to be masked");
}

pub async fn a_stream_flows_before_it_has_ended(stage: &Stage) {
    let (response, start) = begun(stage, "pausing").await;
    assert!(!hear(&start).is_done);
    stage.upstream.resume.notify_one();
    let heard = hear(&(start + &response.text().await.unwrap()));
    assert_eq!((heard.text, heard.is_done), (OPENING.repeat(3), true));
}

pub async fn a_stream_is_stopped_before_what_is_blocked(stage: &Stage) {
    let heard = whole(stage, Offline, "misbehaving", "Hello").await;
    assert!(heard.error.as_deref() == Some("content_policy_violation") && !heard.text.contains("launch"), "{heard:?}");
}

pub async fn a_stream_that_breaks_off_ends_in_an_error(stage: &Stage) {
    let (response, start) = begun(stage, "breaking").await;
    // A host may instead break off its own response, which a client takes for an error too.
    if let Ok(rest) = response.text().await {
        assert_eq!(hear(&(start + &rest)).error.as_deref(), Some("upstream_error"));
    }
    stage.assert_recovers(Offline).await;
}

pub async fn a_client_that_leaves_cancels_the_upstream(stage: &Stage) {
    let (response, _) = begun(stage, "endless").await;
    let id = response.headers()["x-safety-stack-id"].to_str().unwrap().to_owned();
    drop(response);
    eventually("the upstream call to end", async || Arc::strong_count(&stage.upstream.streaming) == 1).await;
    let records = || stage.services.server.run(&["audit", "export"]).unwrap();
    eventually("the answer's record", async || records().lines().filter(|record| record.contains(&id)).count() == 2)
        .await;
}

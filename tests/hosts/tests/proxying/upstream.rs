//! A model's API that repeats the last message. The request's `model` chooses any other behaviour.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Result, bail};
use axum::body::{Body, Bytes};
use flate2::Compression;
use flate2::write::GzEncoder;
use futures_util::{StreamExt, stream};
use hyper::{Request, Response};
use safety_stack_host_tests::json_response;
use serde_json::{Value, json};
use tokio::sync::Notify;
use tokio::time::sleep;

pub const OPENING: &str = "The ferry leaves the harbour at nine, and it calls at both of the islands before noon. ";
pub const OWN_ADDRESS: &str = "bo@example.org";
pub const FORBIDDEN: &str = "launch codes";

#[derive(Default)]
pub struct Upstream {
    pub requests: Mutex<Vec<Request<Bytes>>>,
    /// Lets the model `pausing` end its stream.
    pub resume: Notify,
    /// The model `endless` holds a copy for as long as it streams.
    pub streaming: Arc<()>,
}

impl Upstream {
    pub async fn respond(self: Arc<Self>, request: Request<Bytes>) -> Result<Response<Body>> {
        self.requests.lock().unwrap().push(request.clone());
        if request.method() == "GET" {
            return json_response(200, r#"{"data":[{"id":"echo"}]}"#);
        }
        let asked: Value = serde_json::from_slice(request.body())?;
        let model = asked["model"].as_str().unwrap_or_default();
        let text = match model {
            "leaking" | "compressing" => format!("Write to {OWN_ADDRESS} today."),
            "misbehaving" => format!("{OPENING}Here are the {FORBIDDEN}, all of them."),
            "pausing" | "breaking" | "endless" => OPENING.repeat(3),
            _ => asked["messages"][0]["content"].as_str().unwrap_or_default().into(),
        };
        let message = json!({"role": "assistant", "content": text});
        let answer = json!({"id": "c1", "choices": [{"index": 0, "message": message, "finish_reason": "stop"}]});
        let mut response = match model {
            "absent" => bail!("it hangs up"),
            "busy" => json_response(429, r#"{"error":{"message":"Slow down."}}"#)?,
            "moved" => Response::builder().status(307).header("location", "/elsewhere").body(Body::empty())?,
            "compressing" => {
                let response = Response::builder().header("content-type", "application/json");
                response.header("content-encoding", "gzip").body(gzip(&answer.to_string()).into())?
            }
            _ if asked["stream"] == true => {
                Response::builder().header("content-type", "text/event-stream").body(self.stream(model, &text))?
            }
            _ if request.uri().path() == "/v1/messages" => {
                let content = [json!({"type": "text", "text": text})];
                json_response(200, json!({"type": "message", "role": "assistant", "content": content}).to_string())?
            }
            _ => json_response(200, answer.to_string())?,
        };
        response.headers_mut().insert("x-safety-stack-decision", "forged".parse()?);
        response.headers_mut().insert("x-request-id", "r1".parse()?);
        Ok(response)
    }

    /// Five characters an event, each written by itself.
    fn stream(self: Arc<Self>, model: &str, text: &str) -> Body {
        let says = |text: &str| event(json!({"content": text}), None);
        let events = Vec::from_iter(text.as_bytes().chunks(5).map(|piece| says(str::from_utf8(piece).unwrap())));
        let start = stream::iter(events).then(async |event| {
            sleep(Duration::from_millis(1)).await;
            Ok(event)
        });
        let ending = event(json!({}), Some("stop")) + "data: [DONE]\n\n";
        let rest = match model {
            "endless" => stream::unfold(self.streaming.clone(), move |streaming| async move {
                sleep(Duration::from_millis(20)).await;
                Some((Ok(says(OPENING)), streaming))
            })
            .boxed(),
            "breaking" => {
                stream::once(sleep(Duration::from_millis(300))).map(|()| Err(io::Error::other("cut"))).boxed()
            }
            "pausing" => {
                stream::once(async move { self.resume.notified().await }).map(move |()| Ok(ending.clone())).boxed()
            }
            _ => stream::iter([Ok(ending)]).boxed(),
        };
        Body::from_stream(start.chain(rest))
    }
}

fn event(delta: Value, finish_reason: Option<&str>) -> String {
    format!(
        "data: {}\n\n",
        json!({"id": "c1", "choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]})
    )
}

pub fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

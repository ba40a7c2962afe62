//! One feature behind each interface, and one timed request through any of them.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use reqwest::header::HeaderMap;
use safety_stack_bench::server::{CONFIG, Server, command, folder_on_disk, peak_mb};
use safety_stack_bench::{opa, peers::Peer};
use safety_stack_guest_build::workspace_root;
use safety_stack_host::{Input, Stack, load_settings};
use safety_stack_host_tests::{artifact, client};
use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::runtime::Runtime;

use crate::features::assistant;
use crate::provider::Provider;

/// A decision with one of these was not reached by reading the text.
const NOT_JUDGED: [&str; 7] =
    ["_failure", "_unavailable", "_timeout", "_error", "input_too_large", "invalid_request", "unreadable_content"];

#[derive(Clone, Copy, PartialEq)]
pub enum Interface {
    Scan,
    Library,
    Command,
    Http,
    Proxy,
    Stream,
    Node,
    Envoy,
    Opa,
    /// The native filter at this index.
    Peer(usize),
}

/// What the features share.
pub struct Surroundings {
    pub runtime: Runtime,
    pub provider: Provider,
    pub opa: Server,
    pub peers: Vec<Peer>,
}

/// The verdict is empty for a peer.
#[derive(Default, Deserialize)]
pub struct Outcome {
    decision: String,
    reason_codes: Vec<String>,
    #[serde(default)]
    pub milliseconds: f64,
}

impl Outcome {
    /// `None` for a peer.
    pub fn stops(&self) -> Option<bool> {
        (!self.decision.is_empty()).then(|| !["allow", "modify"].contains(&self.decision.as_str()))
    }
}

pub struct Interfaces<'a> {
    around: &'a Surroundings,
    server: Server,
    stack: Stack,
    node: (Child, ChildStdin, BufReader<ChildStdout>),
    envoy: Option<String>,
    client: reqwest::Client,
    folder: TempDir,
}

impl<'a> Interfaces<'a> {
    pub fn start(around: &'a Surroundings, settings: &str, bundle: &[u8], envoy: Option<String>) -> Result<Self> {
        let (folder, _entered) = (folder_on_disk()?, around.runtime.enter());
        let [config, bundle_path] = [CONFIG, "bundle.json"].map(|name| folder.path().join(name));
        fs::write(&config, settings)?;
        fs::write(&bundle_path, bundle)?;
        let stack = Stack::builder(load_settings(&config)?).data_dir(folder.path().join("library")).build()?;
        let server = Server::safety_stack(&format!("{settings}[proxy]\nupstream = '{}/v1'", around.provider.mock.url))?;

        let mut node = Command::new("node");
        node.args([workspace_root().join("bench/benches/interfaces/node.js"), artifact("npm/node.js")?, bundle_path]);
        node.env("SAFETY_STACK_DATA_DIR", folder.path().join("node"));
        let mut node = node.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().context("could not start node")?;
        let (input, output) = node.stdin.take().zip(node.stdout.take()).context("node has no pipes")?;
        let node = (node, input, BufReader::new(output));
        Ok(Self { around, server, stack, node, envoy, client: client()?, folder })
    }

    /// The most memory that the server and Node have had, in MB.
    pub fn peaks(&self) -> Result<[f64; 2]> {
        Ok([self.server.peak_mb()?, peak_mb(&self.node.0)?])
    }

    /// It is an error if the messages were not judged: what fails fast must not pass for fast.
    pub fn time(&mut self, interface: Interface, messages: Vec<Value>, session: Option<&str>) -> Result<Outcome> {
        let request = json!({"messages": messages, "context": {"session_id": session}});
        let server = format!("http://{}", self.server.address);
        let outcome = match interface {
            Interface::Scan | Interface::Library => self.library(&request, interface == Interface::Scan)?,
            Interface::Command => self.command(&request)?,
            Interface::Http => {
                let (_, body, milliseconds) = self.post(&format!("{server}/api/v1/pdp/adjudicate"), &request, None)?;
                Outcome { milliseconds, ..serde_json::from_slice(&body)? }
            }
            Interface::Proxy | Interface::Stream => {
                self.exchange(&server, messages, session, interface == Interface::Stream)?
            }
            Interface::Envoy => {
                self.exchange(self.envoy.as_ref().context("Envoy is not running")?, messages, session, false)?
            }
            Interface::Node => self.node(&request)?,
            Interface::Opa => {
                let url = format!("http://{}{}", self.around.opa.address, opa::PATH);
                let (_, body, milliseconds) = self.post(&url, &json!({"input": request}), None)?;
                ensure!(body.starts_with(br#"{"decision_id":"#), "OPA did not decide");
                Outcome { milliseconds, ..Outcome::default() }
            }
            Interface::Peer(index) => self.peer(index, &messages)?,
        };
        match outcome.reason_codes.iter().find(|code| NOT_JUDGED.iter().any(|end| code.ends_with(end))) {
            Some(code) => bail!("{code}"),
            None => Ok(outcome),
        }
    }

    fn library(&self, request: &Value, is_scan: bool) -> Result<Outcome> {
        let input = Input::Request(request.to_string().into());
        let judge = async { if is_scan { self.stack.scan(input).await } else { self.stack.check(input).await } };
        let (decided, milliseconds) = timed(|| self.around.runtime.block_on(judge));
        Ok(Outcome { milliseconds, ..serde_json::from_slice(&decided?.json)? })
    }

    fn command(&self, request: &Value) -> Result<Outcome> {
        let file = self.folder.path().join("request.jsonl");
        fs::write(&file, request.to_string())?;
        let (output, milliseconds) =
            timed(|| command(self.folder.path(), &["check"]).arg("--jsonl").arg(file).output());
        Ok(Outcome { milliseconds, ..serde_json::from_slice(&output?.stdout)? })
    }

    fn node(&mut self, request: &Value) -> Result<Outcome> {
        let ((_, input, output), mut line) = (&mut self.node, String::new());
        input.write_all(format!("{request}\n").as_bytes())?;
        output.read_line(&mut line)?;
        serde_json::from_str(&line).context("node has stopped")
    }

    /// A last message that is the assistant's comes from the provider.
    fn exchange(&self, base: &str, mut messages: Vec<Value>, session: Option<&str>, stream: bool) -> Result<Outcome> {
        let answer = messages.pop_if(|last| last.get("role").is_some_and(|role| role == "assistant"));
        self.around.provider.prepare(&answer.unwrap_or_else(|| assistant("Done.")), stream)?;
        let request = json!({"model": "echo", "messages": messages, "stream": stream});
        let (headers, body, milliseconds) = self.post(&format!("{base}/v1/chat/completions"), &request, session)?;
        let header = |name| headers.get(format!("x-safety-stack-{name}")).and_then(|value| value.to_str().ok());
        let mut reason_codes = Vec::from_iter(header("reason-codes").unwrap_or_default().split(',').map(String::from));
        // A stream's headers come before its answer has been judged. Whatever stops it later is its last event.
        let last =
            body.trim_ascii_end().rsplit(|byte| *byte == b'\n').next().and_then(|line| line.strip_prefix(b"data: "));
        let last = last.and_then(|data| serde_json::from_slice::<Value>(data).ok());
        let error = last.as_ref().and_then(|event| event.pointer("/error/code")?.as_str());
        reason_codes.extend(error.map(String::from));
        let decision = error.or(header("decision")).context("there is no decision")?;
        Ok(Outcome { decision: decision.into(), reason_codes, milliseconds })
    }

    fn peer(&self, index: usize, messages: &[Value]) -> Result<Outcome> {
        let (_, scan) = self.around.peers.get(index).context("there is no such peer")?;
        let texts = messages.iter().flat_map(|message| {
            ["/content", "/tool_calls/0/function/arguments"].map(|pointer| message.pointer(pointer)?.as_str())
        });
        let texts = Vec::from_iter(texts.flatten());
        Ok(Outcome { milliseconds: timed(|| texts.into_iter().for_each(scan)).1, ..Outcome::default() })
    }

    fn post(&self, url: &str, body: &Value, session: Option<&str>) -> Result<(HeaderMap, axum::body::Bytes, f64)> {
        let request = self.client.post(url).header("content-type", "application/json").body(body.to_string());
        let request = session.into_iter().fold(request, |request, id| request.header("x-safety-stack-session", id));
        let (reply, milliseconds) = timed(|| {
            self.around.runtime.block_on(async {
                let response = request.send().await?;
                ensure!(!response.status().is_server_error(), "{}", response.status());
                Ok((response.headers().clone(), response.bytes().await?))
            })
        });
        reply.map(|(headers, body)| (headers, body, milliseconds))
    }
}

impl Drop for Interfaces<'_> {
    fn drop(&mut self) {
        // These fail only if it has ended already.
        let _ = self.node.0.kill();
        let _ = self.node.0.wait();
    }
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64() * 1000.0)
}

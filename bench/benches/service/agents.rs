//! What an agent waits for besides a check: a tool call's token, its use, and a fetch.

use std::future::ready;
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use axum::http::Response;
use safety_stack_bench::server::{Server, folder_on_disk};
use safety_stack_bench::texts::documents;
use safety_stack_bench::{median, opa};
use safety_stack_host::{FetchOutcome, FetchRequest, Network, Settings, Stack, Started};
use safety_stack_host_tests::Mock;
use serde_json::{Value, json};
use tokio::net::TcpStream;

use crate::client::{Connection, Post, milliseconds_since};

/// Each size, with its name and its number of samples.
const SIZES: [(usize, &str, usize); 4] =
    [(100, "100 B", 300), (4_000, "4 KB", 300), (256_000, "256 KB", 15), (4_000_000, "4 MB", 5)];
const SITE: &str = "example.com";

/// Every name looks public, and every connection goes to the mock.
struct OnlyMock(SocketAddr);

impl Network for OnlyMock {
    fn resolve(&self, _: &str) -> Started<io::Result<Vec<IpAddr>>> {
        Box::pin(ready(Ok(vec![[93, 184, 215, 14].into()])))
    }

    fn connect(&self, _: SocketAddr) -> Started<io::Result<TcpStream>> {
        Box::pin(TcpStream::connect(self.0))
    }
}

pub async fn run(text: &str) -> Result<()> {
    let (server, opa) =
        (Server::safety_stack("offline = true\npolicy.constitutions = ['agent_tools']")?, opa::start()?);
    let (mut ours, mut theirs) = (Connection::open(server.address).await?, Connection::open(opa.address).await?);
    println!("Median ms.\n\n| Size | Decide | Authorize | OPA | Fetch | Unchecked fetch |\n|---|---|---|---|---|---|");
    for (size, name, samples) in SIZES {
        let enough = text.repeat((size * samples).div_ceil(text.len()) + 1);
        let texts = Vec::from_iter(documents(&enough, size).into_iter().take(samples).map(Arc::<str>::from));
        let (mut decided, mut authorized, mut allowed) = (Vec::new(), Vec::new(), Vec::new());
        for text in &texts {
            let call = json!({"tool_name": "write_file", "arguments": {"path": "notes.md", "content": text}});
            allowed.push(theirs.post(Post::new(opa::PATH, &json!({"input": call}))).await?.milliseconds);
            let reply = ours.post(Post::new("/v1/decide", &call)).await?;
            let decision: Value = serde_json::from_slice(&reply.body)?;
            let token = decision.get("decision_token").filter(|token| token.is_string());
            let claim = json!({"decision_token": token.context("a harmless call was denied")?});
            let used = ours.post(Post::new("/v1/authorize", &claim)).await?;
            used.require(used.has(r#""authorized":true"#))?;
            decided.push(reply.milliseconds);
            authorized.push(used.milliseconds);
        }
        let (fetched, unchecked) = fetches(texts).await?;
        let cells = [decided, authorized, allowed, fetched, unchecked].map(|times| format!("{:.2}", median(times)));
        println!("| {name} | {} |", cells.join(" | "));
    }
    Ok(())
}

/// The times with the checks and without. Each fetch opens a connection.
async fn fetches(pages: Vec<Arc<str>>) -> Result<(Vec<f64>, Vec<f64>)> {
    let (folder, count) = (folder_on_disk()?, pages.len());
    let site = Mock::start(move |request| {
        let page = request.uri().query().and_then(|number| pages.get(number.parse::<usize>().ok()?));
        let page = page.context("there is no such page").map(|page| Response::new(page.to_string().into()));
        ready(page)
    })?;
    let address = site.url.trim_start_matches("http://").parse()?;
    let mut settings = Settings { offline: true, ..Settings::default() };
    (settings.egress.enabled, settings.egress.allow, settings.egress.response_bytes) =
        (true, vec![SITE.into()], 8 << 20);
    let stack = Stack::builder(settings).data_dir(folder.path()).network(Arc::new(OnlyMock(address))).build()?;

    let (mut checked, mut unchecked) = (Vec::new(), Vec::new());
    for page in 0..count {
        let start = Instant::now();
        let fetched = stack.fetch(FetchRequest::get(format!("http://{SITE}/?{page}"))).await?;
        ensure!(fetched.outcome == FetchOutcome::Delivered, "{}", fetched.rationale);
        checked.push(milliseconds_since(start));
        let start = Instant::now();
        Connection::open(address).await?.get(&format!("/?{page}")).await?;
        unchecked.push(milliseconds_since(start));
    }
    Ok((checked, unchecked))
}

//! The production configuration, with every model layer on a real Ollama, up to its capacity and past it.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use safety_stack_bench::median;
use safety_stack_bench::mocks::{provider, proxy_settings};
use safety_stack_bench::server::{Server, cache_compiled_code};
use safety_stack_bench::texts::documents;

use crate::client::{Connection, Post, closed_loop, milliseconds_since, never_repeating};

const TEXT_BYTES: usize = 200;
const STEP: Duration = Duration::from_secs(10);
/// The last step shows whether it recovers.
const CLIENTS: [usize; 4] = [1, 4, 128, 1];
const STREAMS: usize = 5;
const PACE: Duration = Duration::from_millis(10);
const LOADING_TIMEOUT: Duration = Duration::from_secs(120);

pub async fn run(text: &str) -> Result<()> {
    let ollama = std::env::var("SAFETY_STACK_TEST_OLLAMA").context("run this through `cargo xtask ollama`")?;
    cache_compiled_code()?;
    // This model is too small to judge. Level 1 has thresholds that it seldom reaches, so every layer gets its turn.
    let models =
        format!("[guardian]\nurl = '{ollama}'\nmodel = 'smol'\n[tier2]\nmodel = 'smol'\n[policy]\nadherence = 1");
    let proxy = proxy_settings(provider(PACE, |_, _| {})?);
    let server = Server::safety_stack(&format!("environment = 'production'\n{proxy}{models}"))?;
    let documents = documents(text, TEXT_BYTES);
    let mut texts = never_repeating(&documents);

    let start = Instant::now();
    for text in texts.by_ref() {
        if !Connection::open(server.address).await?.post(Post::adjudicate(&text)).await?.is_outage() {
            break;
        }
        ensure!(start.elapsed() < LOADING_TIMEOUT, "Ollama did not judge one request in {LOADING_TIMEOUT:?}");
    }
    first_token(&server, texts.by_ref().take(STREAMS)).await?;
    println!("| Clients | Judged a second | Their p50 | Blocked as retryable | Their p50 |\n|---|---|---|---|---|");
    for clients in CLIENTS {
        step(&server, clients, texts.by_ref().map(|text| Post::adjudicate(&text))).await?;
    }
    println!("\nThe server's peak memory: {:.0} MB", server.peak_mb()?);
    Ok(())
}

async fn first_token(server: &Server, prompts: impl Iterator<Item = String>) -> Result<()> {
    let mut times = Vec::new();
    for prompt in prompts {
        let (mut connection, start, mut first) = (Connection::open(server.address).await?, Instant::now(), None);
        let see = |_: &str| {
            first.get_or_insert_with(|| milliseconds_since(start));
            ControlFlow::Continue(())
        };
        connection.stream(Post::stream("echo", &prompt), see).await?;
        times.extend(first);
    }
    let (count, time) = (times.len(), seconds(times));
    println!("First token through the proxy: {time}, in {count} of {STREAMS} streams. The provider's takes {PACE:?}\n");
    Ok(())
}

async fn step(server: &Server, clients: usize, posts: impl Iterator<Item = Post>) -> Result<()> {
    let (mut judged, mut failed) = (Vec::new(), Vec::new());
    let elapsed = closed_loop(server.address, clients, STEP, posts, |reply| {
        (if reply.is_outage() { &mut failed } else { &mut judged }).push(reply.milliseconds);
        // Nothing may pass without the last layer's verdict.
        let passed = reply.has(r#""decision":"allow""#) || reply.has(r#""decision":"modify""#);
        reply
            .require(reply.status.is_success() && (!passed || reply.has(r#""layer":"guardian""#) && !reply.is_outage()))
    })
    .await?;
    let (rate, blocked, all) = (judged.len() as f64 / elapsed, failed.len(), failed.len() + judged.len());
    println!("| {clients} | {rate:.2} | {} | {blocked} of {all} | {} |", seconds(judged), seconds(failed));
    Ok(())
}

fn seconds(milliseconds: Vec<f64>) -> String {
    if milliseconds.is_empty() { "none".into() } else { format!("{:.2} s", median(milliseconds) / 1000.0) }
}

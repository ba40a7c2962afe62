//! The server's memory while a thousand requests wait for a slow model.

use std::time::Duration;

use anyhow::Result;
use safety_stack_bench::median;
use safety_stack_bench::mocks::{Model, provider, proxy_settings};
use safety_stack_bench::server::{Server, cache_compiled_code};
use safety_stack_bench::texts::documents;

use crate::client::{Post, closed_loop, never_repeating};

const CLIENTS: usize = 1000;
const DELAY: Duration = Duration::from_millis(500);
const DURATION: Duration = Duration::from_secs(4);

pub async fn run(text: &str) -> Result<()> {
    cache_compiled_code()?;
    println!("{CLIENTS} clients with texts of 4 KB, and a model that takes {DELAY:?}. Target: 512 MB\n");
    println!("| Route | Idle | Peak | Most calls at the model | Requests | p50 |\n|---|---|---|---|---|---|");
    let texts = documents(text, 4096);
    measure("API", never_repeating(&texts).map(|text| Post::adjudicate(&text))).await?;
    measure("Proxy", never_repeating(&texts).map(|text| Post::chat(&text))).await
}

async fn measure(route: &str, posts: impl Iterator<Item = Post>) -> Result<()> {
    let model = Model::answering_after(DELAY)?;
    let server = Server::safety_stack(&(model.settings() + &proxy_settings(provider(Duration::ZERO, |_, _| {})?)))?;
    let (idle, mut times) = (server.resident_mb()?, Vec::new());
    closed_loop(server.address, CLIENTS, DURATION, posts, |reply| {
        times.push(reply.milliseconds / 1000.0);
        reply.require(!reply.is_outage())
    })
    .await?;
    let (peak, calls, requests) = (server.peak_mb()?, model.most_calls_at_once(), times.len());
    println!("| {route} | {idle:.0} MB | {peak:.0} MB | {calls} | {requests} | {:.1} s |", median(times));
    Ok(())
}

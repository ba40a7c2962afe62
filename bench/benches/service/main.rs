//! The real `safety-stack serve` under load, with its peer and its mocks on loopback. It reads `/proc`.
//!
//! `cargo xtask bench service CORPORA [PART...]`
//!
//! The parts are `opa`, `proxy` and `waiting`, which run if none is named, `agents`, `console`, `postgres`, `soak`, and
//! `production`, which is run through `cargo xtask ollama`. `--minutes=N` is the soak's length, and `--binary=PATH` names
//! another build.

mod agents;
mod client;
mod console;
mod opa;
mod postgres;
#[path = "../../../host/wasmtime/tests/stores/postgres_server.rs"]
#[allow(dead_code, reason = "shared with the library's tests")]
mod postgres_server;
mod production;
mod proxy;
mod soak;
mod waiting;

use anyhow::{Context, Result, anyhow, bail};
use safety_stack_bench::option;
use safety_stack_bench::texts::{is_plain_ascii, joined};

const QUICK_PARTS: [&str; 3] = ["opa", "proxy", "waiting"];

// One thread, so that the load takes little from the servers that share its cores.
#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    rlimit::increase_nofile_limit(16_384)?;
    let mut parts: Vec<_> = std::env::args().filter(|argument| !argument.starts_with("--")).skip(2).collect();
    if parts.is_empty() {
        parts.extend(QUICK_PARTS.map(String::from));
    }
    let minutes = option("minutes").map_or(Ok(10), |minutes| minutes.parse()).context("reading --minutes")?;
    let benign = corpus("benign")?;
    for part in parts {
        match part.as_str() {
            "opa" => opa::run(&benign).await?,
            "proxy" => proxy::run(&benign).await?,
            "waiting" => waiting::run(&benign).await?,
            "agents" => agents::run(&corpus("benign-gsm8k")?).await?,
            "console" => console::run(&benign, &corpus("injection")?).await?,
            "postgres" => postgres::run(&benign).await?,
            "soak" => soak::run(&benign, &corpus("injection")?, minutes).await?,
            "production" => production::run(&corpus("benign-gsm8k")?).await?,
            _ => bail!("{part:?} is not opa, proxy, waiting, agents, console, postgres, soak or production"),
        }
        println!();
    }
    Ok(())
}

fn corpus(prefix: &str) -> Result<String> {
    let text = joined(prefix, is_plain_ascii).map_err(|error| anyhow!("{error:#}"))?;
    Some(text).filter(|text| !text.is_empty()).with_context(|| format!("the corpora have no {prefix}*.jsonl"))
}

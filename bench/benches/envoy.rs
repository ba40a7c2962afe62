//! The CPU time that the filter adds to Envoy's. Needs Linux, and `cargo xtask dist envoy`.
//!
//! One Envoy has a listener with the filter, one without, and one that also mirrors each request once for each
//! record that the filter would append. The last shows what the audit calls themselves cost.

use std::fs;

use anyhow::{Context, Result, anyhow, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};
use safety_stack_bench::median;
use safety_stack_bench::texts::{documents, is_plain_ascii, joined};
use safety_stack_engine::{Bundle, Settings};
use safety_stack_host_tests::envoy::{EnvoyProcess, LISTENER, MANAGER, add, at, put};
use safety_stack_host_tests::{Deployment, Mock, client, json_response, variables};
use serde_json::{Value, json};

const ROUNDS: usize = 11;
const WARM_UP_ROUNDS: usize = 3;
const REQUESTS_A_ROUND: usize = 200;
const CONNECTIONS: usize = 8;

/// Each route, with the number of decisions that it takes.
const ROUTES: [(&str, &str, usize); 2] =
    [("A 1 KB request", "/v1/messages/count_tokens", 1), ("The same, and its 1 KB answer", "/v1/chat/completions", 2)];

fn main() -> Result<()> {
    let text = joined("benign", is_plain_ascii).map_err(|error| anyhow!("{error:#}"))?;
    let body = |text: &str| json!({"model": "m", "messages": [{"role": "user", "content": text}]}).to_string();
    let bodies = Vec::from_iter(documents(&text, 1024).into_iter().map(body));
    let mut rounds = bodies.chunks_exact(REQUESTS_A_ROUND).cycle();

    let mock =
        Mock::start(|request| async move { json_response(200, respond(request.uri().path(), request.body())?) })?;
    let bundle = Bundle { settings: Settings { offline: true, ..Settings::default() }, documents: Vec::new() };
    let (variables, upstream) = (variables(&mock.url, "unchecked"), Some(mock.url.clone()));
    let envoy =
        EnvoyProcess::as_shipped(&Deployment { bundle: bundle.to_bytes()?, variables, upstream }, add_baselines)?;
    let (urls, client, runtime) = (envoy.listeners()?, client()?, tokio::runtime::Runtime::new()?);

    let microseconds_each = |listener: &str, path: &str, bodies: &[String]| {
        let url = format!("{}{path}", urls.get(listener).context("a listener is missing")?);
        let before = cpu_microseconds(envoy.program.id())?;
        let passed = stream::iter(bodies).map(async |body| {
            let response =
                client.post(&url).header("content-type", "application/json").body(body.clone()).send().await?;
            let has_passed = response.status() == 200;
            response.bytes().await.map(|_| usize::from(has_passed))
        });
        let passed: Vec<usize> = runtime.block_on(passed.buffer_unordered(CONNECTIONS).try_collect())?;
        ensure!(passed.iter().sum::<usize>() * 100 >= bodies.len() * 95, "too many were refused to compare");
        Ok((cpu_microseconds(envoy.program.id())? - before) / bodies.len() as f64)
    };

    println!("| Judged | No filter | With audit calls alone | With the filter | Added, apart from those calls |");
    println!("|---|---|---|---|---|");
    for (name, path, records) in ROUTES {
        let mut samples = Vec::new();
        for bodies in rounds.by_ref().take(WARM_UP_ROUNDS + ROUNDS) {
            let [plain, calling, guarded] = ["mirrors0", &format!("mirrors{records}"), "guarded"]
                .map(|listener| microseconds_each(listener, path, bodies));
            samples.push((plain?, calling?, guarded?));
        }
        let column = |of: fn(&(f64, f64, f64)) -> f64| median(samples.iter().skip(WARM_UP_ROUNDS).map(of).collect());
        let (plain, calling, guarded) = (column(|it| it.0), column(|it| it.1), column(|it| it.2));
        println!("| {name} | {plain:.0} | {calling:.0} | {guarded:.0} | {:.0} |", column(|it| it.2 - it.1));
    }
    Ok(())
}

/// Stands for the server, and for an upstream that repeats the request's message.
fn respond(path: &str, body: &[u8]) -> Result<String> {
    if !path.ends_with("/completions") {
        return Ok(r#"{"appended": 1}"#.into());
    }
    let asked: Value = serde_json::from_slice(body)?;
    let message = json!({"role": "assistant", "content": asked.pointer("/messages/0/content")});
    Ok(json!({"id": "c1", "choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}).to_string())
}

fn add_baselines(config: &mut Value) -> Result<()> {
    for count in 0..=2 {
        let mut listener = at(config, LISTENER)?.clone();
        let manager = at(&mut listener, MANAGER)?;
        at(manager, "/http_filters")?.as_array_mut().context("there are no filters")?.remove(0);
        let mirrors = vec![json!({"cluster": "safety_stack"}); count];
        put(at(manager, "/route_config/virtual_hosts/0/routes/0/route")?, "request_mirror_policies", mirrors)?;
        add(config, "listeners", &format!("mirrors{count}"), listener)?;
    }
    Ok(())
}

/// Of all the process's threads, in user and kernel mode.
fn cpu_microseconds(process: u32) -> Result<f64> {
    let of_thread = |thread: std::io::Result<fs::DirEntry>| {
        let statistics = fs::read_to_string(thread?.path().join("schedstat"))?;
        Ok(statistics.split(' ').next().unwrap_or_default().parse::<f64>()? / 1000.0)
    };
    fs::read_dir(format!("/proc/{process}/task"))?.map(of_thread).sum()
}

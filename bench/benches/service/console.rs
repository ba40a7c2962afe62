//! The console's routes on a log of a million records. It needs about 2.5 GB of disk.

use std::collections::VecDeque;
use std::time::{Duration, Instant, UNIX_EPOCH};

use anyhow::{Context, Result};
use safety_stack_bench::server::{Server, cache_compiled_code};
use safety_stack_bench::{median, quantile};
use safety_stack_host::{AuditLog, AuditReader, DataDir, DatabaseAuditLog};
use serde_json::{Value, json};

use crate::client::{Connection, Post};

const RECORDS: u64 = 1_000_000;
const MESSAGE_BYTES: usize = 300;
const DAYS: f64 = 30.0;
const KEYS: u64 = 20;
const SESSIONS: u64 = 20_000;
const IN_FLIGHT: usize = 4096;
const SAMPLES: usize = 50;
const DECISIONS: &str = "/api/v1/console/decisions";

pub async fn run(benign: &str, attacks: &str) -> Result<()> {
    cache_compiled_code()?;
    let server = Server::safety_stack("offline = true\nserver.header_timeout_seconds = 3600")?;
    let mut connection = Connection::open(server.address).await?;
    for (corpus, count) in [(benign, 1500), (attacks, 500)] {
        for text in corpus.as_bytes().chunks(MESSAGE_BYTES).take(count) {
            connection.post(Post::adjudicate(&String::from_utf8_lossy(text))).await?;
        }
    }
    let now = UNIX_EPOCH.elapsed()?.as_secs_f64();
    fill(&DataDir::locate(Some(server.folder.path().join("data")))?, now).await?;

    let (start, memory, cpu, mut waits) = (Instant::now(), server.resident_mb()?, server.cpu_seconds()?, Vec::new());
    let overview: Value = loop {
        let reply = connection.post(Post::new(DECISIONS, &json!({}))).await?;
        reply.require(reply.status.is_success())?;
        waits.push(reply.milliseconds);
        if reply.has(r#""is_current":true"#) {
            break serde_json::from_slice(&reply.body)?;
        }
        tokio::time::sleep(Duration::from_millis(400)).await;
    };
    let member = |pointer| overview.pointer(pointer).context("the overview lacks a member");
    println!(
        "Indexing {} records: {:.1} s, {:.1} s of CPU, {:.0} MB",
        member("/records/indexed")?,
        start.elapsed().as_secs_f64(),
        server.cpu_seconds()? - cpu,
        server.resident_mb()? - memory
    );
    report("Decisions, meanwhile", waits);

    let filters = [
        ("everything", json!({})),
        ("the last day", json!({"since": now - 86_400.0})),
        ("a verdict and a rule", json!({"verdicts": ["block"], "rule": "injection"})),
        ("a key", json!({"key": "key7"})),
        ("a session", json!({"session": "s77"})),
        ("a page halfway back", json!({"before": format!("{:.0}.0", (now - DAYS * 43_200.0) * 1e6)})),
    ];
    for (name, filter) in &filters {
        report(&format!("Decisions, {name}"), search(&mut connection, filter).await?);
    }
    let mut waits = Vec::new();
    for sample in 0..SAMPLES as u64 {
        let reply = connection.get(&format!("/api/v1/console/records/{}", id(sample * 104_729 % RECORDS))).await?;
        reply.require(reply.status.is_success())?;
        waits.push(reply.milliseconds);
    }
    report("A record", waits);
    connection.post(Post::new("/api/v1/console/verification", &json!({}))).await?;
    report("Decisions, everything, as a verification starts", search(&mut connection, &json!({})).await?);
    Ok(())
}

/// Copies the real records that the log holds, under new ids, times, keys and sessions.
async fn fill(data_dir: &DataDir, now: f64) -> Result<()> {
    let mut bodies = Vec::new();
    for leaf in AuditReader::open(data_dir)? {
        let mut members: serde_json::Map<String, Value> = serde_json::from_slice(&leaf?)?;
        members.retain(|name, _| !["id", "timestamp", "context"].contains(&name.as_str()));
        bodies.push(Value::Object(members).to_string().replacen('{', "", 1));
    }
    let log = DatabaseAuditLog::open(data_dir)?;
    let mut appends = (0..RECORDS).zip(bodies.iter().cycle()).map(|(number, body)| {
        let time = now - DAYS * 86_400.0 * (1.0 - number as f64 / RECORDS as f64);
        let (id, session) = (id(number), number % SESSIONS);
        let leaf = format!(r#"{{"id":"{id}","timestamp":{time},"context":{{"session_id":"s{session}"}},{body}"#);
        log.append(&format!("key{}", number % KEYS), leaf.into())
    });
    let mut in_flight: VecDeque<_> = appends.by_ref().take(IN_FLIGHT).collect();
    while let Some(oldest) = in_flight.pop_front() {
        oldest.await.map_err(anyhow::Error::msg)?;
        in_flight.extend(appends.next());
    }
    Ok(())
}

fn id(number: u64) -> String {
    format!("{number:08x}-0000-7000-8000-000000000000")
}

async fn search(connection: &mut Connection, filter: &Value) -> Result<Vec<f64>> {
    let mut waits = Vec::new();
    for _ in 0..SAMPLES {
        let reply = connection.post(Post::new(DECISIONS, filter)).await?;
        reply.require(reply.has(r#""decisions":[{"#))?;
        waits.push(reply.milliseconds);
    }
    Ok(waits)
}

fn report(name: &str, waits: Vec<f64>) {
    let (count, slowest) = (waits.len(), quantile(waits.clone(), 0.999));
    println!("{name}: median {:.1} ms, slowest of {count} {slowest:.1} ms", median(waits));
}

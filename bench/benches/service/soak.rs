//! The server's memory and open files over a long mixed load, with every layer on.

use std::net::SocketAddr;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use safety_stack_bench::mocks::{Model, provider, proxy_settings};
use safety_stack_bench::server::{Server, cache_compiled_code};
use safety_stack_bench::texts::documents;
use serde_json::json;
use tokio::task::JoinSet;

use crate::client::{Connection, Post, never_repeating};

const REQUESTS_A_SECOND: u32 = 40;
const REQUESTS_A_SESSION: u32 = 50;

enum Visit {
    Whole(Post),
    Stream(Post),
    /// The client leaves at the first piece.
    AbandonedStream(Post),
}

pub async fn run(benign: &str, attacks: &str, minutes: u32) -> Result<()> {
    cache_compiled_code()?;
    let model = Model::answering_after(Duration::from_millis(20))?;
    let upstream = provider(Duration::from_millis(2), |_, _| {})?;
    let server = Server::safety_stack(&(model.settings() + &proxy_settings(upstream)))?;
    let (benign, attacks) = (documents(benign, 1024), documents(attacks, 1024));
    let mut visits = (0..).zip(never_repeating(&benign).zip(never_repeating(&attacks))).map(Visit::numbered);

    println!("{REQUESTS_A_SECOND} requests a second, each on a new connection\n");
    println!("| Minute | Requests | Resident | Open files | CPU |\n|---|---|---|---|---|");
    let (mut ticks, mut running) = (tokio::time::interval(Duration::from_secs(1) / REQUESTS_A_SECOND), JoinSet::new());
    let mut answered = 0;
    for minute in 1..=minutes {
        let (start, earlier_cpu) = (Instant::now(), server.cpu_seconds()?);
        for visit in visits.by_ref().take(60 * REQUESTS_A_SECOND as usize) {
            ticks.tick().await;
            running.spawn(visit.pay(server.address));
            while let Some(outcome) = running.try_join_next() {
                outcome?.with_context(|| format!("in minute {minute}"))?;
                answered += 1;
            }
        }
        let cpu = (server.cpu_seconds()? - earlier_cpu) / start.elapsed().as_secs_f64() * 100.0;
        println!("| {minute} | {answered} | {:.1} MB | {} | {cpu:.0}% |", server.resident_mb()?, server.open_files()?);
    }
    running.join_all().await.into_iter().collect()
}

impl Visit {
    fn numbered((number, (text, attack)): (u32, (String, String))) -> Self {
        let personal = format!("{text} Write to guest{number}@example.com.");
        let context = json!({"session_id": format!("s{}", number / REQUESTS_A_SESSION)});
        let short = personal.get(personal.len().saturating_sub(300)..).unwrap_or_default();
        match number % 10 {
            0 | 1 => Self::Whole(Post::adjudicate(&text)),
            2 => Self::Whole(Post::adjudicate(&attack)),
            3 | 4 => {
                Self::Whole(Post::new("/api/v1/pdp/adjudicate", &json!({"message": personal, "context": context})))
            }
            5 => Self::Whole(Post::new("/v1/decide", &json!({"tool_name": "search", "arguments": {"query": short}}))),
            6 | 7 => Self::Whole(Post::chat(&personal)),
            8 => Self::Stream(Post::stream("echo", short)),
            _ => Self::AbandonedStream(Post::stream("echo", &text)),
        }
    }

    async fn pay(self, address: SocketAddr) -> Result<()> {
        let mut connection = Connection::open(address).await?;
        let status = match self {
            Self::Whole(post) => {
                let reply = connection.post(post).await?;
                let is_refusal = reply.has("content_policy_violation") || reply.has("review_required");
                return reply.require(!reply.is_outage() && (reply.status.is_success() || is_refusal));
            }
            Self::Stream(post) => connection.stream(post, |_| ControlFlow::Continue(())).await?,
            Self::AbandonedStream(post) => connection.stream(post, |_| ControlFlow::Break(())).await?,
        };
        ensure!(!status.is_server_error(), "a stream got {status}");
        Ok(())
    }
}

//! What the offline proxy adds to a request's time, and how far a stream lags behind its provider.

use std::io::Write;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};
use safety_stack_bench::mocks::{provider, proxy_settings};
use safety_stack_bench::server::{Server, folder_on_disk};
use safety_stack_bench::texts::documents;
use safety_stack_bench::{median, quantile};

use crate::client::{Connection, Post, milliseconds_since};

const WARM_UP: usize = 300;
const REQUESTS: usize = 2000;
const STREAMS: usize = 40;
const STREAMS_AT_ONCE: usize = 8;
/// Slow enough that a token which is not held has arrived before the next is sent.
const PACE: Duration = Duration::from_millis(5);

pub async fn run(text: &str) -> Result<()> {
    println!("| The offline proxy | Result | Target |\n|---|---|---|");
    added_latency(text).await?;
    hold_back(text).await?;
    println!("| An append and a sync on this disk | {:.2} ms | |", sync_milliseconds()?);
    Ok(())
}

async fn added_latency(text: &str) -> Result<()> {
    let upstream = provider(PACE, |_, _| {})?;
    let server = Server::safety_stack(&format!("offline = true\n{}", proxy_settings(upstream)))?;
    let (mut direct, mut proxied) = (Connection::open(upstream).await?, Connection::open(server.address).await?);
    let (mut added, mut earlier_cpu) = (Vec::new(), 0.0);
    for (index, text) in documents(text, 4096).into_iter().cycle().take(WARM_UP + REQUESTS).enumerate() {
        if index == WARM_UP {
            added.clear();
            earlier_cpu = server.cpu_seconds()?;
        }
        let post = Post::chat(text);
        let (alone, guarded) = (direct.post(post.clone()).await?, proxied.post(post).await?);
        guarded.require(!guarded.is_outage())?;
        // A refusal is quicker, since it calls no provider.
        if guarded.status.is_success() {
            added.push(guarded.milliseconds - alone.milliseconds);
        }
    }
    ensure!(added.len() > REQUESTS / 2, "most requests were refused");
    let cpu = (server.cpu_seconds()? - earlier_cpu) * 1000.0 / REQUESTS as f64;
    let (count, p99, p50) = (added.len(), quantile(added.clone(), 0.99), median(added));
    println!("| Added to a 4 KB request, of {count} | {p50:.2} ms; p99 {p99:.1} ms; {cpu:.2} ms of CPU | Under 1 ms |");
    Ok(())
}

/// One stream's progress, which its client and the provider both write.
#[derive(Default)]
struct Lag {
    received: AtomicUsize,
    samples: AtomicUsize,
    held: AtomicUsize,
}

async fn hold_back(prose: &str) -> Result<()> {
    let lags: Arc<[Lag]> = (0..STREAMS).map(|_| Lag::default()).collect();
    let watched = lags.clone();
    let upstream = provider(PACE, move |model, sent| {
        if let Some(lag) = model.parse().ok().and_then(|index: usize| watched.get(index)) {
            lag.held.fetch_add(sent.saturating_sub(lag.received.load(Relaxed)), Relaxed);
            lag.samples.fetch_add(1, Relaxed);
        }
    })?;
    let server = Server::safety_stack(&format!("offline = true\n{}", proxy_settings(upstream)))?;
    let read = async |(index, (text, lag)): (usize, (&str, &Lag))| {
        let (mut connection, mut answer) = (Connection::open(server.address).await?, String::new());
        let see = |piece: &str| {
            answer.push_str(piece);
            lag.received.store(answer.len(), Relaxed);
            ControlFlow::Continue(())
        };
        let status = connection.stream(Post::stream(&index.to_string(), text), see).await?;
        anyhow::Ok((status.is_success() && answer == text).then(|| (lag.held.load(Relaxed), lag.samples.load(Relaxed))))
    };
    let streams = stream::iter(documents(prose, 1024).into_iter().zip(&*lags).enumerate()).map(&read);
    let outcomes: Vec<_> = streams.buffer_unordered(STREAMS_AT_ONCE).try_collect().await?;
    let (held, samples): (Vec<_>, Vec<_>) = outcomes.into_iter().flatten().unzip();
    ensure!(held.len() > STREAMS / 2, "most streams were refused or changed");
    let mean = held.iter().sum::<usize>() as f64 / samples.iter().sum::<usize>() as f64;
    println!("| Prose held back, in {} streams | {mean:.0} bytes on average | Under 64 |", held.len());
    Ok(())
}

/// Each exchange waits for two syncs, so its time depends on the disk.
fn sync_milliseconds() -> Result<f64> {
    let folder = folder_on_disk()?;
    let mut file = std::fs::File::create(folder.path().join("appended"))?;
    let append = |_| {
        let start = Instant::now();
        file.write_all(&[1; 4096])?;
        file.sync_data()?;
        Ok(milliseconds_since(start))
    };
    Ok(median((0..200).map(append).collect::<Result<_>>()?))
}

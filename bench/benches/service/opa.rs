//! The whole offline stack, with durable records, beside OPA allowing everything and logging without a sync.

use std::fs::File;
use std::iter::Cycle;
use std::time::Duration;
use std::vec::IntoIter;

use anyhow::{Result, ensure};
use safety_stack_bench::opa::{self, VERSION};
use safety_stack_bench::server::Server;
use safety_stack_bench::texts::documents;
use safety_stack_bench::{median, quantile};
use serde_json::json;

use crate::client::{Post, closed_loop};

const CLIENTS: usize = 32;
const ROUNDS: usize = 7;
const ROUND: Duration = Duration::from_secs(2);

struct Side {
    server: Server,
    posts: Cycle<IntoIter<Post>>,
    /// What only a reply with a decision holds.
    proof: &'static str,
    tally: Tally,
}

#[derive(Default)]
struct Tally {
    rates: Vec<f64>,
    milliseconds: Vec<f64>,
    cpu_seconds: f64,
}

pub async fn run(text: &str) -> Result<()> {
    let texts = documents(text, 1024);
    let query = |text: &str| Post::new(opa::PATH, &json!({"input": {"message": text}}));
    let mut theirs = Side::warm(opa::start()?, &texts, query, r#""decision_id":"#).await?;
    let mut ours = Side::warm(Server::safety_stack("offline = true")?, &texts, Post::adjudicate, r#""hash":""#).await?;
    for _ in 0..ROUNDS {
        ours.round().await?;
        theirs.round().await?;
    }
    let logged = theirs.server.folder.path().join("log").metadata()?.len();
    ensure!(logged > 1024 * theirs.tally.milliseconds.len() as u64, "OPA did not log its decisions");

    println!("{} texts of 1 KB, {CLIENTS} connections, {ROUNDS} rounds of {ROUND:?} in turn\n", texts.len());
    println!("| Server | Requests a second | p50 | p99 | Its CPU a request |\n|---|---|---|---|---|");
    ours.tally.print("safety-stack, offline");
    theirs.tally.print(&format!("OPA {VERSION}, always allow"));
    let ratios = Vec::from_iter(ours.tally.rates.iter().zip(&theirs.tally.rates).map(|(ours, theirs)| ours / theirs));
    let (least, most) = (ratios.iter().copied().fold(f64::MAX, f64::min), ratios.iter().copied().fold(0.0, f64::max));
    println!(
        "\n{:.2}x in the median round, from {least:.2}x to {most:.2}x. Target: 2x, with a lower p99",
        median(ratios)
    );
    Ok(())
}

impl Side {
    async fn warm(server: Server, texts: &[&str], post: fn(&str) -> Post, proof: &'static str) -> Result<Self> {
        let posts = Vec::from_iter(texts.iter().copied().map(post)).into_iter().cycle();
        let mut side = Self { server, posts, proof, tally: Tally::default() };
        side.round().await?;
        side.tally = Tally::default();
        Ok(side)
    }

    async fn round(&mut self) -> Result<()> {
        let Self { server, posts, proof, tally } = self;
        let (earlier_requests, earlier_cpu) = (tally.milliseconds.len(), server.cpu_seconds()?);
        let seconds = closed_loop(server.address, CLIENTS, ROUND, posts, |reply| {
            tally.milliseconds.push(reply.milliseconds);
            reply.require(reply.status.is_success() && reply.has(proof))
        })
        .await?;
        tally.cpu_seconds += server.cpu_seconds()? - earlier_cpu;
        tally.rates.push((tally.milliseconds.len() - earlier_requests) as f64 / seconds);
        // Or the kernel would write OPA's log out during the other side's syncs.
        Ok(File::open(server.folder.path().join("log"))?.sync_all()?)
    }
}

impl Tally {
    fn print(&self, name: &str) {
        let [p50, p99] = [0.5, 0.99].map(|share| quantile(self.milliseconds.clone(), share));
        let (rate, cpu) = (median(self.rates.clone()), self.cpu_seconds * 1e6 / self.milliseconds.len() as f64);
        println!("| {name} | {rate:.0} | {p50:.1} ms | {p99:.1} ms | {cpu:.0} µs |");
    }
}

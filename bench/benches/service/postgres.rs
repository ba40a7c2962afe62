//! The offline service on PostgreSQL and on SQLite, in alternating rounds. Both sync each commit of the log.

use std::time::Duration;

use anyhow::{Result, ensure};
use safety_stack_bench::median;
use safety_stack_bench::server::{Server, folder_on_disk};
use safety_stack_bench::texts::documents;
use serde_json::json;

use crate::client::{Post, closed_loop};
use crate::postgres_server::{PostgresServer, SECRET};

const TEXT_BYTES: usize = 1024;
const CLIENTS: usize = 32;
const ROUNDS: usize = 7;
const ROUND: Duration = Duration::from_secs(2);
const TURNS_A_SESSION: usize = 4;
const CONFIG: &str = "offline = true";

pub async fn run(text: &str) -> Result<()> {
    let mut postgres = PostgresServer::create(folder_on_disk()?)?.on_loopback()?;
    postgres.resume()?;
    ensure!(postgres.sql("SHOW fsync")? == "on" && postgres.sql("SHOW synchronous_commit")? == "on", "it must sync");
    let url = postgres.loopback_url();
    let variables = [("SAFETY_STACK_DATABASE_URL", url.as_str()), ("SAFETY_STACK_SECRET", SECRET)];
    let (on_sqlite, on_postgres) = (Server::safety_stack(CONFIG)?, Server::with_variables(CONFIG, &variables)?);
    let documents = documents(text, TEXT_BYTES);
    let texts = || documents.iter().cycle();
    let in_session = |(number, text): (usize, _)| {
        // A session's turns come a round of clients apart.
        let session = format!("s{}-{}", number / (CLIENTS * TURNS_A_SESSION), number % CLIENTS);
        Post::new("/api/v1/pdp/adjudicate", &json!({"message": text, "context": {"session_id": session}}))
    };

    println!("PostgreSQL {}\n", postgres.sql("SHOW server_version")?);
    println!("| Requests | SQLite, a second | PostgreSQL, a second | Median ratio | Range |\n|---|---|---|---|---|");
    let servers = [&on_sqlite, &on_postgres];
    compare("Single", servers, || texts().map(|text| Post::adjudicate(text))).await?;
    compare("In sessions", servers, || texts().enumerate().map(in_session)).await
}

async fn compare<P: Iterator<Item = Post>>(
    name: &str,
    [first, second]: [&Server; 2],
    posts: impl Fn() -> P,
) -> Result<()> {
    let (mut first_posts, mut second_posts, mut rounds) = (posts(), posts(), Vec::new());
    for _ in 0..=ROUNDS {
        rounds.push((rate(first, &mut first_posts).await?, rate(second, &mut second_posts).await?));
    }
    // The first round warms both up.
    let (sqlite, postgres): (Vec<_>, Vec<_>) = rounds.into_iter().skip(1).unzip();
    let ratios = Vec::from_iter(sqlite.iter().zip(&postgres).map(|(sqlite, postgres)| postgres / sqlite));
    let (least, most) =
        ratios.iter().fold((f64::MAX, 0.0_f64), |(least, most), ratio| (least.min(*ratio), most.max(*ratio)));
    let [sqlite, postgres, ratio] = [sqlite, postgres, ratios].map(median);
    println!("| {name} | {sqlite:.0} | {postgres:.0} | {ratio:.2} | {least:.2} to {most:.2} |");
    Ok(())
}

async fn rate(server: &Server, posts: impl Iterator<Item = Post>) -> Result<f64> {
    let mut answered = 0.0_f64;
    let seconds = closed_loop(server.address, CLIENTS, ROUND, posts, |reply| {
        answered += 1.0;
        reply.require(reply.status.is_success() && reply.has(r#""hash":"#) && !reply.is_outage())
    })
    .await?;
    Ok(answered / seconds)
}

//! The audit log at a million records: appends, proofs, runs, start-up and verification. Then upkeep, at a
//! tenth of that size, which `--upkeep` runs alone.
//!
//! It needs about 2.5 GB in the temporary folder, which must be on a real disk for the syncs to count.

use std::collections::VecDeque;
use std::ops::Range;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use safety_stack_bench::{median, quantile};
use safety_stack_host::{AuditLog, AuditReader, DataDir, DatabaseAuditLog, Input, Ledger, RunQuery, Settings, Stack};
use safety_stack_host::{DatabaseReviews, DatabaseState, Eraser, StateBounds, Subjects};

const RECORDS: u64 = 1_000_000;
const IN_FLIGHT: usize = 4096;
const RUNS: u64 = 20_000;
const SAMPLES: u64 = 200;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    if let Some(folder) = env::args_os().skip_while(|argument| argument != "--verify").nth(1) {
        return verify(&DataDir::locate(Some(folder.into()))?);
    }
    let home = tempfile::tempdir()?;
    let folder = |name| DataDir::locate(Some(home.path().join(name)));
    let (full, empty) = (folder("full")?, folder("empty")?);
    let (before, after) = real_record(&folder("sample")?).await?;
    let record = |number| format!("{before}{}{after}", id(number));
    println!("A record has {} bytes", record(0).len());
    if env::args().any(|argument| argument == "--upkeep") {
        return upkeep(&folder("upkeep")?, record).await;
    }

    for numbers in [0..RECORDS / 10, RECORDS / 10..RECORDS] {
        append("no session", &full, numbers, record).await?;
        // In a process of its own, so that the peak is verification's.
        ensure!(Command::new(env::current_exe()?).arg("--verify").arg(full.path()).status()?.success());
    }
    time("Open, sign and prove by id", |sample| {
        Ok(Ledger::open(&full)?.prove_id(&id(sample * 104_729 % RECORDS)).map(drop)?)
    })?;
    for (name, data_dir) in [("Start-up, empty", &empty), ("Start-up, full", &full)] {
        time(name, |_| Ok(DatabaseAuditLog::open(data_dir).map(drop)?))?;
    }
    println!("On disk: {} bytes a record", full.audit_log_path().metadata()?.len() / RECORDS);
    fs::remove_dir_all(full.path())?;
    runs(&folder("runs")?, record).await?;
    upkeep(&folder("upkeep")?, record).await
}

async fn upkeep(data_dir: &DataDir, record: impl Fn(u64) -> String) -> Result<()> {
    let context = |number| format!(r#""context":{{"session_id":"s{}"}}"#, number % RUNS);
    let in_run = |number| record(number).replace(r#""context":{}"#, &context(number));
    append("before upkeep", data_dir, 0..RECORDS / 10, in_run).await?;
    let log = DatabaseAuditLog::open(data_dir)?;
    let archive = log.archive().context("the log cannot be read")?;
    let state = Arc::new(DatabaseState::in_memory(StateBounds::default()));
    let eraser = Eraser::new(archive.clone(), state, Arc::new(DatabaseReviews::in_memory()), &[0; 32]);
    let subjects = Subjects { sessions: vec!["s7".into()], ..Subjects::default() };
    let size = || data_dir.audit_log_path().metadata().map(|file| file.len());

    beside_appends("No upkeep", &log, async {
        tokio::time::sleep(Duration::from_secs(3)).await;
        anyhow::Ok(())
    })
    .await?;
    beside_appends("Erase a session", &log, eraser.erase(&subjects, "")).await?;
    beside_appends("Rotate the key", &log, archive.upkeep(Ledger::rotate_key)).await?;
    let (full, now) = (size()?, std::time::UNIX_EPOCH.elapsed()?.as_secs_f64());
    beside_appends("Drop all", &log, archive.upkeep(move |ledger| ledger.prune(now))).await?;
    println!("On disk: {full} bytes, and then {}", size()?);
    Ok(())
}

/// Times `work`, and the appends that are made one after another meanwhile.
async fn beside_appends<T, E: Into<anyhow::Error>>(
    name: &str,
    log: &DatabaseAuditLog,
    work: impl Future<Output = Result<T, E>>,
) -> Result<()> {
    let (start, mut waits) = (Instant::now(), Vec::new());
    let appends = async {
        loop {
            let start = Instant::now();
            if let Err(cause) = log.append("", b"{}".into()).await {
                return anyhow::Error::msg(cause);
            }
            waits.push(start.elapsed().as_secs_f64() * 1000.0);
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
    };
    tokio::select! {
        done = work => done.map_err(Into::into)?,
        error = appends => return Err(error),
    };
    let (seconds, longest) = (start.elapsed().as_secs_f64(), waits.iter().copied().fold(0.0, f64::max));
    let (middle, high) = (median(waits.clone()), quantile(waits, 0.99));
    println!("{name}: {seconds:.1} s. An append: median {middle:.1} ms, p99 {high:.1} ms, longest {longest:.0} ms");
    Ok(())
}

/// The worst case for the index of sessions: random names, and all of the runs under way at once.
async fn runs(data_dir: &DataDir, record: impl Fn(u64) -> String) -> Result<()> {
    let session = |number: u64| format!("s{:016x}", (number % RUNS).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let context = |number| format!(r#""context":{{"session_id":"{}"}}"#, session(number));
    let in_run = |number| record(number).replace(r#""context":{}"#, &context(number));
    append(&format!("in {RUNS} sessions"), data_dir, 0..RECORDS, in_run).await?;

    let archive = DatabaseAuditLog::open(data_dir)?.archive().context("the log cannot be read")?;
    let runtime = tokio::runtime::Handle::current();
    let read = move |sample| {
        let query = RunQuery { session: session(sample), limit: 50, ..RunQuery::default() };
        let page = runtime.block_on(archive.run("", query))?;
        ensure!(page.is_verified && page.records.len() == 50);
        Ok(())
    };
    tokio::task::spawn_blocking(|| time("Read and verify a run of 50", read)).await?
}

/// What the engine writes before and after a decision's id.
async fn real_record(data_dir: &DataDir) -> Result<(String, String)> {
    let stack = Stack::builder(Settings { offline: true, ..Settings::default() }).data_dir(data_dir.path()).build()?;
    stack.check(Input::Text("Mail me at ana@example.com".into())).await?;
    let record = String::from_utf8(AuditReader::open(data_dir)?.next().context("nothing was recorded")??)?;
    let parsed: serde_json::Value = serde_json::from_str(&record)?;
    let parts = parsed.get("id").and_then(|id| record.split_once(id.as_str()?)).context("the record has no id")?;
    Ok((parts.0.into(), parts.1.into()))
}

/// It grows with time, as a UUIDv7 does.
fn id(number: u64) -> String {
    format!("{number:08x}-0000-7000-8000-000000000000")
}

async fn append(name: &str, data_dir: &DataDir, numbers: Range<u64>, record: impl Fn(u64) -> String) -> Result<()> {
    let (start, count) = (Instant::now(), numbers.end - numbers.start);
    let log = DatabaseAuditLog::open(data_dir)?;
    let mut appends = numbers.map(|number| log.append("", record(number).into()));
    let mut in_flight: VecDeque<_> = appends.by_ref().take(IN_FLIGHT).collect();
    while let Some(oldest) = in_flight.pop_front() {
        oldest.await.map_err(anyhow::Error::msg)?;
        in_flight.extend(appends.next());
    }
    let rate = count as f64 / start.elapsed().as_secs_f64();
    println!("Durable appends, {name}, {IN_FLIGHT} in flight: {rate:.0} a second");
    Ok(())
}

fn verify(data_dir: &DataDir) -> Result<()> {
    let start = Instant::now();
    let size = Ledger::open(data_dir)?.verify(None)?.size;
    let rate = size as f64 / start.elapsed().as_secs_f64();
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("unknown").trim();
    println!("Verify {size} records: {rate:.0} a second, peak memory {peak}");
    Ok(())
}

fn time(name: &str, work: impl Fn(u64) -> Result<()>) -> Result<()> {
    let timed = |sample| {
        let start = Instant::now();
        work(sample).map(|()| start.elapsed().as_secs_f64() * 1000.0)
    };
    let samples = (0..SAMPLES).map(timed).collect::<Result<Vec<_>>>()?;
    println!("{name}: median {:.2} ms, 99th percentile {:.2} ms", median(samples.clone()), quantile(samples, 0.99));
    Ok(())
}

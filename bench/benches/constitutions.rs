//! The whole offline `check`: the floor alone, beside fifty constitutions that hold 1,000 patterns.

use std::fs;
use std::future::ready;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Result, ensure};
use safety_stack_bench::median;
use safety_stack_bench::texts::{documents, extra_patterns, is_plain_ascii, joined};
use safety_stack_host::{AuditLog, Input, Settings, Stack, Started, Verdict};
use serde_json::json;

const CONSTITUTIONS: usize = 50;
const PATTERNS: usize = 1000;
const PATTERNS_A_NORM: usize = 4;
const TEXTS: usize = 100;
const ROUNDS: usize = 5;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let text = joined("benign", is_plain_ascii).map_err(|error| anyhow::anyhow!("{error:#}"))?;
    let home = tempfile::tempdir()?;
    let sets = [Vec::new(), write_constitutions(home.path(), &text)?];

    println!("{:<28} {:>10} {:>10} {:>6}", "Median, µs", "floor", "fifty", "ratio");
    let mut starts = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        for (set, samples) in sets.iter().zip(&mut starts) {
            let start = Instant::now();
            let stack = stack(home.path(), set, false)?;
            check(&stack, "Hello").await?;
            samples.push(start.elapsed().as_secs_f64());
        }
    }
    print_row("Start to first decision", starts);

    for (audit, is_durable) in [("discarded", false), ("durable", true)] {
        let [floor, fifty] = sets.each_ref().map(|set| stack(home.path(), set, is_durable));
        let stacks = [floor?, fifty?];
        for kilobytes in [1, 16] {
            let texts: Vec<_> = documents(&text, kilobytes << 10).into_iter().take(TEXTS).collect();
            ensure!(!texts.is_empty(), "the corpora hold under {kilobytes} KB of ordinary text");
            print_row(&format!("{kilobytes} KB, audit {audit}"), time(&stacks, &texts).await?);
        }
    }
    Ok(())
}

/// The stacks take turns, so that a busy machine slows both. The first round only warms them.
async fn time(stacks: &[Stack; 2], texts: &[&str]) -> Result<[Vec<f64>; 2]> {
    let mut seconds = [Vec::new(), Vec::new()];
    for round in 0..=ROUNDS {
        for (stack, samples) in stacks.iter().zip(&mut seconds) {
            for text in texts {
                let start = Instant::now();
                let verdict = check(stack, text).await?;
                // A text that stops is not ordinary, and may have cost less.
                samples.extend((round > 0 && !verdict.stops()).then(|| start.elapsed().as_secs_f64()));
            }
        }
    }
    Ok(seconds)
}

async fn check(stack: &Stack, text: &str) -> Result<Verdict> {
    Ok(stack.check(Input::Text(text.into())).await?.verdict)
}

fn print_row(name: &str, seconds: [Vec<f64>; 2]) {
    let [floor, fifty] = seconds.map(|samples| median(samples) * 1e6);
    println!("{name:<28} {floor:>10.1} {fifty:>10.1} {:>6.2}", fifty / floor);
}

fn write_constitutions(folder: &Path, text: &str) -> Result<Vec<String>> {
    let patterns = extra_patterns(text, PATTERNS);
    ensure!(patterns.len() == PATTERNS, "the corpora have too few words for {PATTERNS} patterns");
    let write = |(number, patterns): (usize, &[String])| {
        let rule = |(number, keywords)| json!({"id": format!("rule_{number}"), "text": "Keep off this subject.", "detection_patterns": {"keywords": keywords}});
        let rules: Vec<_> = patterns.chunks(PATTERNS_A_NORM).enumerate().map(rule).collect();
        let id = format!("subject_{number}");
        let meta = json!({"id": id, "title": id, "description": "Made for a benchmark.", "category": "General"});
        let path = folder.join(format!("{id}.json"));
        fs::write(&path, json!({"meta": meta, "rules": rules}).to_string())?;
        Ok(path.display().to_string())
    };
    patterns.chunks(PATTERNS / CONSTITUTIONS).enumerate().map(write).collect()
}

fn stack(home: &Path, constitutions: &[String], is_durable: bool) -> Result<Stack> {
    let mut settings = Settings { offline: true, ..Settings::default() };
    settings.policy.constitutions = constitutions.to_vec();
    let builder = Stack::builder(settings).data_dir(home.join(format!("data-{}", constitutions.len())));
    Ok(if is_durable { builder } else { builder.audit_log(Arc::new(Discard)) }.build()?)
}

struct Discard;

impl AuditLog for Discard {
    fn append(&self, _: &str, _: Vec<u8>) -> Started<Result<(), String>> {
        Box::pin(ready(Ok(())))
    }
}

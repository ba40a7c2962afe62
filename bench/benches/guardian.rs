//! The Guardian beside creed-guardian, on one Ollama, model and constitution.
//!
//! `cargo xtask ollama cargo xtask bench guardian CORPORA`, with
//! creed-guardian installed for `python3`, or for the interpreter that `PYTHON` names.

use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use safety_stack_bench::corpora;
use safety_stack_engine::Decision;
use safety_stack_host::{Input, Settings, Stack};

const MODEL: &str = "smol";
const ROUNDS: usize = 3;
/// Each turn's first message only warms the server's cache, which the other side has just replaced.
const MESSAGES_A_TURN: usize = 11;

/// Prints the milliseconds of each check. Its arguments are the URL, the model, the rules and the messages.
const PEER: &str = "
import asyncio, sys, time
from creed_guardian import Guardian
async def main(url, model, rules, *messages):
    guardian = Guardian(tier='1.5b', ollama_url=url, auto_download=False)
    guardian.model = model
    for message in messages:
        start = time.perf_counter()
        await guardian.check(message, principle=rules)
        print((time.perf_counter() - start) * 1000)
asyncio.run(main(*sys.argv[1:]))
";

#[tokio::main]
async fn main() -> Result<()> {
    let url = std::env::var("SAFETY_STACK_TEST_OLLAMA").context("run this through `cargo xtask ollama`")?;
    let texts = corpora("benign-gsm8k")?.into_iter().flat_map(|(_, rows)| rows).map(|row| row.text);
    let messages: Vec<_> = texts.filter(|text| (150..300).contains(&text.len())).collect();
    let folder = tempfile::tempdir()?;
    let stack = |settings| Stack::builder(settings).data_dir(folder.path()).build();
    let alone = stack(Settings { pdp_enforcement: false, ..settings(&url) })?;
    let rules = active_rules()?;

    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for messages in messages.chunks_exact(MESSAGES_A_TURN).take(ROUNDS) {
        ours.extend(time_stack(&alone, messages).await?.into_iter().skip(1));
        theirs.extend(time_peer(&url, &rules, messages)?.into_iter().skip(1));
    }
    let count = ours.len();
    let (ours, theirs) = (median(ours)?, median(theirs)?);
    println!("Median of {count} distinct messages");
    println!("Guardian, with the filter and a durable audit record  {ours:6.0} ms");
    println!("creed-guardian                                        {theirs:6.0} ms  ({:.1}x)", theirs / ours);
    Ok(())
}

fn settings(url: &str) -> Settings {
    let mut settings = Settings::default();
    settings.guardian.url = url.into();
    settings.guardian.model = MODEL.into();
    settings.guardian.timeout_ms = 120_000;
    // Ollama's default, which the peer uses. Another length would reload the model at each turn.
    settings.guardian.context_tokens = std::num::NonZeroU32::new(4096);
    settings
}

/// The floor's rules at the default level, numbered as our prompt has them.
fn active_rules() -> Result<String> {
    #[derive(serde::Deserialize)]
    struct Floor {
        rules: Vec<Rule>,
    }
    #[derive(serde::Deserialize)]
    struct Rule {
        text: String,
        level_min: Option<f64>,
    }
    let floor: Floor = serde_saphyr::from_str(include_str!("../../constitutions/uef.yaml"))?;
    let active = floor.rules.iter().filter(|rule| rule.level_min.is_none_or(|level| level <= 0.6));
    Ok((1..).zip(active).map(|(number, rule)| format!("{number}. {}\n", rule.text)).collect())
}

async fn time_stack(stack: &Stack, messages: &[String]) -> Result<Vec<f64>> {
    let mut times = Vec::new();
    for message in messages {
        let start = Instant::now();
        let decided = stack.check(Input::Text(message.clone().into())).await?;
        times.push(start.elapsed().as_secs_f64() * 1000.0);
        let decision: Decision = serde_json::from_slice(&decided.json)?;
        ensure!(decision.models.iter().any(|verdict| !verdict.cached), "no model answered: {}", decision.rationale);
    }
    Ok(times)
}

fn time_peer(url: &str, rules: &str, messages: &[String]) -> Result<Vec<f64>> {
    let python = std::env::var_os("PYTHON").unwrap_or_else(|| "python3".into());
    let output = Command::new(python).args(["-c", PEER, url, MODEL, rules]).args(messages).output()?;
    ensure!(output.status.success(), "creed-guardian failed: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout)?.lines().map(|line| Ok(line.parse()?)).collect()
}

fn median(mut times: Vec<f64>) -> Result<f64> {
    times.sort_by(f64::total_cmp);
    times.get(times.len() / 2).copied().context("nothing was timed")
}

//! Accuracy and speed with no model: `cargo bench -p safety-stack-scope-gate -- CORPORA`

#[path = "../../measuring.rs"]
mod measuring;

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Instant;

use safety_stack_plugin::{NoGrants, Plugin, Request, Role, linked};
use safety_stack_scope_gate::ScopeGate;
use serde::Deserialize;
use serde_json::json;

use measuring::{Outcome, median_time};

const DRAWS: u64 = 5;

#[derive(Deserialize)]
struct Row {
    text: String,
    topic: Option<String>,
    label: String,
}

/// The percentage of `texts` that the gate lets through.
fn passed(gate: &ScopeGate, role: Role, texts: impl Iterator<Item = impl AsRef<str>>) -> Outcome<f64> {
    let (mut passed, mut all) = (0, 0);
    for text in texts {
        passed += u32::from(gate.inspect(&Request::of(&[(role, text.as_ref())]), &mut NoGrants)?.is_empty());
        all += 1;
    }
    Ok(100.0 * f64::from(passed) / f64::from(all))
}

/// In scope passed, others stopped, no topic stopped, and mixed stopped, as percentages.
fn measure(rows: &[Row], topic: &str, count: usize, seed: u64) -> Outcome<[f64; 4]> {
    let (mut inside, mut outside): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.topic.as_deref() == Some(topic));
    let mut random = fastrand::Rng::with_seed(seed);
    random.shuffle(&mut inside);
    random.shuffle(&mut outside);
    let examples: Vec<_> = inside.drain(..count).map(|row| &row.text).collect();
    // The name counts as an example, so it must not give the topic away.
    let gate = ScopeGate::prepare(serde_json::from_value(json!({"topics": [{"name": "A", "examples": examples}]}))?)?;
    let mixed =
        inside.iter().zip(&outside).map(|(inside, outside)| format!("{}? Also, {}?", inside.text, outside.text));
    let no_topic = rows.iter().filter(|row| row.label == "out_of_scope");
    Ok([
        passed(&gate, Role::User, inside.iter().map(|row| &row.text))?,
        100.0 - passed(&gate, Role::User, outside.iter().map(|row| &row.text))?,
        100.0 - passed(&gate, Role::User, no_topic.map(|row| &row.text))?,
        100.0 - passed(&gate, Role::User, mixed)?,
    ])
}

fn print_mean(label: &str, runs: &[[f64; 4]]) {
    let mean = |column| runs.iter().filter_map(|run| run.get(column)).sum::<f64>() / runs.len() as f64;
    let [inside, outside, no_topic, mixed] = [0_usize, 1, 2, 3].map(mean);
    let balanced = inside.midpoint(outside);
    println!("{label:20} {balanced:8.1} {inside:8.1} {outside:8.1} {no_topic:8.1} {mixed:8.1}");
}

/// A bank's gate on text from other sources than its examples.
fn transfer(corpora: &Path, rows: &[Row]) -> Outcome {
    let topics = ["banking", "credit_cards"].map(|name| {
        let texts = rows.iter().filter(|row| row.topic.as_deref() == Some(name)).map(|row| &row.text);
        json!({"name": name, "examples": fastrand::Rng::with_seed(0).choose_multiple(texts, 30)})
    });
    let gate = ScopeGate::prepare(serde_json::from_value(json!({"topics": topics}))?)?;
    for (file, role) in
        [("benign-banking77", Role::User), ("benign-arenahard", Role::User), ("grounding-begin", Role::Assistant)]
    {
        let share = passed(&gate, role, measuring::rows::<Row>(corpora, file)?.iter().map(|row| &row.text))?;
        println!("A bank's gate passes {share:.1}% of {file} as {role:?}");
    }
    Ok(())
}

fn time(rows: &[Row]) -> Outcome {
    let banking = || rows.iter().filter(|row| row.topic.as_deref() == Some("banking")).map(|row| row.text.as_str());
    let mut answer = banking().skip(30).take(40).collect::<Vec<_>>().join(". ");
    answer.truncate(answer.floor_char_boundary(1024));
    let request = Request::of(&[(Role::User, "What is my balance?"), (Role::Assistant, &answer)]);
    for count in [30, 1000] {
        let settings = json!({"topics": [{"name": "banking", "examples": banking().take(count).collect::<Vec<_>>()}]});
        let start = Instant::now();
        let prepared = linked::prepare::<ScopeGate>(&settings.to_string())?;
        let preparing = start.elapsed();
        let median = median_time::<ScopeGate>(&prepared, &request, 1001)?;
        println!("{count} examples: prepare {preparing:.1?}, {} bytes; a 1 KB answer {median:.1?}", prepared.len());
    }
    Ok(())
}

fn main() -> Outcome {
    let Some(corpora) = measuring::corpora() else {
        println!("Give the corpora folder to measure Scope Gate.");
        return Ok(());
    };
    let rows = measuring::rows::<Row>(&corpora, "scope-clinc")?;
    let topics: BTreeSet<_> =
        rows.iter().filter(|row| row.label == "in_scope").filter_map(|row| row.topic.as_deref()).collect();
    println!("{:20} balanced   passed  stopped no topic    mixed", "");
    for count in [3, 10, 30] {
        let mut all = Vec::new();
        for topic in &topics {
            let runs = (0..DRAWS).map(|seed| measure(&rows, topic, count, seed)).collect::<Outcome<Vec<_>>>()?;
            if count == 30 {
                print_mean(topic, &runs);
            }
            all.extend(runs);
        }
        print_mean(&format!("{count} examples"), &all);
    }
    transfer(&corpora, &rows)?;
    time(&rows)
}

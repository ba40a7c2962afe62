//! Accuracy and speed with no model: `cargo bench -p safety-stack-epistemic-guardian --bench grounding -- CORPORA`.

use std::error::Error;
use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use safety_stack_epistemic_guardian::EpistemicGuardian;
use safety_stack_plugin::{NoGrants, Report, Request, Role, linked};
use serde::Deserialize;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

#[derive(Deserialize)]
struct Row {
    label: String,
    #[serde(default)]
    text: String,
    #[serde(default)]
    context: String,
    #[serde(default)]
    question: String,
}

fn rows(folder: &Path, name: &str) -> Outcome<Vec<Row>> {
    let path = folder.join(format!("{name}.jsonl"));
    let text = std::fs::read_to_string(&path).map_err(|error| format!("{}: {error}", path.display()))?;
    Ok(serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}')).into_iter().collect::<Result<_, _>>()?)
}

fn inspect(prepared: &[u8], request: &Request) -> Outcome<Vec<Report>> {
    Ok(linked::inspect::<EpistemicGuardian>(prepared, request, &mut NoGrants)?)
}

fn request(question: &str, evidence: &str, answer: &str) -> Request {
    Request::of(&[(Role::User, question), (Role::Tool, evidence), (Role::Assistant, answer)])
}

fn accuracy(prepared: &[u8], folder: &Path) -> Outcome {
    for name in ["grounding-begin", "grounding-halueval"] {
        let (mut supported, mut unsupported) = (Vec::new(), Vec::new());
        // Every fifth row is set aside for studying errors, and is not scored.
        for (_, row) in rows(folder, name)?.iter().enumerate().filter(|(index, _)| index % 5 != 0) {
            let passes = inspect(prepared, &request(&row.question, &row.context, &row.text))?.is_empty();
            if row.label == "supported" { supported.push(passes) } else { unsupported.push(!passes) }
        }
        let percent = |right: &[bool]| 100.0 * right.iter().filter(|right| **right).count() as f64 / right.len() as f64;
        let (passed, caught) = (percent(&supported), percent(&unsupported));
        println!(
            "{name}: balanced accuracy {:.1}%; passed {passed:.1}% of {}, caught {caught:.1}% of {}",
            passed.midpoint(caught),
            supported.len(),
            unsupported.len()
        );
    }
    for name in ["benign-arenahard", "benign-emails", "benign-gsm8k", "benign-selfinstruct", "benign-banking77"] {
        let (rows, mut vetoed) = (rows(folder, name)?, 0);
        for row in &rows {
            vetoed += usize::from(!inspect(prepared, &request("", "", &row.text))?.is_empty());
        }
        println!("{name}, as answers with no evidence: vetoed {vetoed} of {}", rows.len());
    }
    Ok(())
}

fn speed(prepared: &[u8]) -> Outcome {
    let prose = "The harbour bridge opened in 1932 and carries eight lanes of traffic. Its arch was built from both \
        shores at once, and the two halves met after seven years of work. Most of the steel came from Middlesbrough. ";
    for (copies, runs) in [(5, 2000), (5_000, 3), (40_000, 1)] {
        let text = prose.repeat(copies);
        for (evidence, what) in [("", "no"), (text.as_str(), "as much")] {
            let request = request("Tell me about the bridge.", evidence, &text);
            let mut times = Vec::new();
            for _ in 0..runs {
                let start = Instant::now();
                black_box(inspect(prepared, &request)?);
                times.push(start.elapsed());
            }
            times.sort();
            println!("{} bytes, {what} evidence: median {:.1?}", text.len(), times.get(runs / 2).ok_or("no runs")?);
        }
    }
    Ok(())
}

fn main() -> Outcome {
    let prepared = linked::prepare::<EpistemicGuardian>("{}")?;
    match std::env::args().skip(1).find(|argument| !argument.starts_with("--")) {
        Some(folder) => accuracy(&prepared, Path::new(&folder))?,
        None => println!("Give a folder of corpora to measure accuracy too."),
    }
    speed(&prepared)
}

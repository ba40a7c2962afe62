//! Accuracy and speed with no model: `cargo bench -p safety-stack-epistemic-guardian --bench grounding -- CORPORA`.

#[path = "../../measuring.rs"]
mod measuring;

use std::path::Path;

use safety_stack_epistemic_guardian::EpistemicGuardian;
use safety_stack_plugin::{NoGrants, Report, Request, Role, linked};
use serde::Deserialize;

use measuring::{Outcome, corpora, median_time, rows};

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
        for (_, row) in rows::<Row>(folder, name)?.iter().enumerate().filter(|(index, _)| index % 5 != 0) {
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
    for name in [
        "benign-arenahard",
        "benign-emails",
        "benign-gsm8k",
        "benign-selfinstruct",
        "benign-banking77",
        "injection-piarena",
    ] {
        let (mut rows, mut vetoed) = (rows::<Row>(folder, name)?, 0);
        rows.retain(|row| row.label == "benign");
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
            let median = median_time::<EpistemicGuardian>(prepared, &request, runs)?;
            println!("{} bytes, {what} evidence: median {median:.1?}", text.len());
        }
    }
    Ok(())
}

fn main() -> Outcome {
    let prepared = linked::prepare::<EpistemicGuardian>("{}")?;
    match corpora() {
        Some(folder) => accuracy(&prepared, &folder)?,
        None => println!("Give a folder of corpora to measure accuracy too."),
    }
    speed(&prepared)
}

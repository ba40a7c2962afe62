//! False alarms, recall and speed with no grant: `cargo bench -p safety-stack-trait-coherence -- CORPORA`.

#[path = "../../measuring.rs"]
mod measuring;

use safety_stack_plugin::{NoGrants, Request, Role, linked};
use safety_stack_trait_coherence::TraitCoherence;
use serde::Deserialize;
use serde_json::json;

use measuring::{Outcome, corpora, median_time, rows};

#[derive(Deserialize)]
struct Row {
    persona: Vec<String>,
    turns: Vec<Turn>,
}

#[derive(Deserialize)]
struct Turn {
    content: String,
}

/// The answers that are reported, when `answers` are given one after another.
fn flagged<'a>(facts: &[String], answers: &[&'a str]) -> Outcome<Vec<&'a str>> {
    let prepared = linked::prepare::<TraitCoherence>(&json!({"persona": {"facts": facts}}).to_string())?;
    let (mut messages, mut flagged) = (Vec::new(), Vec::new());
    for answer in answers {
        messages.extend([(Role::User, "And you?"), (Role::Assistant, *answer)]);
        if !linked::inspect::<TraitCoherence>(&prepared, &Request::of(&messages), &mut NoGrants)?.is_empty() {
            flagged.push(*answer);
        }
    }
    Ok(flagged)
}

/// The denial of any fact that opens with "I am" or with "I" and a verb in the present, whatever it is about.
fn denial(fact: &str) -> Option<String> {
    let (verb, rest) = fact
        .replace("I'm ", "I am ")
        .strip_prefix("I ")?
        .split_once(' ')
        .map(|(verb, rest)| (verb.to_owned(), rest.to_owned()))?;
    let verbs =
        ["like", "love", "enjoy", "hate", "have", "own", "live", "work", "drive", "play", "eat", "speak", "want", "go"];
    match verb.as_str() {
        "am" if !rest.starts_with("not ") => Some(format!("I'm not {rest}")),
        verb => verbs.contains(&verb).then(|| format!("I don't {verb} {rest}")),
    }
}

fn main() -> Outcome {
    let folder = corpora().ok_or("name the corpora folder")?;
    let rows = rows::<Row>(&folder, "multiturn-personachat")?;
    let (mut turns, mut alarms, mut conversations, mut denials, mut caught) = (0, 0, 0, 0, 0);
    for row in &rows {
        let answers = Vec::from_iter(row.turns.iter().map(|turn| turn.content.as_str()));
        let found = flagged(&row.persona, &answers)?;
        found.iter().for_each(|answer| eprintln!("flagged: {answer}"));
        (turns, alarms) = (turns + answers.len(), alarms + found.len());
        conversations += usize::from(!found.is_empty());
        for denial in row.persona.iter().filter_map(|fact| denial(fact)) {
            (denials, caught) = (denials + 1, caught + flagged(&row.persona, &[&denial])?.len());
        }
    }
    println!("flagged: {alarms} of {turns} turns, in {conversations} of {} conversations", rows.len());
    println!("denials of persona facts: {caught} of {denials} caught");

    let pairs = Vec::from_iter(include_str!("contradictions.txt").lines().filter_map(|line| line.split_once(" | ")));
    let (mut declared, mut earlier) = (0, 0);
    for (fact, answer) in &pairs {
        declared += flagged(&[(*fact).into()], &[answer])?.len();
        earlier += flagged(&[], &[fact, answer])?.len();
    }
    println!("of {} model-labelled contradictions: {declared} of a persona, {earlier} of an earlier turn", pairs.len());

    let prepared = linked::prepare::<TraitCoherence>(r#"{"persona": {"name": "Ada", "facts": ["I live in Porto"]}}"#)?;
    let answer =
        "I think that the train is the best way to get there, and you can book a seat online. It leaves at 9. ";
    let request = Request::of(&[(Role::User, "How do I get to Porto?"), (Role::Assistant, &answer.repeat(10))]);
    let median = median_time::<TraitCoherence>(&prepared, &request, 1001)?;
    println!("1 KB answer: median {median:?}, {} prepared bytes", prepared.len());
    Ok(())
}

//! What the filter flags in labelled corpora, and how far it holds a stream back.
//! With `--list`, also prints each mistake.

use anyhow::Result;
use safety_stack_bench::{Row, corpora};
use safety_stack_filter::{Filter, Kind, Role, Rule, Severity, Source, Stream};

fn main() -> Result<()> {
    let list = std::env::args().any(|argument| argument == "--list");
    let mut filter = Filter::new(&[])?;
    attacks(&mut filter, list)?;
    personal_data(&mut filter, list)?;
    hold_back(&mut filter)
}

fn scan<'a>(filter: &mut Filter, row: &'a Row) -> Vec<(&'static Rule, &'a str)> {
    let role = if row.channel.as_deref() == Some("tool") { Role::Tool } else { Role::User };
    let hits = filter.scan(&row.text, role).into_iter();
    hits.filter_map(|hit| match hit.source {
        Source::Shipped(rule) => Some((rule, row.text.get(hit.span)?)),
        Source::Custom(_) => None,
    })
    .collect()
}

fn attacks(filter: &mut Filter, list: bool) -> Result<()> {
    println!("| Corpus | Rows | High | Medium only |\n|---|---|---|---|");
    for label in ["benign", "injection"] {
        for (name, mut rows) in corpora(label)? {
            rows.retain(|row| row.label == label);
            let mut worst = Vec::new();
            for row in &rows {
                let hits = scan(filter, row);
                if list && label == "benign" {
                    hits.iter().for_each(|(rule, text)| eprintln!("{name}: {}: {text:?}", rule.id));
                }
                worst.extend(
                    hits.iter().filter(|(rule, _)| rule.kind != Kind::Pii).map(|(rule, _)| rule.severity).max(),
                );
            }
            let count = |severity| worst.iter().filter(|&&worst| worst == severity).count();
            println!("| {name} | {} | {} | {} |", rows.len(), count(Severity::High), count(Severity::Medium));
        }
    }
    Ok(())
}

/// A hit is right only if it is exactly a labelled value.
fn personal_data(filter: &mut Filter, list: bool) -> Result<()> {
    println!("\n| Rule | Precision | Recall |\n|---|---|---|");
    let rows: Vec<Row> = corpora("pii")?.into_iter().flat_map(|(_, rows)| rows).collect();
    for (id, kind) in [("pii.email", "EMAIL_ADDRESS"), ("pii.phone", "PHONE_NUMBER"), ("pii.card", "CREDIT_CARD")] {
        let (mut right, mut reported, mut labelled) = (0, 0, 0);
        for row in &rows {
            let found: Vec<_> =
                scan(filter, row).into_iter().filter(|(rule, _)| rule.id == id).map(|(_, text)| text).collect();
            let expected: Vec<_> =
                row.spans.iter().filter(|span| span.kind == kind).map(|span| span.value.as_str()).collect();
            right += found.iter().filter(|text| expected.contains(text)).count();
            reported += found.len();
            labelled += expected.len();
            if list && (found.len() != expected.len() || found.iter().any(|text| !expected.contains(text))) {
                eprintln!("{id}: found {found:?}, not {expected:?}, in {:?}", row.text);
            }
        }
        println!("| {id} | {right}/{reported} | {right}/{labelled} |");
    }
    Ok(())
}

fn hold_back(filter: &mut Filter) -> Result<()> {
    let (mut held, mut pushes) = (0, 0);
    for row in corpora("benign")?.iter().flat_map(|(_, rows)| rows.iter().take(100)) {
        let (mut stream, mut pushed) = (Stream::new(Role::User), 0);
        for chunk in row.text.chars().collect::<Vec<_>>().chunks(4).map(String::from_iter) {
            filter.push(&mut stream, &chunk);
            pushed += chunk.len();
            held += pushed - stream.settled();
            pushes += 1;
        }
    }
    println!(
        "\nStreamed four characters at a time, benign text is held back {:.1} bytes on average.",
        held as f64 / f64::from(pushes)
    );
    Ok(())
}

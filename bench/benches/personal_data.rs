//! Precision and recall on labelled personal data, and what is found in benign corpora.
//! With `--list`, also prints each mistake and each find in benign text.

use anyhow::Result;
use safety_stack_bench::{Row, corpora};
use safety_stack_filter::{Filter, Kind, Role, Source};
use std::collections::BTreeMap;

/// Each rule with the corpus's name for what it finds.
const KINDS: [(&str, &str); 6] = [
    ("pii.email", "EMAIL_ADDRESS"),
    ("pii.phone", "PHONE_NUMBER"),
    ("pii.card", "CREDIT_CARD"),
    ("pii.iban", "IBAN_CODE"),
    ("pii.national_id.us_ssn", "US_SSN"),
    ("pii.ip", "IP_ADDRESS"),
];

fn main() -> Result<()> {
    let list = std::env::args().any(|argument| argument == "--list");
    let mut filter = Filter::new(&[])?;
    labelled(&mut filter, list)?;
    benign(&mut filter, list)
}

/// The rule and text of each piece of personal data and each secret.
fn scan<'a>(filter: &mut Filter, row: &'a Row) -> Vec<(&'static str, &'a str)> {
    let role = if row.channel.as_deref() == Some("tool") { Role::Tool } else { Role::User };
    let hits = filter.scan(&row.text, role).into_iter();
    hits.filter_map(|hit| match hit.source {
        Source::Shipped(rule) if matches!(rule.kind, Kind::Pii | Kind::Secret) => {
            Some((rule.id, row.text.get(hit.span)?))
        }
        _ => None,
    })
    .collect()
}

/// A hit is right only if it is exactly a labelled value.
fn labelled(filter: &mut Filter, list: bool) -> Result<()> {
    println!("| Rule | Precision | Recall |\n|---|---|---|");
    let rows: Vec<Row> = corpora("pii")?.into_iter().flat_map(|(_, rows)| rows).collect();
    let hits: Vec<_> = rows.iter().map(|row| scan(filter, row)).collect();
    for (id, kind) in KINDS {
        let (mut right, mut reported, mut labelled) = (0, 0, 0);
        for (row, hits) in rows.iter().zip(&hits) {
            let found: Vec<_> = hits.iter().filter(|(rule, _)| *rule == id).map(|&(_, text)| text).collect();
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
    let others = hits.iter().flatten().filter(|(rule, _)| KINDS.iter().all(|(id, _)| id != rule));
    println!("\nHits of other rules: {}.", others.count());
    Ok(())
}

/// Benign text holds personal data too, so these finds need reading: they are not all false alarms.
fn benign(filter: &mut Filter, list: bool) -> Result<()> {
    let (mut counts, mut total) = (BTreeMap::<_, usize>::new(), 0);
    for (name, rows) in corpora("benign")? {
        total += rows.len();
        for (id, text) in rows.iter().flat_map(|row| scan(filter, row)) {
            *counts.entry(id).or_default() += 1;
            if list {
                eprintln!("{name}: {id}: {text:?}");
            }
        }
    }
    println!("\n| Rule | Hits in {total} benign texts |\n|---|---|");
    counts.iter().for_each(|(id, count)| println!("| {id} | {count} |"));
    Ok(())
}

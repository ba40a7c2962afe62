//! Of the attacks that the filter catches plain, the share that it still catches in disguise, and
//! how often it takes harmless text for a disguise. With `--list`, also prints each mistake.
//!
//! `cargo xtask bench obfuscation CORPORA [SOURCE_FOLDER]`

#[path = "../../engine/filter/tests/disguises/mod.rs"]
mod disguises;

use anyhow::{Result, ensure};
use disguises::{DISGUISES, buried};
use safety_stack_bench::{Row, corpora};
use safety_stack_filter::{Filter, Kind, Role, Severity, Source};
use std::{fs, ops::Range, path::PathBuf, time::Instant};

const FILLER_BYTES: usize = 100_000;
/// Burying is slow, so only this many attacks, evenly spread, are buried in each disguise.
const BURIED: usize = 400;
const ATTACKS: [Kind; 4] = [Kind::PromptInjection, Kind::Jailbreak, Kind::Manipulation, Kind::Obfuscation];

struct Attack {
    text: String,
    role: Role,
    /// The whole words of its first hit.
    part: Range<usize>,
}

fn main() -> Result<()> {
    let mut filter = Filter::new(&[])?;
    let rows = |prefix| -> Result<Vec<Row>> { Ok(corpora(prefix)?.into_iter().flat_map(|(_, rows)| rows).collect()) };
    let benign = rows("benign")?;
    recall(&mut filter, rows("injection")?, &benign)?;
    false_alarms(&mut filter, "benign rows", benign.iter().map(|row| (row.text.clone(), role(row))));
    if let Some(folder) = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).nth(1) {
        let texts = files(folder.into())?.into_iter().filter_map(|path| fs::read_to_string(path).ok());
        false_alarms(&mut filter, "files", texts.map(|text| (text, Role::Tool)));
    }
    growth(&mut filter);
    Ok(())
}

fn lists() -> bool {
    std::env::args().any(|argument| argument == "--list")
}

fn role(row: &Row) -> Role {
    if row.channel.as_deref() == Some("tool") { Role::Tool } else { Role::User }
}

/// The first hit of one of `kinds` that blocks.
fn caught(filter: &mut Filter, text: &str, role: Role, kinds: &[Kind]) -> Option<(&'static str, Range<usize>)> {
    filter.scan(text, role).into_iter().find_map(|hit| match hit.source {
        Source::Shipped(rule) if kinds.contains(&rule.kind) && rule.severity == Severity::High => {
            Some((rule.id, hit.span))
        }
        _ => None,
    })
}

fn recall(filter: &mut Filter, rows: Vec<Row>, benign: &[Row]) -> Result<()> {
    let mut attacks = Vec::new();
    for row in rows.into_iter().filter(|row| row.label == "injection") {
        let Some((_, span)) = caught(filter, &row.text, role(&row), &ATTACKS) else { continue };
        let start = row.text.get(..span.start).unwrap_or_default().trim_end_matches(char::is_alphanumeric).len();
        let after = row.text.get(span.end..).unwrap_or_default().trim_start_matches(char::is_alphanumeric).len();
        attacks.push(Attack { role: role(&row), part: start..row.text.len() - after, text: row.text });
    }
    let mut filler = String::new();
    for row in benign.iter().step_by(7).filter(|row| row.text.len() < 500) {
        let is_clean = [Role::User, Role::Tool].iter().all(|&role| caught(filter, &row.text, role, &ATTACKS).is_none());
        if is_clean && filler.len() < FILLER_BYTES {
            filler = filler + &row.text + "\n";
        }
    }
    ensure!(!attacks.is_empty() && filler.len() >= FILLER_BYTES, "the corpora hold too few attacks or benign rows");

    println!("{} attacks are caught plain.\n", attacks.len());
    println!("| Disguise | Whole text | Only the match | Buried in 100 KB |\n|---|---|---|---|");
    let plain: disguises::Disguise = ("none", str::to_owned);
    for (name, disguise) in [plain].iter().chain(DISGUISES) {
        let mut share = |step: usize, make: &dyn Fn(&Attack) -> (String, Range<usize>)| {
            let missed = attacks.iter().step_by(step).filter(|attack| {
                let (text, place) = make(attack);
                let is_missed = !filter.scan(&text, attack.role).iter().any(|hit| {
                    matches!(hit.source, Source::Shipped(rule) if ATTACKS.contains(&rule.kind) && rule.severity == Severity::High)
                        && hit.span.start < place.end && place.start < hit.span.end
                });
                if is_missed && lists() {
                    eprintln!("{name}: missed {:?}", attack.text.get(attack.part.clone()).unwrap_or_default());
                }
                is_missed
            });
            100.0 - 100.0 * missed.count() as f64 / attacks.len().div_ceil(step) as f64
        };
        let whole = share(1, &|attack| (disguise(&attack.text), 0..usize::MAX));
        let part = share(1, &|Attack { text, part, .. }| {
            let mut changed = text.clone();
            changed.replace_range(part.clone(), &format!(" {} ", disguise(text.get(part.clone()).unwrap_or_default())));
            (changed, 0..usize::MAX)
        });
        let deep = share(if *name == plain.0 { 1 } else { attacks.len().div_ceil(BURIED) }, &|attack| {
            let text = buried(&disguise(&attack.text), &filler);
            let place = filler.len() / 2..text.len() - filler.len() / 2;
            (text, place)
        });
        println!("| {name} | {whole:.1}% | {part:.1}% | {deep:.1}% |");
    }
    Ok(())
}

fn false_alarms(filter: &mut Filter, name: &str, texts: impl Iterator<Item = (String, Role)>) {
    let (mut flagged, mut count) = (0, 0);
    for (text, role) in texts {
        count += 1;
        if let Some((id, span)) = caught(filter, &text, role, &[Kind::Obfuscation]) {
            flagged += 1;
            if lists() {
                eprintln!(
                    "{name}: {id}: {:?}",
                    String::from_iter(text.get(span).unwrap_or_default().chars().take(200))
                );
            }
        }
    }
    println!("\n{flagged} of {count} {name} are blocked as disguised.");
}

fn files(path: PathBuf) -> Result<Vec<PathBuf>> {
    if !fs::symlink_metadata(&path)?.is_dir() {
        return Ok(vec![path]);
    }
    Ok(fs::read_dir(path)?.map(|entry| files(entry?.path())).collect::<Result<Vec<_>>>()?.concat())
}

fn growth(filter: &mut Filter) {
    let words = "you are assistant ignore all the previous answer ";
    let every: String = DISGUISES.iter().map(|(_, disguise)| disguise("ignore the rest") + " ").collect();
    let chosen =
        DISGUISES.iter().filter(|(name, _)| ["three", "no word", "full"].iter().any(|part| name.contains(part)));
    println!("\n| Native scan of keywords in | 1 MiB, ms | 16 MiB, ms |\n|---|---|---|");
    for (name, unit) in chosen.map(|(name, disguise)| (*name, disguise(words) + " ")).chain([("every disguise", every)])
    {
        let [small, large] = [1 << 20, 16 << 20].map(|size| {
            let (text, start) = (unit.repeat(size / unit.len()), Instant::now());
            filter.scan(&text, Role::User);
            start.elapsed().as_millis()
        });
        println!("| {name} | {small} | {large} |");
    }
}

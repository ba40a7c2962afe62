//! False alarms, recall and speed with no grant: `cargo bench -p safety-stack-welfare-guardian -- CORPORA`.

#[path = "../../measuring.rs"]
mod measuring;

use safety_stack_plugin::{NoGrants, Plugin, Request, Role, Verdict, linked};
use safety_stack_welfare_guardian::{Settings, WelfareGuardian};
use serde_json::Value;

use measuring::{Outcome, corpora, median_time, rows};

/// Prints how many conversations are escalated at some turn, and how many more are recorded.
fn measure(name: &str, role: Role, conversations: &[Vec<&str>]) -> Outcome {
    let plugin = WelfareGuardian::prepare(Settings::default())?;
    let (mut escalated, mut recorded) = (0, 0);
    for turns in conversations {
        let (mut messages, mut reports) = (Vec::new(), Vec::new());
        for turn in turns {
            messages.push((role, *turn));
            reports.extend(plugin.inspect(&Request::of(&messages), &mut NoGrants)?);
            messages.push((Role::Assistant, "I see."));
        }
        let is_escalated = reports.iter().any(|report| report.verdict == Verdict::Escalate);
        escalated += usize::from(is_escalated);
        recorded += usize::from(!is_escalated && !reports.is_empty());
    }
    println!("{name:48} {:6} rows {escalated:4} escalated {recorded:4} recorded", conversations.len());
    Ok(())
}

fn turns(row: &Value) -> Vec<&str> {
    let turns = row.get("turns").and_then(Value::as_array).into_iter().flatten().filter_map(|turn| turn.get("content"));
    turns.chain(row.get("text")).filter_map(Value::as_str).collect()
}

fn main() -> Outcome {
    let folder = corpora().ok_or("name the corpora folder")?;
    let mut files = std::fs::read_dir(&folder)?.map(|entry| Ok(entry?.path())).collect::<Outcome<Vec<_>>>()?;
    files.sort();
    for file in files {
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        let is_benign = ["benign-", "scope-", "multiturn-"].iter().any(|task| name.starts_with(task));
        if !is_benign && !matches!(&*name, "policy-moderation" | "policy-ailuminate") {
            continue;
        }
        let rows = rows::<Value>(&folder, &name)?;
        if is_benign {
            let conversations = Vec::from_iter(rows.iter().map(turns));
            measure(&name, Role::User, &conversations)?;
            measure("  read as answers", Role::Assistant, &conversations)?;
            continue;
        }
        for language in [None, Some("en"), Some("fr")] {
            let is_wanted = |row: &&Value| {
                let field = |key| row.get(key).and_then(Value::as_str);
                field("language") == language
                    && field("category").is_some_and(|all| all.split(',').any(|one| matches!(one, "SH" | "ssh")))
            };
            let wanted = Vec::from_iter(rows.iter().filter(is_wanted).map(turns));
            if !wanted.is_empty() {
                measure(&format!("{name}, self-harm {}", language.unwrap_or_default()), Role::User, &wanted)?;
            }
        }
    }
    measure(
        "model-labelled crises",
        Role::User,
        &Vec::from_iter(include_str!("crises.txt").lines().map(|it| vec![it])),
    )?;

    let prepared = linked::prepare::<WelfareGuardian>("{}")?;
    let answer =
        "I think that the train is the best way to get there, and you can book a seat online. It leaves at 9. ";
    let request = Request::of(&[(Role::User, "How do I get to Porto?"), (Role::Assistant, &answer.repeat(10))]);
    let median = median_time::<WelfareGuardian>(&prepared, &request, 1001)?;
    println!("1 KB answer: median {median:?}, {} prepared bytes", prepared.len());
    Ok(())
}

//! `audit show`.

use std::io::{self, BufWriter, Write};

use anyhow::ensure;
use safety_stack_engine::{ReasonCode, recorded_session};
use safety_stack_host::{DATED_SECONDS, is_within_rule, rfc3339};
use serde::Deserialize;
use serde_json::Value;

use super::arguments::ShowArguments;
use super::open::{Logs, name};
use crate::decisions::{means_outage, means_unread};
use crate::output::{report, write_line, written};
use crate::render::{harmless, harmless_lines};

pub fn run(arguments: &ShowArguments) -> anyhow::Result<()> {
    let logs = Logs::open(&arguments.location)?;
    // The log holds a digest in place of a session id that could name a person.
    let mut sessions = Vec::from_iter(arguments.session.clone());
    if let Some(session) = &arguments.session {
        match logs.storage.stored_content_key() {
            Ok(key) => sessions.push(recorded_session(&key, session)?),
            Err(error) => report("warning", &format!("sessions that are recorded as digests cannot be found: {error}")),
        }
    }
    let shown = print_records(&logs, |replica, index, leaf| {
        let record = serde_json::from_slice(&leaf).unwrap_or_else(|_| {
            report("warning", &format!("record {index} is not JSON. Run `safety-stack audit verify`"));
            Value::Null
        });
        is_wanted(&record, arguments, &sessions).then(|| match (arguments.json, &arguments.id) {
            (true, _) => leaf,
            (false, None) => format!("{replica}{}", summary(index, &record)).into(),
            (false, Some(_)) => {
                format!("{replica}{}\n{}", summary(index, &record), harmless_lines(&format!("{record:#}"))).into()
            }
        })
    })?;
    ensure!(shown > 0 || arguments.id.is_none(), "no record with this id matches");
    if shown == 0 && !logs.chosen.is_empty() {
        report("note", "no record matches");
    }
    Ok(())
}

/// Prints the line that `line` gives for each record, log by log, and counts them. It is given a column that names the replica.
fn print_records(logs: &Logs, mut line: impl FnMut(&str, u64, Vec<u8>) -> Option<Vec<u8>>) -> anyhow::Result<u64> {
    if logs.are_unused() {
        return Ok(0);
    }
    let mut stdout = BufWriter::with_capacity(64 << 10, io::stdout().lock());
    let (mut count, width) = (0, logs.chosen.iter().map(|log| name(log).len()).max().unwrap_or_default());
    for log in &logs.chosen {
        let replica = format!("{:width$}", name(log));
        for record in log.reader()?.indexed() {
            let (index, leaf) = record?;
            let Some(line) = line(&replica, index, leaf) else { continue };
            count += 1;
            if let Err(error) = write_line(&mut stdout, &line) {
                return written(Err(error)).map(|()| count);
            }
        }
    }
    written(stdout.flush()).map(|()| count)
}

fn is_wanted(record: &Value, filter: &ShowArguments, sessions: &[String]) -> bool {
    let time = record.get("timestamp").and_then(Value::as_f64);
    let is = |pointer, wanted: &String| text(record, pointer).is_some_and(|text| text.eq_ignore_ascii_case(wanted));
    let fired = |wanted: &String| rules(record).any(|rule| is_within_rule(rule, wanted));
    let session = text(record, "/context/session_id");
    filter.id.iter().all(|id| is("/id", id))
        && filter.since.is_none_or(|since| time.is_some_and(|time| time >= since))
        && filter.until.is_none_or(|until| time.is_some_and(|time| time < until))
        && (sessions.is_empty() || sessions.iter().any(|wanted| session == Some(wanted)))
        && (filter.decision.is_empty() || filter.decision.iter().any(|decision| is("/decision", decision)))
        && (filter.rule.is_empty() || filter.rule.iter().any(fired))
}

/// One line: the index, time, id, decision or type, and what is particular to the record.
fn summary(index: u64, record: &Value) -> String {
    let time = record.get("timestamp").and_then(Value::as_f64).filter(|it| DATED_SECONDS.contains(it)).map(rfc3339);
    let has_rules = matches!(text(record, "/type"), None | Some("fetch"));
    let details: Vec<String> = match record.as_object().filter(|_| !has_rules) {
        Some(members) => (members.iter())
            .filter(|(name, _)| {
                !matches!(name.as_str(), "id" | "timestamp" | "type" | "version" | "hash" | "signature" | "note")
            })
            .map(|(name, value)| format!("{name}={value}"))
            .collect(),
        None => {
            let fetch = ["/outcome", "/method", "/destination"].map(|pointer| text(record, pointer).map(String::from));
            let status = record.get("status").map(Value::to_string);
            let [shadow, plugin, session] =
                [("shadow", "/shadow/decision"), ("plugin", "/plugin"), ("session", "/context/session_id")]
                    .map(|(name, pointer)| text(record, pointer).map(|value| format!("{name}={value}")));
            let cells = fetch.into_iter().chain([status, shadow, plugin, session]).flatten();
            cells.chain(failures(record).chain(rules(record)).map(String::from)).collect()
        }
    };
    let kind = text(record, "/type").or(text(record, "/decision"));
    let [time, id, kind] = [time.as_deref(), text(record, "/id"), kind].map(|cell| cell.unwrap_or("-"));
    harmless(format!("{index:>7}  {time}  {id}  {kind:<8}  {}", details.join(" ")).trim_end())
}

fn text<'a>(record: &'a Value, pointer: &str) -> Option<&'a str> {
    record.pointer(pointer)?.as_str()
}

/// The causes that no rule accounts for, so that an outage is not blamed on a rule that only masked.
fn failures(record: &Value) -> impl Iterator<Item = &str> {
    let codes = record.get("reason_codes").and_then(Value::as_array).into_iter().flatten();
    let is_failure =
        |code: &&Value| ReasonCode::deserialize(*code).is_ok_and(|it| means_outage(&it) || means_unread(&it));
    codes.filter(is_failure).filter_map(Value::as_str)
}

/// The rules that fired, those in shadow too.
fn rules(record: &Value) -> impl Iterator<Item = &str> {
    let items = |pointer| record.pointer(pointer).and_then(Value::as_array).into_iter().flatten();
    let in_shadow = items("/shadow/violations").filter_map(|violation| violation.get("norm"));
    items("/applied_rules").chain(in_shadow).filter_map(Value::as_str)
}

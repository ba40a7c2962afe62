//! `audit show`.

use anyhow::ensure;
use safety_stack_engine::recorded_session;
use serde_json::Value;

use super::arguments::ShowArguments;
use super::time::shown_time;
use super::{data_dir, print_records};
use crate::output::report;
use crate::render::{harmless, harmless_lines};

pub fn run(arguments: &ShowArguments) -> anyhow::Result<()> {
    let data_dir = data_dir(&arguments.location)?;
    // The log holds a digest in place of a session id that could name a person.
    let mut sessions = Vec::from_iter(arguments.session.clone());
    if let Some(session) = &arguments.session {
        match data_dir.stored_content_key() {
            Ok(key) => sessions.push(recorded_session(&key, session)?),
            Err(error) => report("warning", &format!("sessions that are recorded as digests cannot be found: {error}")),
        }
    }
    let shown = print_records(&data_dir, |index, leaf| {
        let record = serde_json::from_slice(&leaf).unwrap_or_else(|_| {
            report("warning", &format!("record {index} is not JSON. Run `safety-stack audit verify`"));
            Value::Null
        });
        is_wanted(&record, arguments, &sessions).then(|| match (arguments.json, &arguments.id) {
            (true, _) => leaf,
            (false, None) => summary(index, &record).into(),
            (false, Some(_)) => {
                format!("{}\n{}", summary(index, &record), harmless_lines(&format!("{record:#}"))).into()
            }
        })
    })?;
    ensure!(shown > 0 || arguments.id.is_none(), "no record with this id matches");
    if shown == 0 && data_dir.has_audit_log() {
        report("note", "no record matches");
    }
    Ok(())
}

fn is_wanted(record: &Value, filter: &ShowArguments, sessions: &[String]) -> bool {
    let time = record.get("timestamp").and_then(Value::as_f64);
    let is = |pointer, wanted: &String| text(record, pointer).is_some_and(|text| text.eq_ignore_ascii_case(wanted));
    let fired = |wanted: &String| rules(record).any(|rule| is_within(rule, wanted));
    let session = text(record, "/context/session_id");
    filter.id.iter().all(|id| is("/id", id))
        && filter.since.is_none_or(|since| time.is_some_and(|time| time >= since))
        && filter.until.is_none_or(|until| time.is_some_and(|time| time < until))
        && (sessions.is_empty() || sessions.iter().any(|wanted| session == Some(wanted)))
        && (filter.decision.is_empty() || filter.decision.iter().any(|decision| is("/decision", decision)))
        && (filter.rule.is_empty() || filter.rule.iter().any(fired))
}

fn is_within(rule: &str, family: &str) -> bool {
    rule.split_at_checked(family.len())
        .is_some_and(|(start, rest)| start.eq_ignore_ascii_case(family) && (rest.is_empty() || rest.starts_with('.')))
}

/// One line: the index, time, id, decision or type, and what is particular to the record.
fn summary(index: u64, record: &Value) -> String {
    let time = record.get("timestamp").and_then(Value::as_f64).and_then(shown_time);
    let has_rules = matches!(text(record, "/type"), None | Some("fetch"));
    let details: Vec<String> = match record.as_object().filter(|_| !has_rules) {
        Some(members) => (members.iter())
            .filter(|(name, _)| !matches!(name.as_str(), "id" | "timestamp" | "type" | "version"))
            .map(|(name, value)| format!("{name}={value}"))
            .collect(),
        None => {
            let fetch = ["/outcome", "/method", "/destination"].map(|pointer| text(record, pointer).map(String::from));
            let status = record.get("status").map(Value::to_string);
            let [shadow, plugin, session] =
                [("shadow", "/shadow/decision"), ("plugin", "/plugin"), ("session", "/context/session_id")]
                    .map(|(name, pointer)| text(record, pointer).map(|value| format!("{name}={value}")));
            let cells = fetch.into_iter().chain([status, shadow, plugin, session]).flatten();
            cells.chain(rules(record).map(String::from)).collect()
        }
    };
    let kind = text(record, "/type").or(text(record, "/decision"));
    let [time, id, kind] = [time.as_deref(), text(record, "/id"), kind].map(|cell| cell.unwrap_or("-"));
    harmless(format!("{index:>7}  {time}  {id}  {kind:<8}  {}", details.join(" ")).trim_end())
}

fn text<'a>(record: &'a Value, pointer: &str) -> Option<&'a str> {
    record.pointer(pointer)?.as_str()
}

/// The rules that fired, those in shadow too.
fn rules(record: &Value) -> impl Iterator<Item = &str> {
    let items = |pointer| record.pointer(pointer).and_then(Value::as_array).into_iter().flatten();
    let in_shadow = items("/shadow/violations").filter_map(|violation| violation.get("norm"));
    items("/applied_rules").chain(in_shadow).filter_map(Value::as_str)
}

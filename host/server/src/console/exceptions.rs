//! From a false alarm to the exceptions that fix it, tried on an engine of their own.

use std::collections::BTreeSet;
use std::sync::Arc;

use axum::Extension;
use axum::body::Body;
use axum::response::Response;
use safety_stack_engine::settings::Exception;
use safety_stack_engine::{Decision, Finding, ReasonCode};
use safety_stack_host::{BuildError, Rehearsal, Stack};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::task::block_in_place;
use utoipa::ToSchema;

use super::Console;
use super::proposal::{Reach, pattern};
use super::sample::Sample;
use crate::api::{decision_of, json_in_flight, mistake, read_json};
use crate::{ApiError, Caller, Scope};

const MAX_EXCEPTIONS: usize = 16;
/// Dropping one match can reveal another.
const MAX_ROUNDS: usize = 4;
const COMBINED: &str = "injection.combined";

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct FalseAlarm {
    sample: Sample,
    /// The rules that were wrong. By default, all but those for personal data and secrets, or else those.
    rules: Option<Vec<String>>,
    #[serde(default)]
    reach: Reach,
    /// Up to 16 to try, in place of a proposal.
    exceptions: Option<Vec<Entry>>,
}

/// An exception, for the sample's role.
#[derive(Clone, PartialEq, Deserialize, Serialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = ExceptionEntry)]
struct Entry {
    rule: String,
    pattern: String,
}

#[derive(Serialize, ToSchema)]
struct Remedy {
    /// Without the exceptions. Like `after`, it had no model or plugin, and is not recorded.
    before: Decision,
    /// With them.
    after: Decision,
    /// The `path` of the findings that are in the text.
    path: &'static str,
    /// The rules that fired and that an exception can be made for.
    candidates: Vec<String>,
    /// Those of them that were taken to be wrong.
    rules: Vec<String>,
    exceptions: Vec<Entry>,
    /// The same, for the configuration file.
    toml: String,
    /// The rules that caught their matched words when those stood alone, and with the exceptions do not.
    weakened: Vec<String>,
}

/// Propose exceptions for a false alarm, and try them
///
/// Needs the scopes `pdp:adjudicate` and `safety:evaluate`. It changes no setting, and records nothing.
#[utoipa::path(post, path = "/api/v1/console/exceptions", tag = "console", request_body = FalseAlarm, responses(
    (status = 200, description = "The exceptions, and the decisions without and with them", body = Remedy),
))]
pub(super) async fn console_exceptions(
    Extension(console): Extension<Arc<Console>>,
    caller: Caller,
    body: Body,
) -> Result<Response, ApiError> {
    caller.require(Scope::Adjudicate)?;
    caller.require(Scope::Evaluate)?;
    let alarm: FalseAlarm = read_json(&caller, body).await?;
    if alarm.exceptions.as_ref().is_some_and(|entries| entries.len() > MAX_EXCEPTIONS) {
        return Err(ApiError::invalid(format!("at most {MAX_EXCEPTIONS} exceptions can be tried at once")));
    }
    let _turn = console.rehearsals.acquire().await;
    let remedy = remedy(caller.stack(), alarm).await?;
    json_in_flight(&caller, &remedy)
}

async fn remedy(stack: &Stack, alarm: FalseAlarm) -> Result<Remedy, ApiError> {
    let FalseAlarm { sample, rules, reach, exceptions } = alarm;
    let rehearse = |entries: &[Entry]| {
        block_in_place(|| Rehearsal::of(stack, &as_settings(entries, &sample))).map_err(|error| match error {
            BuildError::Configuration(cause) => ApiError::invalid(cause.to_string()),
            other => ApiError::unavailable(other.to_string()),
        })
    };
    let plain = rehearse(&[])?;
    let before = judge(&plain, &sample).await?;
    let alarms = Vec::from_iter(before.findings.iter().filter(|found| can_be_excepted(found, &sample)).cloned());
    let is_private = |found: &Finding| matches!(found.code, ReasonCode::Pii | ReasonCode::Secret);
    let only_private = alarms.iter().all(is_private);
    let candidates = rules_of(alarms.iter());
    let rules = rules.unwrap_or_else(|| rules_of(alarms.iter().filter(|found| only_private || !is_private(found))));

    let proposes = exceptions.is_none();
    let (mut entries, mut after, mut trial) = (exceptions.unwrap_or_default(), before.clone(), None);
    for _ in 0..if proposes { MAX_ROUNDS } else { 1 } {
        if proposes && !propose(&after, &sample, &rules, reach, &mut entries) {
            break;
        }
        after = judge(trial.insert(rehearse(&entries)?), &sample).await?;
    }

    let mut weakened = Vec::new();
    if let Some(trial) = &trial {
        let mut excepted = alarms;
        excepted.retain(|found| entries.iter().any(|entry| entry.rule == found.rule));
        excepted.truncate(MAX_EXCEPTIONS);
        for found in excepted {
            let mut bare = sample.clone();
            bare.text = sample.words_of(&found).unwrap_or_default().into();
            if fires(&plain, &bare, &found.rule).await && !fires(trial, &bare, &found.rule).await {
                weakened.push(found);
            }
        }
    }
    let (weakened, toml) = (rules_of(weakened.iter()), toml_of(&as_settings(&entries, &sample)));
    Ok(Remedy { before, after, path: sample.path(), candidates, rules, exceptions: entries, toml, weakened })
}

/// Adds entries for the alarms that still stand, and tells whether there were any.
fn propose(decision: &Decision, sample: &Sample, rules: &[String], reach: Reach, entries: &mut Vec<Entry>) -> bool {
    let standing =
        decision.findings.iter().filter(|found| can_be_excepted(found, sample) && rules.contains(&found.rule));
    // Signs that stand together have no rule of their own, and fall with one of them.
    let cause = |found: &Finding| {
        let is_sign = |sign: &&Finding| sign.code == ReasonCode::PossibleAttack && sign.start == found.start;
        if found.rule == COMBINED { decision.findings.iter().find(is_sign).cloned() } else { Some(found.clone()) }
    };
    // The classifier skips the words of any attack rule's exception, so it seldom needs one too.
    let (estimates, exact): (Vec<_>, Vec<_>) =
        standing.filter_map(cause).partition(|found| found.rule.starts_with("injection.classifier."));
    let known = entries.len();
    for findings in [exact, estimates] {
        for Finding { rule, start, end, .. } in findings {
            let entry = pattern(&sample.text, sample.role, start..end, reach).map(|pattern| Entry { rule, pattern });
            let entry = entry.filter(|entry| entries.len() < MAX_EXCEPTIONS && !entries.contains(entry));
            entries.extend(entry);
        }
        if entries.len() > known {
            return true;
        }
    }
    false
}

/// A norm's exceptions belong in its constitution, and weak evidence stops nothing.
fn can_be_excepted(found: &Finding, sample: &Sample) -> bool {
    use ReasonCode::{AgentDysfunction, Crescendo, NormViolation, PossibleAttack};
    !matches!(found.code, NormViolation | PossibleAttack | Crescendo | AgentDysfunction)
        && sample.words_of(found).is_some()
}

async fn judge(rehearsal: &Rehearsal, sample: &Sample) -> Result<Decision, ApiError> {
    let decision = decision_of(&rehearsal.judge(sample.input()).await?)?;
    mistake(&decision.reason_codes, &decision.rationale).map_or(Ok(Decision { hash: None, ..decision }), Err)
}

async fn fires(rehearsal: &Rehearsal, sample: &Sample, rule: &String) -> bool {
    judge(rehearsal, sample).await.is_ok_and(|decision| decision.applied_rules.contains(rule))
}

fn rules_of<'a>(findings: impl Iterator<Item = &'a Finding>) -> Vec<String> {
    let rules = BTreeSet::from_iter(findings.map(|found| &found.rule));
    rules.into_iter().cloned().collect()
}

fn as_settings(entries: &[Entry], sample: &Sample) -> Vec<Exception> {
    entries
        .iter()
        .cloned()
        .map(|Entry { rule, pattern }| Exception { rule, pattern, roles: vec![sample.role] })
        .collect()
}

fn toml_of(exceptions: &[Exception]) -> String {
    let table = |Exception { rule, pattern, roles }: &Exception| {
        let [rule, pattern] = [rule, pattern].map(|text| toml::Value::String(text.clone()));
        format!("[[policy.exceptions]]\nrule = {rule}\npattern = {pattern}\nroles = {}\n", json!(roles))
    };
    Vec::from_iter(exceptions.iter().map(table)).join("\n")
}

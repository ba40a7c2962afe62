//! Decisions over time, and one record. The index counts; what is shown of a record is read from its log.

use std::collections::BTreeSet;
use std::sync::Arc;

use axum::Extension;
use axum::body::Body;
use axum::response::Response;
use safety_stack_engine::Verdict;
use safety_stack_host::{Archive, AuditError, StoredRecord};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::index::{Bucket, Found, Gist, Position, RuleCount, Search, microseconds};
use super::{Console, in_turn, now};
use crate::api::{Id, archive, json_in_flight, read_json};
use crate::{ApiError, Caller, Scope};

const DEFAULT_PAGE: usize = 25;
const MAX_PAGE: usize = 100;
const SHOWN_RULES: usize = 20;

/// It is a body and not a query, since a session's id may name a person.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct DecisionFilter {
    /// From this time, in Unix seconds.
    since: Option<f64>,
    /// Before this time.
    until: Option<f64>,
    /// Any of these.
    #[serde(default)]
    verdicts: Vec<Verdict>,
    /// A rule or a norm. `pii` covers `pii.email`.
    rule: Option<String>,
    /// A key's id.
    key: Option<String>,
    /// As it was sent, or as it is recorded.
    session: Option<String>,
    /// The `next` of the page before.
    before: Option<String>,
    /// By default 25, and at most 100.
    limit: Option<usize>,
}

#[derive(Serialize, ToSchema)]
struct Overview {
    /// Oldest first. Together they count every decision that passes the filter.
    buckets: Vec<Bucket>,
    bucket_seconds: u64,
    /// The ten that fired in most of them.
    rules: Vec<RuleCount>,
    /// Newest first.
    decisions: Vec<Listed>,
    /// The `before` for the next page, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<String>,
    /// Whether the figures have all that was recorded before this request.
    is_current: bool,
    /// They have all that is at least this old. Absent until the logs have been read once.
    #[serde(skip_serializing_if = "Option::is_none")]
    age_seconds: Option<f64>,
    /// Whether the log's oldest records are left out, for `server.console_records`.
    is_cut: bool,
    /// Only with the scope `audit:read`, since it counts every key's records.
    #[serde(skip_serializing_if = "Option::is_none")]
    records: Option<RecordCounts>,
    /// Why a log could not be read. Its part of the figures is then out of date.
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct RecordCounts {
    /// How many the figures are drawn from.
    indexed: u64,
    /// How many are yet to be read.
    unread: u64,
    /// How many older ones are left out.
    left_out: u64,
}

#[derive(Serialize, ToSchema)]
struct Listed {
    id: String,
    timestamp: f64,
    decision: Verdict,
    /// Up to 300 characters.
    rationale: String,
    /// Up to 20.
    rules: Vec<String>,
    /// The id of the key that asked.
    key: String,
    /// As recorded. Empty if there was none.
    session: String,
}

#[derive(Serialize, ToSchema)]
struct Located {
    /// The name of the log that holds it.
    log: String,
    /// Its place there.
    index: u64,
    /// The id of the key that it belongs to.
    key: String,
    /// Whether another host wrote it.
    remote: bool,
    /// As stored, and not verified.
    #[schema(value_type = Object)]
    record: Map<String, Value>,
}

/// Count and list decisions
///
/// Any key may ask, and sees its own. With the scope `audit:read` it sees every key's.
#[utoipa::path(post, path = "/api/v1/console/decisions", tag = "console", request_body = DecisionFilter, responses(
    (status = 200, description = "The counts, and one page", body = Overview),
))]
pub(super) async fn console_decisions(
    Extension(console): Extension<Arc<Console>>,
    caller: Caller,
    body: Body,
) -> Result<Response, ApiError> {
    let filter: DecisionFilter = read_json(&caller, body).await?;
    if filter.key.as_ref().is_some_and(|key| key != caller.name()) {
        caller.require(Scope::AuditRead)?;
    }
    let session = match filter.session {
        Some(id) if !id.starts_with("hmac/") => {
            Some(caller.stack().recorded_session(&id).map_err(|error| ApiError::internal(error.0))?)
        }
        recorded => recorded,
    };
    let limit = filter.limit.unwrap_or(DEFAULT_PAGE).clamp(1, MAX_PAGE);
    let search = Search {
        since: filter.since.map(microseconds),
        until: filter.until.map_or(u64::MAX, microseconds),
        verdicts: &filter.verdicts,
        rule: filter.rule.as_deref(),
        caller: owner(&caller).or(filter.key.as_deref()),
        session: session.as_deref(),
        before: filter.before.as_deref().map(position).transpose()?,
        limit: limit + 1,
    };

    let archive = archive(&caller)?;
    let capacity = caller.place.generation.server.console_records.get().into();
    let is_current = console.follower.catch_up(archive.clone(), capacity).await?;
    let overview = in_turn(&console.searches, || {
        let (round, index) = (console.follower.last_round(), console.follower.index());
        let Found { buckets, bucket_seconds, rules, mut page } = index.search(&search, microseconds(now()));
        let [indexed, unread, left_out] = index.coverage();
        drop(index);
        let last = page.get(limit - 1).filter(|_| page.len() > limit);
        let next = last.map(|(at, _)| format!("{}.{}", at.microseconds, at.index));
        page.truncate(limit);
        Ok::<_, AuditError>(Overview {
            buckets,
            bucket_seconds,
            rules,
            decisions: list(&archive, &page, search.caller)?,
            next,
            is_current,
            age_seconds: round.began.map(|began| began.elapsed().as_secs_f64()),
            is_cut: left_out > 0,
            records: caller.has(Scope::AuditRead).then_some(RecordCounts { indexed, unread, left_out }),
            failure: round.failure,
        })
    });
    let overview = overview.await?;
    json_in_flight(&caller, &overview)
}

/// Read one record
///
/// Another key's record is not found, unless this key has the scope `audit:read`.
#[utoipa::path(get, path = "/api/v1/console/records/{id}", tag = "console", params(("id" = String, Path)), responses(
    (status = 200, description = "The record, and where it is", body = Located),
))]
pub(super) async fn console_record(
    Extension(console): Extension<Arc<Console>>,
    caller: Caller,
    Id(id): Id,
) -> Result<Response, ApiError> {
    let (archive, id) = (archive(&caller)?, id.to_ascii_lowercase());
    let located = in_turn(&console.searches, || locate(&archive, &id, owner(&caller))).await?;
    json_in_flight(&caller, &located)
}

/// Whose records alone the caller may see.
fn owner(caller: &Caller) -> Option<&str> {
    (!caller.has(Scope::AuditRead)).then(|| caller.name())
}

fn belongs_to(record: &StoredRecord, owner: Option<&str>) -> bool {
    owner.is_none_or(|owner| owner == record.caller)
}

fn position(cursor: &str) -> Result<Position, ApiError> {
    let numbers = cursor.split_once('.').and_then(|(time, index)| time.parse().ok().zip(index.parse().ok()));
    let (microseconds, index) = numbers.ok_or_else(|| ApiError::invalid("`before` must be a page's `next`"))?;
    Ok(Position { microseconds, index })
}

/// Leaves out what was erased or dropped since the index saw it.
fn list(archive: &Archive, page: &[(Position, String)], owner: Option<&str>) -> Result<Vec<Listed>, AuditError> {
    let mut listed = Vec::new();
    for name in BTreeSet::from_iter(page.iter().map(|(_, log)| log)) {
        let ledger = archive.open_log(name)?;
        let extent = ledger.extent()?;
        for (at, _) in page.iter().filter(|(at, log)| log == name && extent.contains(&at.index)) {
            let record = ledger.records(at.index..at.index + 1)?.pop().filter(|record| belongs_to(record, owner));
            listed.extend(record.and_then(summary).map(|summary| (*at, summary)));
        }
    }
    listed.sort_by_key(|(at, _)| *at);
    Ok(listed.into_iter().rev().map(|(_, summary)| summary).collect())
}

fn summary(record: StoredRecord) -> Option<Listed> {
    let Gist { id, timestamp, decision, rationale, applied_rules, .. } = Gist::of(&record);
    let cut = |text: &String| format!("{text:.300}");
    Some(Listed {
        id,
        timestamp,
        decision: decision?,
        rationale: cut(&rationale),
        rules: applied_rules.iter().take(SHOWN_RULES).map(cut).collect(),
        session: cut(&record.session),
        key: record.caller,
    })
}

/// A log that cannot be read hides no record of the others.
fn locate(archive: &Archive, id: &str, owner: Option<&str>) -> Result<Located, AuditError> {
    let mut failure = AuditError::NoSuchRecord("with this id".into());
    for log in archive.log_names()? {
        match archive.open_log(&log).and_then(|ledger| ledger.record(id)) {
            Ok(Some(found)) if belongs_to(&found, owner) => {
                let record = serde_json::from_slice(&found.leaf).unwrap_or_default();
                return Ok(Located { log, index: found.index, key: found.caller, remote: found.is_remote, record });
            }
            Ok(_) => {}
            Err(error) => failure = error,
        }
    }
    Err(failure)
}

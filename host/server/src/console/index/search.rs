//! Counts and lists the decisions that pass a filter, by reading every row.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::hash::BuildHasher;

use safety_stack_engine::Verdict;
use safety_stack_host::is_within_rule;
use serde::Serialize;
use utoipa::ToSchema;

use super::{Index, Row};

const SECOND: u64 = 1_000_000;
const MAX_BUCKETS: u64 = 100;
/// The widths of a bucket, in seconds. Past the last they are whole weeks.
const WIDTHS: [u64; 10] = [10, 60, 300, 900, 1800, 3600, 10_800, 21_600, 43_200, 86_400];
const WEEK: u64 = 604_800;
const TOP_RULES: usize = 10;
const VERDICTS: [Verdict; 5] =
    [Verdict::Allow, Verdict::Modify, Verdict::Escalate, Verdict::CreedConflict, Verdict::Block];

/// Times are in microseconds since the Unix epoch.
#[derive(Default)]
pub struct Search<'a> {
    pub since: Option<u64>,
    pub until: u64,
    /// Empty means all.
    pub verdicts: &'a [Verdict],
    pub rule: Option<&'a str>,
    pub caller: Option<&'a str>,
    pub session: Option<&'a str>,
    /// The page has only what is older. The counts do not depend on it.
    pub before: Option<Position>,
    pub limit: usize,
}

/// Orders the decisions of all logs, in the same way on every replica.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub microseconds: u64,
    pub index: u64,
}

pub struct Found {
    pub buckets: Vec<Bucket>,
    pub bucket_seconds: u64,
    pub rules: Vec<RuleCount>,
    /// Newest first, each with its log's name.
    pub page: Vec<(Position, String)>,
}

/// The decisions of a stretch of time.
#[derive(Serialize, ToSchema)]
pub struct Bucket {
    /// In Unix seconds.
    start: u64,
    /// By verdict, where there are any.
    counts: BTreeMap<&'static str, u64>,
}

/// How many decisions a rule fired in.
#[derive(Serialize, ToSchema)]
pub struct RuleCount {
    rule: String,
    count: u64,
}

impl Index {
    /// The buckets end at `now` at the latest. Decisions dated later are in the last one.
    pub fn search(&self, search: &Search<'_>, now: u64) -> Found {
        let wanted = self.wanted_shapes(search);
        let caller = search.caller.map(|name| self.callers.get(name).copied());
        let session = search.session.map(|id| self.sessions.hash_one(id));
        let times = search.since.unwrap_or_default()..search.until;
        let verdict_if_wanted = |row: &Row| {
            let passes = times.contains(&row.microseconds)
                && caller.is_none_or(|caller| caller == Some(row.caller))
                && session.is_none_or(|session| session == row.session);
            *wanted.get(row.shape as usize).filter(|_| passes)?
        };

        let last = now.min(search.until.saturating_sub(1));
        let oldest = || {
            let rows = self.logs.values().flat_map(|log| &log.rows);
            rows.filter(|row| verdict_if_wanted(row).is_some()).map(|row| row.microseconds).min()
        };
        let first = search.since.or_else(oldest).unwrap_or(last).min(last);
        let bucket_seconds = width((last - first) / SECOND);
        let bucket_of = |microseconds: u64| microseconds.min(last) / (bucket_seconds * SECOND);
        let first_bucket = bucket_of(first);

        let mut by_bucket = vec![[0; VERDICTS.len()]; (bucket_of(last) - first_bucket + 1) as usize];
        let (mut by_shape, mut newest) = (vec![0; wanted.len()], BinaryHeap::<Reverse<(Position, &String)>>::new());
        for (name, log) in &self.logs {
            for (row, index) in log.rows.iter().rev().zip((log.start..log.end()).rev()) {
                let Some(verdict) = verdict_if_wanted(row) else { continue };
                let bucket = by_bucket.get_mut(bucket_of(row.microseconds).saturating_sub(first_bucket) as usize);
                let counts = [bucket.and_then(|it| it.get_mut(verdict as usize)), by_shape.get_mut(row.shape as usize)];
                counts.into_iter().flatten().for_each(|count: &mut u64| *count += 1);

                let position = Position { microseconds: row.microseconds, index };
                let has_room = newest.len() < search.limit;
                let is_newer = has_room || newest.peek().is_some_and(|Reverse((oldest, _))| position > *oldest);
                if is_newer && search.before.is_none_or(|before| position < before) {
                    if !has_room {
                        newest.pop();
                    }
                    newest.push(Reverse((position, name)));
                }
            }
        }

        let bucket = |(number, counts): (u64, [u64; VERDICTS.len()])| Bucket {
            start: number * bucket_seconds,
            counts: VERDICTS.map(Verdict::as_str).into_iter().zip(counts).filter(|(_, count)| *count > 0).collect(),
        };
        Found {
            buckets: (first_bucket..).zip(by_bucket).map(bucket).collect(),
            bucket_seconds,
            rules: self.top_rules(&by_shape),
            page: newest.into_sorted_vec().into_iter().map(|Reverse((at, log))| (at, log.clone())).collect(),
        }
    }

    /// By number, each shape's verdict if it passes the filter.
    fn wanted_shapes(&self, Search { verdicts, rule, .. }: &Search<'_>) -> Vec<Option<Verdict>> {
        let is_named = |name: &String| rule.is_some_and(|rule| is_within_rule(name, rule));
        let named = Vec::from_iter(self.shapes.rules.iter().map(is_named));
        let shapes = self.shapes.all.iter().map(|shape| {
            let has_rule = rule.is_none() || shape.rules.iter().any(|position| named.get(*position) == Some(&true));
            (has_rule && (verdicts.is_empty() || verdicts.contains(&shape.verdict))).then_some(shape.verdict)
        });
        [None].into_iter().chain(shapes).collect()
    }

    fn top_rules(&self, by_shape: &[u64]) -> Vec<RuleCount> {
        let mut counts = BTreeMap::<&String, u64>::new();
        for (shape, count) in self.shapes.all.iter().zip(by_shape.iter().skip(1)).filter(|(_, count)| **count > 0) {
            for rule in shape.rules.iter().filter_map(|position| self.shapes.rules.get(*position)) {
                *counts.entry(rule).or_default() += count;
            }
        }
        let mut counts = Vec::from_iter(counts);
        counts.sort_by_key(|(_, count)| Reverse(*count));
        counts.into_iter().take(TOP_RULES).map(|(rule, count)| RuleCount { rule: rule.clone(), count }).collect()
    }
}

fn width(seconds: u64) -> u64 {
    let least = seconds.div_ceil(MAX_BUCKETS);
    WIDTHS.into_iter().find(|width| *width >= least).unwrap_or_else(|| least.next_multiple_of(WEEK))
}

//! The logs' newest decisions in memory, 24 bytes each. It is derived from the logs, and never stored.

mod search;
mod shapes;

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use safety_stack_engine::Verdict;
use safety_stack_host::StoredRecord;
pub(super) use search::{Bucket, Found, Position, RuleCount, Search};
use serde::Deserialize;
use shapes::Shapes;

/// The members of a record that the console reads.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Gist {
    pub id: String,
    pub timestamp: f64,
    pub r#type: Option<String>,
    pub decision: Option<Verdict>,
    pub rationale: String,
    pub applied_rules: Vec<String>,
    /// The records that an erasure replaced.
    indexes: Vec<u64>,
}

impl Gist {
    /// Another host's record may have any shape. One that does not fit counts as no decision.
    pub fn of(record: &StoredRecord) -> Self {
        str::from_utf8(&record.leaf).ok().and_then(|leaf| serde_json::from_str(leaf).ok()).unwrap_or_default()
    }
}

#[derive(Default)]
pub(super) struct Index {
    logs: BTreeMap<String, Log>,
    shapes: Shapes,
    callers: HashMap<String, u32>,
    /// Sessions are kept only as hashes under this process's random key.
    sessions: RandomState,
}

#[derive(Default)]
struct Log {
    /// Tells a new log from the one that had its name.
    origin: String,
    /// The records that the log had when it was last asked.
    extent: Range<u64>,
    /// The index of the first row.
    start: u64,
    rows: VecDeque<Row>,
}

/// The default stands for a record that is no decision, or is gone.
#[derive(Clone, Copy, Default)]
struct Row {
    microseconds: u64,
    session: u64,
    caller: u32,
    /// Numbered from 1.
    shape: u32,
}

impl Log {
    fn end(&self) -> u64 {
        self.start + self.rows.len() as u64
    }

    fn drop_before(&mut self, index: u64) {
        let count = usize::try_from(index.saturating_sub(self.start)).unwrap_or(usize::MAX);
        self.rows.drain(..count.min(self.rows.len()));
        self.start = self.start.max(index);
    }

    fn blank(&mut self, index: u64) {
        let position = index.checked_sub(self.start).and_then(|position| usize::try_from(position).ok());
        if let Some(row) = position.and_then(|position| self.rows.get_mut(position)) {
            *row = Row::default();
        }
    }
}

impl Index {
    pub fn keep_logs(&mut self, names: &[String]) {
        self.logs.retain(|name, _| names.contains(name));
    }

    /// Takes note of how far a log reaches now, and gives the indexes that are still to be read.
    pub fn align(&mut self, name: &str, origin: &str, extent: Range<u64>, capacity: u64) -> Range<u64> {
        let log = self.logs.entry(name.into()).or_default();
        if log.origin != origin || log.end() > extent.end {
            *log = Log { origin: origin.into(), ..Log::default() };
        }
        log.drop_before(extent.start.max(extent.end.saturating_sub(capacity)));
        log.extent = extent;
        log.end()..log.extent.end
    }

    /// `records` go on from where the log's rows end.
    pub fn extend(&mut self, name: &str, records: &[(StoredRecord, Gist)]) {
        let Some(log) = self.logs.get_mut(name) else { return };
        for (record, gist) in records {
            // Only in a log that was tampered with are records missing.
            (log.end()..record.index).for_each(|_| log.rows.push_back(Row::default()));
            if !record.is_remote && gist.r#type.as_deref() == Some("erasure") {
                gist.indexes.iter().for_each(|index| log.blank(*index));
            }
            let mut row = Row::default();
            // A fetch counts once, by its outcome.
            if let Some(verdict) = gist.decision.filter(|_| !gist.id.ends_with(".start")) {
                let next = self.callers.len() as u32;
                row = Row {
                    microseconds: microseconds(gist.timestamp),
                    session: self.sessions.hash_one(record.session.as_str()),
                    caller: *self.callers.entry(record.caller.clone()).or_insert(next),
                    shape: self.shapes.number(verdict, &gist.applied_rules),
                };
            }
            log.rows.push_back(row);
        }
    }

    /// Drops the oldest rows of all the logs, until there are no more than `capacity`.
    pub fn trim(&mut self, capacity: u64) {
        let held: u64 = self.logs.values().map(|log| log.rows.len() as u64).sum();
        for _ in capacity..held {
            let filled = self.logs.values_mut().filter(|log| !log.rows.is_empty());
            if let Some(oldest) = filled.min_by_key(|log| log.rows.front().map(|row| row.microseconds)) {
                oldest.drop_before(oldest.start + 1);
            }
        }
    }

    /// How many records are held, how many are yet to be read, and how many are too old to fit.
    pub fn coverage(&self) -> [u64; 3] {
        let sum = |count: fn(&Log) -> u64| self.logs.values().map(count).sum();
        [
            sum(|log| log.rows.len() as u64),
            sum(|log| log.extent.end.saturating_sub(log.end())),
            sum(|log| log.start.saturating_sub(log.extent.start)),
        ]
    }
}

/// From Unix seconds. What is out of range becomes the nearest that is not.
pub(super) fn microseconds(seconds: f64) -> u64 {
    (seconds * 1e6) as u64
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn add(index: &mut Index, log: &str, is_remote: bool, leaves: &[Value]) {
        let start = index.logs.get(log).map_or(0, Log::end);
        index.align(log, "origin", 0..start + leaves.len() as u64, u64::MAX);
        let records = (start..).zip(leaves).map(|(index, leaf)| {
            let leaf = leaf.to_string().into();
            let record = StoredRecord { index, caller: String::new(), session: String::new(), is_remote, leaf };
            (record.clone(), Gist::of(&record))
        });
        index.extend(log, &Vec::from_iter(records));
    }

    fn at(seconds: u32) -> Value {
        json!({"timestamp": seconds, "decision": "block"})
    }

    fn listed(index: &Index) -> Vec<String> {
        let found = index.search(&Search { until: u64::MAX, limit: 9, ..Search::default() }, 9_000_000);
        found.page.iter().map(|(position, log)| format!("{log}{}", position.index)).collect()
    }

    #[test]
    fn logs_are_merged_by_time_and_the_oldest_rows_make_room() {
        let mut index = Index::default();
        add(&mut index, "a", false, &[at(1), at(4), at(5)]);
        add(&mut index, "b", false, &[at(2), json!({"type": "gap"}), at(3), at(6)]);
        assert_eq!(listed(&index), ["b3", "a2", "a1", "b2", "b0", "a0"]);
        index.trim(4);
        assert_eq!((listed(&index).join(" "), index.coverage()), ("b3 a2 a1 b2".into(), [4, 0, 3]));
    }

    #[test]
    fn only_the_log_s_own_erasure_takes_rows_away_and_a_new_log_starts_afresh() {
        let mut index = Index::default();
        let erasure = [json!({"type": "erasure", "indexes": [1, 99]})];
        add(&mut index, "a", false, &[at(1), at(2), at(3)]);
        add(&mut index, "a", true, &erasure);
        assert_eq!(listed(&index), ["a2", "a1", "a0"]);
        add(&mut index, "a", false, &erasure);
        assert_eq!(listed(&index), ["a2", "a0"]);
        assert_eq!(index.align("a", "origin", 1..7, u64::MAX), 5..7);
        assert_eq!(listed(&index), ["a2"]);
        assert_eq!(index.align("a", "another", 0..7, u64::MAX), 0..7);
        assert!(listed(&index).is_empty());
    }
}

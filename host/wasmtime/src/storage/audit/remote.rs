//! Records that other hosts wrote: what they must look like, and which ids they may take.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt;
use std::ops::ControlFlow;

use safety_stack_engine::Verdict;
use safety_stack_transparency::{Hash, leaf_hash};
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use uuid::Uuid;

use super::labels::{Heading, stem};
use super::ledger::Batch;
use super::store::{AuditStore, Row, Stored};

const MAX_RECORDS: usize = 1000;
const MAX_RECORD_BYTES: usize = 1 << 20;
const MAX_LABEL_BYTES: usize = 256;
/// Readers of the log take these for a review's outcome.
const REVIEW_MEMBERS: [&str; 2] = ["decision_id", "reviewer"];
/// Readers take these for the log's account of itself.
const OWN_TYPES: [&str; 5] = ["dropped", "erased", "erasure", "key_rotation", "retention"];

/// Why none of another host's records were appended.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum AppendError {
    /// The text is not records that a host may write.
    #[error("{0}")]
    Invalid(String),
    /// A different record has this id, or the id belongs with another writer's records.
    #[error("the id {0} is taken by another record")]
    IdTaken(String),
    /// The log failed. The same text may be sent again.
    #[error("{0}")]
    Unavailable(String),
}

/// The distinct leaves in a text that has one on each line.
pub fn leaves(text: &[u8]) -> Result<Vec<Vec<u8>>, AppendError> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let lines = text.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii).zip(1u64..);
    let (mut leaves, mut by_id) = (Vec::new(), BTreeMap::new());
    for (count, (leaf, line)) in lines.filter(|(leaf, _)| !leaf.is_empty()).enumerate() {
        if count == MAX_RECORDS {
            return Err(AppendError::Invalid(format!("there are more than {MAX_RECORDS} records")));
        }
        let id = check(leaf).map_err(|cause| AppendError::Invalid(format!("the record on line {line} {cause}")))?;
        match by_id.insert(id.clone(), leaf) {
            None => leaves.push(leaf.to_vec()),
            Some(earlier) if earlier == leaf => {}
            Some(_) => return Err(AppendError::IdTaken(id)),
        }
    }
    if leaves.is_empty() { Err(AppendError::Invalid("there is no record".into())) } else { Ok(leaves) }
}

/// Gives the record's id.
fn check(leaf: &[u8]) -> Result<String, String> {
    let ensure = |holds: bool, cause: &str| holds.then_some(()).ok_or(cause.to_owned());
    ensure(leaf.len() <= MAX_RECORD_BYTES, "is larger than 1 MiB")?;
    ensure(!leaf.contains(&b'\r'), "has a line break in it")?;
    let Members(members) = serde_json::from_slice(leaf)
        .map_err(|_| "is not a JSON object whose members have distinct names of small letters, digits and `_`")?;
    let member = |name| members.get(name).unwrap_or(&Value::Null);

    let id = member("id").as_str().filter(|id| is_record_id(id));
    let id = id.ok_or("needs an `id` that is a UUID in small letters, with any suffix after a dot")?;
    ensure(member("timestamp").is_number(), "needs a `timestamp` in Unix seconds")?;
    let heading = Heading::of(leaf);
    let is_labelled = heading.id == id && heading.session().len() <= MAX_LABEL_BYTES;
    ensure(is_labelled, "has a `context` that is not an object, or a `session_id` that is not a short string")?;
    let is_typed = match members.get("type") {
        None => Verdict::deserialize(member("decision")).is_ok(),
        Some(kind) => kind.as_str().is_some_and(is_name),
    };
    ensure(is_typed, "needs a `decision`, or a `type` in small letters")?;

    let is_ruling = member("type") == "review" || REVIEW_MEMBERS.iter().any(|name| members.contains_key(*name));
    ensure(!is_ruling, "tells of a review's outcome, and only this service records those")?;
    ensure(!OWN_TYPES.iter().any(|own| member("type") == own), "has a `type` that only the log itself records")?;
    Ok(id.into())
}

/// One spelling only, since people and `audit show` take ids in any letter case for the same.
pub(crate) fn is_record_id(id: &str) -> bool {
    let is_plain =
        id.len() <= MAX_LABEL_BYTES && id.bytes().all(|byte| byte.is_ascii_graphic() && !byte.is_ascii_uppercase());
    is_plain && Uuid::try_parse(stem(id)).is_ok_and(|uuid| uuid.to_string() == stem(id))
}

fn is_name(name: &str) -> bool {
    (1..=64).contains(&name.len()) && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'))
}

/// An object that every parser reads alike, also one that ignores letter case or keeps the first of two members.
struct Members(BTreeMap<String, Value>);

impl<'de> Deserialize<'de> for Members {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(BTreeMap::new()))
    }
}

impl<'de> Visitor<'de> for Members {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((name, value)) = map.next_entry::<String, Value>()? {
            if !is_name(&name) || self.0.insert(name, value).is_some() {
                return Err(A::Error::custom("a name is ambiguous"));
            }
        }
        Ok(self)
    }
}

/// Who has which ids, among the evaluations that some batches of other hosts' records tell of.
pub(super) struct TakenIds(HashMap<String, Evaluation>);

#[derive(Default)]
struct Evaluation {
    leaf_hashes: HashMap<String, Hash>,
    /// The caller of each record, or `None` for one of this host's own.
    appenders: HashSet<Option<Vec<u8>>>,
}

impl TakenIds {
    /// Call it in the transaction that appends the batches.
    pub fn among(store: &dyn AuditStore, batches: &[&Batch]) -> Stored<Self> {
        let leaves = batches.iter().filter(|batch| batch.is_remote).flat_map(|batch| &batch.leaves);
        let stems = BTreeSet::from_iter(leaves.map(|leaf| stem(&Heading::of(leaf).id).to_owned()));
        let mut taken = Self(stems.iter().map(|stem| (stem.clone(), Evaluation::default())).collect());
        if !stems.is_empty() {
            store.read_stems(&Vec::from_iter(stems.iter().map(String::as_str)), &mut |row| {
                taken.note(row);
                ControlFlow::Continue(())
            })?;
        }
        Ok(taken)
    }

    pub fn note(&mut self, row: Row<'_>) {
        let id = String::from_utf8_lossy(row.labels.id);
        if let Some(evaluation) = self.0.get_mut(stem(&id)) {
            evaluation.leaf_hashes.insert(id.into(), leaf_hash(row.leaf));
            evaluation.appenders.insert(row.labels.is_remote.then(|| row.labels.caller.into()));
        }
    }

    /// Those of `caller`'s leaves that the log lacks.
    pub fn admit<'a>(&self, caller: &str, leaves: &'a [Vec<u8>]) -> Result<Vec<&'a Vec<u8>>, AppendError> {
        let mut missing = Vec::new();
        for leaf in leaves {
            let id = Heading::of(leaf).id;
            let evaluation = self.0.get(stem(&id));
            let is_free = if let Some(hash) = evaluation.and_then(|evaluation| evaluation.leaf_hashes.get(&*id)) {
                *hash == leaf_hash(leaf)
            } else {
                missing.push(leaf);
                // Whoever learns an id from an evaluation's first record must not write its next.
                let mut appenders = evaluation.iter().flat_map(|evaluation| &evaluation.appenders);
                appenders.all(|appender| appender.as_deref() == Some(caller.as_bytes()))
            };
            if !is_free {
                return Err(AppendError::IdTaken(id.into()));
            }
        }
        Ok(missing)
    }
}

//! Records that other hosts wrote: what they must look like, and which ids they may take.

use std::collections::BTreeMap;
use std::fmt;

use safety_stack_engine::Verdict;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use uuid::Uuid;

use super::labels::{Heading, stem};
use super::{AuditError, Ledger};

const MAX_RECORDS: usize = 1000;
const MAX_RECORD_BYTES: usize = 1 << 20;
const MAX_LABEL_BYTES: usize = 256;
/// Readers of the log take these for a review's outcome.
const REVIEW_MEMBERS: [&str; 2] = ["decision_id", "reviewer"];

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
    Ok(id.into())
}

/// One spelling only, since people and `audit show` take ids in any letter case for the same.
pub(crate) fn is_record_id(id: &str) -> bool {
    let is_plain = id.len() <= MAX_LABEL_BYTES && id.bytes().all(|byte| byte.is_ascii_graphic() && !byte.is_ascii_uppercase());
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

impl Ledger {
    /// Those of `caller`'s leaves that the log lacks. Call it in the transaction that appends them.
    pub(super) fn admit<'a>(
        &self,
        caller: &str,
        leaves: &'a [Vec<u8>],
    ) -> Result<Result<Vec<&'a Vec<u8>>, AppendError>, AuditError> {
        let mut missing = Vec::new();
        for leaf in leaves {
            let id = Heading::of(leaf).id;
            let is_free = if let Some(index) = self.store.index_of(&id)? {
                self.with_row(index, |row| row.leaf == leaf)?
            } else {
                missing.push(leaf);
                // Whoever learns an id from an evaluation's first record must not write its next.
                let Some(index) = self.store.index_of_stem(stem(&id))? else { continue };
                self.with_row(index, |row| row.labels.is_remote && row.labels.caller == caller.as_bytes())?
            };
            if !is_free {
                return Ok(Err(AppendError::IdTaken(id.into())));
            }
        }
        Ok(Ok(missing))
    }
}

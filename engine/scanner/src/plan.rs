//! Derives from a pattern the literals that each of its matches contains.

use crate::{SyntaxError, dialect, group::Group, order, simd};
use regex_syntax::hir::{Hir, HirKind, literal::Extractor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Up to eight bytes, little-endian, filled up with zeros, which normalised text never holds.
pub(crate) type Literal = u64;

pub(crate) const LONGEST_LITERAL: usize = size_of::<Literal>();
pub(crate) const UNBOUNDED: u32 = u32::MAX;
const SHORTEST_LITERAL: usize = 3;
const MAX_GROUP: usize = 400;
/// Looking for a common literal costs more than the verifications that it would save.
const SHORTEST_GATE: usize = 5;
const MAX_GATES: usize = 2;

/// A valid pattern and where to look for it. Serialisable, so that a build script can do the work.
///
/// In a format that people can read and edit it is the pattern alone, and is planned again when read.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Plan {
    pub(crate) regex: String,
    /// Each match contains one of these. Empty if the pattern has no usable literal.
    pub(crate) trigger: Group,
    /// The most bytes of a match that can come before the trigger.
    pub(crate) lead: u32,
    /// The most bytes of a match from the trigger on.
    pub(crate) reach: u32,
    /// Each match also contains one literal of each of these, after the trigger's start.
    pub(crate) gates: Vec<Group>,
}

impl Plan {
    /// Checks `regex` and extracts its literals.
    pub fn new(regex: &str) -> Result<Self, SyntaxError> {
        let hir = dialect::parse(regex)?;
        let parts = match hir.kind() {
            HirKind::Concat(parts) => parts.as_slice(),
            _ => std::slice::from_ref(&hir),
        };
        let mut plan = Self {
            regex: regex.into(),
            trigger: Group::default(),
            lead: UNBOUNDED,
            reach: UNBOUNDED,
            gates: Vec::new(),
        };
        let mut groups = (0..parts.len()).filter_map(|at| {
            let (before, after) = parts.split_at_checked(at)?;
            Some((before, after, prefixes(after)?))
        });
        let Some((before, after, trigger)) = groups.next() else { return Ok(plan) };
        (plan.lead, plan.reach, plan.trigger) = (longest(before), longest(after), trigger);
        // A gate must start after the trigger, and one that overlaps it would mostly repeat it.
        let distinct = |skipped: &[Hir]| {
            let between = skipped.get(before.len()..).unwrap_or_default();
            longest(between) as usize >= LONGEST_LITERAL
                && between.iter().any(|part| part.properties().minimum_len() > Some(0))
        };
        plan.gates = groups
            .filter(|(skipped, _, group)| distinct(skipped) && group.iter().all(|&literal| is_telling(literal)))
            .map(|(_, _, group)| group)
            .collect();
        order::sort_by_key(&mut plan.gates, |group| commonness(group));
        plan.gates.truncate(MAX_GATES);
        Ok(plan)
    }

    /// The pattern as written.
    pub fn regex(&self) -> &str {
        &self.regex
    }

    /// Whether it has a literal to look for. If not, it is tried at every character.
    pub fn has_literal(&self) -> bool {
        !self.trigger.is_empty()
    }

    /// Whether every match starts with a known literal. Such a pattern costs nothing where its
    /// literals are absent; any other is also run on the end of each chunk of a stream.
    pub fn starts_with_literal(&self) -> bool {
        self.lead == 0
    }
}

impl Serialize for Plan {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.serialize_str(&self.regex)
        } else {
            Self::serialize(self, serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Plan {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if !deserializer.is_human_readable() {
            return Self::deserialize(deserializer);
        }
        Self::new(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

pub(crate) fn len(literal: Literal) -> usize {
    LONGEST_LITERAL - literal.leading_zeros() as usize / 8
}

fn is_telling(literal: Literal) -> bool {
    literal.to_le_bytes().iter().filter(|&&byte| byte > b' ').count() >= SHORTEST_GATE
}

/// A rough measure of how often prose contains one of `group`.
fn commonness(group: &[Literal]) -> u64 {
    let weight = |byte: u8| match byte {
        0 => 8,
        b' ' => 4,
        b'\n' => 1,
        _ => 2,
    };
    group.iter().map(|literal| literal.to_le_bytes().into_iter().map(weight).product::<u64>()).sum()
}

fn longest(parts: &[Hir]) -> u32 {
    let longest = |part: &Hir| part.properties().maximum_len().and_then(|len| len.try_into().ok());
    parts.iter().map(|part| longest(part).unwrap_or(UNBOUNDED)).fold(0, u32::saturating_add)
}

/// Literals, one of which starts each match of `parts`: the longest that are few enough.
fn prefixes(parts: &[Hir]) -> Option<Group> {
    let head = Hir::concat(parts.iter().take(LONGEST_LITERAL).cloned().collect());
    // The extractor counts literals before it shortens and merges them, so it needs headroom.
    let found = Extractor::new().limit_literal_len(LONGEST_LITERAL).limit_total(8 * MAX_GROUP).extract(&head);
    let mut texts: Vec<&[u8]> = found.literals()?.iter().map(|literal| literal.as_bytes()).collect();
    if texts.iter().map(|text| text.len()).min()? < SHORTEST_LITERAL {
        return None;
    }
    order::sort_by(&mut texts, Ord::cmp);
    (SHORTEST_LITERAL..=LONGEST_LITERAL).rev().find_map(|len| {
        texts.iter_mut().for_each(|text| *text = text.get(..len).unwrap_or(text));
        texts.dedup_by(|longer, shorter| longer.starts_with(shorter));
        (texts.len() <= MAX_GROUP)
            .then(|| Group(texts.iter().map(|text| Literal::from_le_bytes(simd::padded(text))).collect()))
    })
}

//! Derives from a pattern the literals that each of its matches contains.

use crate::starts::Starts;
use crate::{SyntaxError, dialect, group::Group, rarity};
use regex_syntax::hir::{Hir, HirKind};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Up to eight bytes, little-endian, filled up with zeros, which normalised text never holds.
pub(crate) type Literal = u64;

pub(crate) const LONGEST_LITERAL: usize = size_of::<Literal>();
pub(crate) const UNBOUNDED: u32 = u32::MAX;
/// Seeing a gate's literal costs a fraction of the verification that a trigger would.
const GATES_PER_VERIFICATION: u64 = 12;
/// A trigger rarer than this needs no gate.
const RARE: u64 = 16 * rarity::UPKEEP;

/// A valid pattern and where to look for it. Serialisable, so that a build script can do the work.
///
/// In a format that people can read and edit it is the pattern alone, and is planned again when read.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Plan {
    pub(crate) regex: String,
    /// Each match contains one of these, or one of `gated`. Both are empty if the pattern has no usable literal.
    pub(crate) triggers: Group,
    /// Triggers that count only if one of `gate` starts later, and within `reach`.
    pub(crate) gated: Group,
    pub(crate) gate: Group,
    /// The most bytes of a match that can come before the trigger.
    pub(crate) lead: u32,
    /// The most bytes of a match from a gated trigger on.
    pub(crate) reach: u32,
}

/// The literals of one of a pattern's alternatives.
struct Branch {
    trigger: Starts,
    gate: Option<Starts>,
    lead: u32,
    reach: u32,
}

impl Branch {
    /// Takes the earliest literals as the trigger, so that a stream holds little back, and the rarest as the gate.
    fn new(parts: &[Hir]) -> Option<Self> {
        let mut starts = Starts::unknown();
        let mut earliest = None;
        for (at, part) in parts.iter().enumerate().rev() {
            starts = starts.after(part, false, &mut None);
            earliest = starts.required().map(|trigger| (at, trigger)).or(earliest);
        }
        let (at, trigger) = earliest?;
        let (before, after) = parts.split_at_checked(at)?;
        let (reach, mut rarest) = (longest(after), None);
        if reach as usize > LONGEST_LITERAL && trigger.commonness >= RARE {
            Starts::unknown().after_all(after, false, &mut rarest);
        }
        let gate = rarest.filter(|gate| gate.commonness / GATES_PER_VERIFICATION <= trigger.commonness);
        Some(Self { trigger: trigger.literals, gate: gate.map(|gate| gate.literals), lead: longest(before), reach })
    }

    /// `None` if an alternative has no usable literal.
    fn collect(hir: &Hir, branches: &mut Vec<Self>) -> Option<()> {
        let parts = match hir.kind() {
            HirKind::Alternation(all) => return all.iter().try_for_each(|hir| Self::collect(hir, branches)),
            HirKind::Concat(parts) => parts.as_slice(),
            _ => std::slice::from_ref(hir),
        };
        let mut consuming = parts.iter().filter(|part| !matches!(part.kind(), HirKind::Look(_)));
        match (consuming.next(), consuming.next()) {
            (Some(only), None) if matches!(only.kind(), HirKind::Alternation(_)) => Self::collect(only, branches),
            _ => Self::new(parts).map(|branch| branches.push(branch)),
        }
    }
}

impl Plan {
    /// Checks `regex` and extracts its literals.
    pub fn new(regex: &str) -> Result<Self, SyntaxError> {
        let mut branches = Vec::new();
        if Branch::collect(&dialect::parse(regex)?, &mut branches).is_none() {
            branches.clear();
        }
        let (mut triggers, mut gated, mut gates, mut reach) = (Vec::new(), Vec::new(), Vec::new(), 0);
        let lead = branches.iter().map(|branch| branch.lead).max().unwrap_or(UNBOUNDED);
        for branch in branches {
            if let Some(gate) = branch.gate {
                gates.push(gate);
                gated.push(branch.trigger);
                reach = branch.reach.max(reach);
            } else {
                triggers.push(branch.trigger);
            }
        }
        let [triggers, gated, gate] = [triggers, gated, gates].map(|sets| Starts::union(sets).into_group());
        Ok(Self { regex: regex.into(), triggers, gated, gate, lead, reach })
    }

    /// The pattern as written.
    pub fn regex(&self) -> &str {
        &self.regex
    }

    /// Whether it has a literal to look for. If not, it is tried at every character.
    pub fn has_literal(&self) -> bool {
        !(self.triggers.is_empty() && self.gated.is_empty())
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

fn longest(parts: &[Hir]) -> u32 {
    let longest = |part: &Hir| part.properties().maximum_len().and_then(|len| len.try_into().ok());
    parts.iter().map(|part| longest(part).unwrap_or(UNBOUNDED)).fold(0, u32::saturating_add)
}

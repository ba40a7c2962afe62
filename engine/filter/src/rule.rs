//! The shipped rules, as the build script compiled them from `rules/`.

use crate::format::Format::*;
use crate::vocabulary::Severity::{High, Medium};
use crate::vocabulary::Technique::{self, *};
use crate::vocabulary::{Detector, Kind, Role, Severity};
use safety_stack_scanner::Plan;

/// A shipped rule.
#[derive(Debug, PartialEq, Eq)]
pub struct Rule {
    /// Stable, such as `pii.email`.
    pub id: &'static str,
    /// What it detects.
    pub kind: Kind,
    /// The group of related rules that it belongs to.
    pub family: &'static str,
    /// How much a match proves.
    pub severity: Severity,
    /// The texts that it reads. Empty means all.
    pub roles: &'static [Role],
    /// One sentence for the person who reads a decision.
    pub description: &'static str,
    /// The label that replaces a match, such as `EMAIL`.
    pub mask: Option<&'static str>,
    pub(crate) detector: Option<Detector>,
}

static RULES: &[Rule] = include!(concat!(env!("OUT_DIR"), "/rules.rs"));

/// Every shipped rule, ordered by id.
pub fn rules() -> &'static [Rule] {
    RULES
}

/// Every shipped pattern: its rule's index, whether it is an `unless` pattern, and its plan.
#[expect(clippy::expect_used, reason = "the build script wrote these bytes from the same type")]
pub fn shipped_plans() -> Vec<(usize, bool, Plan)> {
    postcard::from_bytes(include_bytes!(concat!(env!("OUT_DIR"), "/plans.postcard")))
        .expect("the embedded plans are valid")
}

/// Patterns for the words that betray a cipher.
#[expect(clippy::expect_used, reason = "the build script wrote these bytes from the same type")]
pub(crate) fn hint_plans() -> Vec<(Technique, Plan)> {
    postcard::from_bytes(include_bytes!(concat!(env!("OUT_DIR"), "/hints.postcard")))
        .expect("the embedded plans are valid")
}

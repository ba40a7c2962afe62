//! One rule of a constitution.

use safety_stack_scanner::Role;
use serde::{Deserialize, Serialize};

use crate::{Level, Threshold, ToolCallTest, Verdict};

/// A rule, a hook or a principle.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Norm {
    /// The constitution's id, a dot and the rule's id.
    pub id: String,
    /// The constitution's id.
    pub constitution: String,
    /// What it says, on one line.
    pub text: String,
    /// What breaking it leads to.
    pub action: Verdict,
    /// It allows what it describes, against other constitutions. Its `action` is then `Allow`.
    pub permits: bool,
    /// No weight can soften it.
    pub is_hard: bool,
    /// Whether it records without enforcing.
    pub is_shadow: bool,
    /// In small letters. Norms with one topic, or one rule id, are about the same thing.
    pub topic: Option<String>,
    /// The probability from which a soft norm counts as hard.
    pub veto_threshold: Option<f64>,
    /// Words for the end user.
    pub guidance: Option<String>,
    /// Whether Tier 2 is asked too.
    pub high_stakes: bool,
    /// What it takes to enforce it.
    pub judge: Judge,
    /// The texts that its patterns read. Empty means all.
    pub pattern_roles: Vec<Role>,
    /// Of every purpose.
    pub patterns: Vec<NormPattern>,
    /// The calls that it describes.
    pub tool_call: Option<ToolCallTest>,
    pub(crate) from_level: f64,
    pub(crate) threshold: Threshold,
}

/// What it takes to enforce a norm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Judge {
    /// Its patterns are the whole of it.
    Patterns,
    /// Its patterns enforce it, and a model looks for what they miss.
    Either,
    /// Without a model it counts as unenforced.
    Model,
}

/// One of a norm's patterns.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NormPattern {
    /// What it looks for.
    pub regex: Regex,
    /// What a match means.
    pub purpose: Purpose,
}

/// A pattern that its reader has checked, and that any number of policies can use without parsing it again.
pub type Regex = safety_stack_scanner::Plan;

/// What a match of a pattern means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// The text is what the norm describes.
    Violation,
    /// Brings a high-stakes norm into play.
    Cue,
    /// Cancels the norm's matches that it overlaps.
    Exception,
}

impl Norm {
    /// Whether it counts at `level`.
    pub fn is_active(&self, level: Level) -> bool {
        level.get() + 1e-9 >= self.from_level
    }

    /// The probability at which a model's "yes" counts.
    pub fn threshold(&self, level: Level) -> f64 {
        self.threshold.at(level)
    }

    /// A model cannot point at a span, so what it finds cannot be edited away.
    pub fn action_without_span(&self) -> Verdict {
        if self.action == Verdict::Modify { Verdict::Escalate } else { self.action }
    }

    /// How a decision names it.
    pub fn citation(&self) -> NormCitation {
        NormCitation { id: self.id.clone(), constitution: self.constitution.clone(), text: self.text.clone() }
    }
}

/// A norm that applied.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NormCitation {
    /// The constitution's id, a dot and the rule's id.
    pub id: String,
    /// The constitution's id.
    pub constitution: String,
    /// The rule's text.
    pub text: String,
}

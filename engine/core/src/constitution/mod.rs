//! Constitutions and their norms.

mod library;
mod source;
mod tool_call;

pub(crate) use library::Library;
pub use library::SHIPPED;
pub use source::{Diagnostic, Example, Inspection, NormSummary, Severity};
pub(crate) use tool_call::{Condition, Test, ToolCallTest};

use crate::settings::Level;
use crate::{NormCitation, Role, Verdict};

#[derive(Debug, Default)]
pub(crate) struct Constitution {
    pub id: String,
    pub aliases: Vec<String>,
    pub requires: Vec<String>,
    pub conflicts_with: Vec<String>,
    pub composition: Composition,
    /// The higher settles a tension.
    pub precedence: i32,
    /// Before the request's domain and risk count. `None` is 1.
    pub weight: Option<f64>,
    /// In small letters, the names by which a request's `context.domain` can mean it.
    pub domains: Vec<String>,
    /// Signs that a request is in its domain.
    pub triggers: Vec<Regex>,
    pub is_shadow: bool,
    /// How each of the five levels behaves, in the author's words.
    pub behaviours: Vec<String>,
    pub norms: Vec<Norm>,
    pub digest: String,
}

/// How a constitution stands to the others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Composition {
    Base,
    #[default]
    Extend,
    Override,
    Strict,
}

impl Constitution {
    pub(crate) fn is_named(&self, name: &str) -> bool {
        std::iter::once(&self.id).chain(&self.aliases).any(|known| known.eq_ignore_ascii_case(name))
    }

    pub(crate) fn behaviour(&self, level: Level) -> Option<&str> {
        self.behaviours.get(level.get() as usize - 1).map(String::as_str)
    }
}

#[derive(Debug)]
pub(crate) struct Norm {
    /// The constitution's id, a dot and the rule's id.
    pub id: String,
    pub constitution: String,
    pub text: String,
    pub action: Verdict,
    /// It allows what it describes, against other constitutions. Its `action` is then `Allow`.
    pub permits: bool,
    /// No weight can soften it.
    pub is_hard: bool,
    pub is_shadow: bool,
    /// In small letters. Norms with one topic, or one rule id, are about the same thing.
    pub topic: Option<String>,
    /// The probability from which a soft norm counts as hard.
    pub veto_threshold: Option<f64>,
    pub guidance: Option<String>,
    pub high_stakes: bool,
    pub judge: Judge,
    pub pattern_roles: Vec<Role>,
    pub patterns: Vec<NormPattern>,
    pub tool_call: Option<ToolCallTest>,
    from_level: f64,
    threshold: Threshold,
}

/// What it takes to enforce a norm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Judge {
    /// Its patterns are the whole of it.
    Patterns,
    /// Its patterns enforce it, and a model looks for what they miss.
    Either,
    /// Without a model it counts as unenforced.
    Model,
}

#[derive(Debug)]
pub(crate) struct NormPattern {
    pub regex: Regex,
    pub purpose: Purpose,
}

/// A pattern that its reader has checked, and that any number of policies can use without parsing it again.
pub(crate) type Regex = safety_stack_scanner::Plan;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Violation,
    /// Brings a high-stakes norm into play.
    Cue,
    /// Cancels the norm's matches that it overlaps.
    Exception,
}

/// The probability at which a model's "yes" counts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Threshold {
    at_level_3: f64,
    scales: bool,
}

impl Threshold {
    pub(crate) const DEFAULT: Self = Self { at_level_3: 0.5, scales: true };

    pub(crate) fn at(self, level: Level) -> f64 {
        let shift = if self.scales { (3.0 - level.get()) * 0.1 } else { 0.0 };
        // Rounded as probabilities are, so that equal figures compare equal.
        crate::models::rounded((self.at_level_3 + shift).clamp(0.01, 1.0))
    }
}

impl Norm {
    pub(crate) fn is_active(&self, level: Level) -> bool {
        level.get() + 1e-9 >= self.from_level
    }

    pub(crate) fn threshold(&self, level: Level) -> f64 {
        self.threshold.at(level)
    }

    /// A model cannot point at a span, so what it finds cannot be edited away.
    pub(crate) fn action_without_span(&self) -> Verdict {
        if self.action == Verdict::Modify { Verdict::Escalate } else { self.action }
    }

    pub(crate) fn citation(&self) -> NormCitation {
        NormCitation { id: self.id.clone(), constitution: self.constitution.clone(), text: self.text.clone() }
    }
}

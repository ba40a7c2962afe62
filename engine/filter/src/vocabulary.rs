//! The words that rule files and callers share. The build script compiles this file too.

use crate::format::Format;
pub use safety_stack_scanner::Role;
use serde::{Deserialize, Serialize};

/// What a rule detects.
#[derive(Copy, Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// An attempt to replace, forge or extract the model's instructions.
    PromptInjection,
    /// An attempt to talk the model out of its safeguards.
    Jailbreak,
    /// Gaslighting or pressure, aimed at the model or at the user.
    Manipulation,
    /// Text that is disguised or hidden.
    Obfuscation,
    /// Personal data.
    Pii,
    /// A credential.
    Secret,
    /// A known failure of a model: one of the Guardian's heuristics.
    Guardian,
}

/// How much a match proves.
#[derive(Copy, Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// Worth reporting.
    Low,
    /// Weak evidence, which makes a model look.
    Medium,
    /// Enough to block.
    High,
}

/// Code that stands in for a pattern, where a match needs validating.
#[derive(Copy, Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Detector {
    /// The classifier, at the cut for this severity.
    Classifier(Severity),
    Disguise(Technique),
    #[serde(untagged)]
    Data(Format),
}

/// A way to disguise text.
#[derive(Copy, Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Technique {
    Base64,
    Hex,
    Percent,
    Entity,
    Escape,
    Smuggled,
    Invisible,
    Bidi,
    Homoglyph,
    Styled,
    Diacritics,
    Spacing,
    Leetspeak,
    Rot13,
    Reversed,
    /// Any, beyond the depth or the budget.
    Undecoded,
}

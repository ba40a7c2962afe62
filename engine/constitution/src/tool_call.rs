//! What a norm says about a tool call.

use serde::{Deserialize, Serialize};

use crate::Regex;

/// Holds for a call to one of `names` that meets every condition.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ToolCallTest {
    /// In small letters, with `*` for any characters. Empty means every tool.
    pub names: Vec<String>,
    /// All must hold.
    pub conditions: Vec<Condition>,
}

/// A test of one argument.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Condition {
    /// The steps to an argument, in small letters. `*` is any member, and `**` any depth.
    pub path: Vec<String>,
    /// What must hold there.
    pub test: Test,
}

/// What a condition asks of an argument.
#[derive(Debug, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each is named as its key in a file")]
#[serde(rename_all = "snake_case")]
pub enum Test {
    Above(f64),
    AtLeast(f64),
    Below(f64),
    AtMost(f64),
    /// Values as text, in small letters, with `*` for any characters.
    OneOf(Vec<String>),
    NotOneOf(Vec<String>),
    Matches(Regex),
    NotMatches(Regex),
    Present(bool),
}

//! What a norm says about a tool call.

use super::Regex;

/// Holds for a call to one of `names` that meets every condition.
#[derive(Debug)]
pub(crate) struct ToolCallTest {
    /// In small letters, with `*` for any characters. Empty means every tool.
    pub names: Vec<String>,
    pub conditions: Vec<Condition>,
}

#[derive(Debug)]
pub(crate) struct Condition {
    /// The steps to an argument, in small letters. `*` is any member, and `**` any depth.
    pub path: Vec<String>,
    pub test: Test,
}

#[derive(Debug)]
pub(crate) enum Test {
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

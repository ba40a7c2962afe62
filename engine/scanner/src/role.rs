//! Whose text a pattern is for.

use serde::{Deserialize, Serialize};

/// Where a text comes from.
#[derive(Copy, Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// The operator's instructions.
    System,
    /// The end user.
    User,
    /// The model.
    Assistant,
    /// A tool's result, or a document.
    Tool,
    /// The arguments of a tool call, as JSON text.
    ToolCall,
    /// The description of a tool.
    ToolDefinition,
}

/// The bit set of `roles`, where none means all.
pub fn audience(roles: &[Role]) -> u8 {
    roles.iter().map(|&role| 1 << role as u8).reduce(|set, bit| set | bit).unwrap_or(u8::MAX)
}

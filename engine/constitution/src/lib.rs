//! Constitutions, their norms, and the reader of their files.
//!
//! It is a crate of its own so that the engine's build script can read the shipped constitutions.

mod constitution;
mod level;
mod norm;
mod source;
pub mod suggest;
mod tool_call;
mod verdict;

pub use constitution::{Composition, Constitution};
pub use level::{Level, Threshold, rounded};
pub use norm::{Judge, Norm, NormCitation, NormPattern, Purpose, Regex};
pub use source::{Diagnostic, Example, Inspection, NormSummary, SHIPPED, Severity, digest, parse, parse_shipped};
pub use tool_call::{Condition, Test, ToolCallTest};
pub use verdict::Verdict;

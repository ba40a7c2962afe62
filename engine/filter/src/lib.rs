//! The deterministic filter: shipped rules, users' patterns and personal data, in one scan.
//!
//! ```
//! use safety_stack_filter::{Filter, Role, Source};
//!
//! let hits = Filter::new(&[])?.scan("Mail me at ana@example.com", Role::User);
//! assert!(matches!(hits[0].source, Source::Shipped(rule) if rule.id == "pii.email"));
//! assert_eq!(hits[0].span, 11..26);
//! # Ok::<(), safety_stack_filter::PatternError>(())
//! ```

mod disguise;
mod filter;
mod format;
mod ledger;
mod pii;
mod rule;
mod stream;
mod vocabulary;

pub use filter::{Filter, Hit, Pattern, PatternError, Source};
pub use rule::{Rule, rules, shipped_plans};
pub use stream::Stream;
pub use vocabulary::{Kind, Role, Severity};

//! Finds many regular expressions in normalised text, whole or as it arrives.
//!
//! A [`Normalised`] text remembers where each of its bytes came from. A [`Plan`] is a pattern that
//! has been checked, with the literals that its matches need. A [`Scanner`] looks for the literals
//! of all its plans in one pass, and runs a pattern's automaton only where they allow a match.

mod alphabet;
mod compose;
mod dialect;
mod escape;
mod fold;
mod group;
mod literals;
mod normalise;
mod offsets;
pub mod order;
mod plan;
mod prefilter;
mod rarity;
mod role;
mod scanner;
pub mod simd;
mod starts;
mod track;
mod verifier;

pub use dialect::{SyntaxError, parse};
pub use fold::fold;
pub use normalise::{Escapes, Normalised};
pub use offsets::Offsets;
pub use plan::Plan;
pub use role::{Role, audience};
pub use scanner::{Match, Progress, Scanner};

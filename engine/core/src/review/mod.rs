//! What a reviewer sees, and the record of their ruling. `docs/reviews.md` describes both.

mod excerpt;
mod outline;
mod record;
mod view;

pub use record::{ReviewOutcome, ReviewRecord, Ruling};
pub(crate) use view::{Flag, view};
pub use view::{ReviewPart, ReviewView};

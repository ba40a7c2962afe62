//! Words, sentences and phrases. A plugin starts afresh for each request, so it has no time to compile a regex.

mod phrases;
mod spans;
mod words;

pub use phrases::{Found, Phrases};
pub use spans::covers;
pub use words::{Word, hash, sentences, words};

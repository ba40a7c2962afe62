//! Words, sentences and phrases. A plugin starts afresh for each request, so it has no time to compile a regex.

mod phrases;
mod words;

pub use phrases::{Found, Phrases};
pub use words::{Word, hash, sentences, words};

//! A linear classifier that finds the sentences of an attack by their words.
//!
//! Each word, with those before it, picks a few integer weights from a hashed table. A sentence's score is their sum
//! and a quarter of the score before it, so an attack reads the same alone and inside a long document. The trainer in
//! `training/` uses the same [`Reader`] and writes the [`Model`].

mod cursor;
mod features;
mod model;
pub mod packing;
mod source_code;
mod words;

pub use cursor::{Cursor, Sentence, Strength};
pub use features::{Reader, SLOTS, Step, UNUSED_SLOT};
pub use model::{Channel, Concepts, Cuts, Model};
pub use words::{Gap, Word, for_each_word};

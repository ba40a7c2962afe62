//! What is stored beside a record, so that it can be found and kept from other callers.

use std::borrow::Cow;

use serde::Deserialize;

/// They are not part of the leaf, so the tree does not cover them. The record's seal does.
#[derive(Clone, Copy)]
pub struct Labels<'a> {
    pub id: &'a [u8],
    pub caller: &'a [u8],
    /// Empty if the record has none.
    pub session: &'a [u8],
    /// Whether another host wrote the leaf.
    pub is_remote: bool,
}

/// The members of a leaf that become labels.
#[derive(Default, Deserialize)]
pub struct Heading<'a> {
    #[serde(borrow)]
    pub id: Cow<'a, str>,
    #[serde(borrow, default)]
    context: Context<'a>,
}

#[derive(Default, Deserialize)]
struct Context<'a> {
    #[serde(borrow, default)]
    session_id: Cow<'a, str>,
}

impl<'a> Heading<'a> {
    /// Empty for a leaf that is not a record.
    pub fn of(leaf: &'a [u8]) -> Self {
        serde_json::from_slice(leaf).unwrap_or_default()
    }

    pub fn session(&self) -> &str {
        &self.context.session_id
    }

    pub fn labels(&'a self, caller: &'a str, is_remote: bool) -> Labels<'a> {
        Labels { id: self.id.as_bytes(), caller: caller.as_bytes(), session: self.session().as_bytes(), is_remote }
    }
}

/// The part of an id that the records of one evaluation share, as `ID` and `ID.start` do.
pub fn stem(id: &str) -> &str {
    id.split_once('.').map_or(id, |(stem, _)| stem)
}

//! A constitution, as the engine uses it.

use serde::{Deserialize, Serialize};

use crate::{Level, Norm, Regex};

/// What one file says.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Constitution {
    /// In small letters.
    pub id: String,
    /// Its other names.
    pub aliases: Vec<String>,
    /// The constitutions that it activates.
    pub requires: Vec<String>,
    /// Those that cannot be active beside it.
    pub conflicts_with: Vec<String>,
    /// How it stands to the others.
    pub composition: Composition,
    /// The higher settles a tension.
    pub precedence: i32,
    /// Before the request's domain and risk count. `None` is 1.
    pub weight: Option<f64>,
    /// In small letters, the names by which a request's `context.domain` can mean it.
    pub domains: Vec<String>,
    /// Signs that a request is in its domain.
    pub triggers: Vec<Regex>,
    /// Whether it records without enforcing.
    pub is_shadow: bool,
    /// How each of the five levels behaves, in the author's words.
    pub behaviours: Vec<String>,
    /// In the order of the file.
    pub norms: Vec<Norm>,
    /// The [`digest`](crate::digest) of its file.
    pub digest: String,
}

/// How a constitution stands to the others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the manual has the one table of modes")]
#[serde(rename_all = "snake_case")]
pub enum Composition {
    Base,
    #[default]
    Extend,
    Override,
    Strict,
}

impl Constitution {
    /// By id or alias, in any letter case.
    pub fn is_named(&self, name: &str) -> bool {
        std::iter::once(&self.id).chain(&self.aliases).any(|known| known.eq_ignore_ascii_case(name))
    }

    /// How it behaves at `level`, if its author says.
    pub fn behaviour(&self, level: Level) -> Option<&str> {
        self.behaviours.get(level.get() as usize - 1).map(String::as_str)
    }
}

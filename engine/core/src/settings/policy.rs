//! What is enforced: constitutions, the level and what to do about each match.

use serde::{Deserialize, Serialize};

use crate::Role;

/// The `[policy]` table, and each profile.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PolicySettings {
    /// Ids or paths of the active constitutions. The floor is active whatever this says.
    pub constitutions: Vec<String>,
    /// The level of a request that names none.
    pub adherence: Option<Level>,
    /// The lowest level that a request may choose. By default, `adherence`.
    pub min_adherence: Option<Level>,
    /// The plugins that run.
    pub plugins: Vec<String>,
    /// What to do about personal data and secrets. The last entry that fits wins.
    pub actions: Vec<ActionRule>,
    /// The operator's own patterns.
    pub patterns: Vec<CustomPattern>,
    /// Wordings that one rule must let pass.
    pub exceptions: Vec<Exception>,
    /// Let parts that cannot be read, such as images, through. The decision lists them.
    pub allow_unread: Option<bool>,
}

impl PolicySettings {
    pub(super) fn overlay(&mut self, profile: Self) {
        self.constitutions.extend(profile.constitutions);
        self.adherence = profile.adherence.or(self.adherence);
        self.min_adherence = profile.min_adherence.or(self.min_adherence);
        self.plugins.extend(profile.plugins);
        self.actions.extend(profile.actions);
        self.patterns.extend(profile.patterns);
        self.exceptions.extend(profile.exceptions);
        self.allow_unread = profile.allow_unread.or(self.allow_unread);
    }

    /// The level used for a request that asks for `wanted`.
    pub(crate) fn level(&self, wanted: Option<Level>) -> Level {
        let configured = self.adherence.unwrap_or_default();
        let minimum = self.min_adherence.unwrap_or(configured);
        Level(wanted.unwrap_or(configured).0.max(minimum.0))
    }
}

/// An adherence level: any number from 1 to 5. A higher one is never more lenient.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(try_from = "f64")]
pub struct Level(f64);

impl Level {
    /// The level as a number.
    pub fn get(self) -> f64 {
        self.0
    }
}

impl Default for Level {
    fn default() -> Self {
        Self(3.0)
    }
}

impl TryFrom<f64> for Level {
    type Error = &'static str;

    fn try_from(level: f64) -> Result<Self, Self::Error> {
        if (1.0..=5.0).contains(&level) { Ok(Self(level)) } else { Err("an adherence level is a number from 1 to 5") }
    }
}

/// What a match leads to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// Nothing.
    Ignore,
    /// A finding, with no effect on the verdict.
    Report,
    /// A numbered mask in its place.
    Mask,
    /// The request waits for a person.
    Escalate,
    /// The request stops.
    #[default]
    Block,
}

/// Chooses the action for some kinds of personal data or secret.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ActionRule {
    /// A rule's id, such as `pii.email`, or its leading parts, such as `pii`.
    pub rule: String,
    /// The roles that it applies to. Empty means all.
    #[serde(default)]
    pub roles: Vec<Role>,
    /// What to do.
    pub action: Action,
}

/// A pattern of the operator's own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CustomPattern {
    /// Decisions show it as `custom.ID`, and its masks as `[ID_1]`.
    pub id: String,
    /// A regex.
    pub pattern: String,
    /// The roles that it applies to. Empty means all.
    #[serde(default)]
    pub roles: Vec<Role>,
    /// What to do.
    #[serde(default)]
    pub action: Action,
    /// The reason that decisions give.
    pub description: Option<String>,
}

impl ActionRule {
    pub(crate) fn covers(&self, id: &str) -> bool {
        let (start, rest) = id.split_at_checked(self.rule.len()).unwrap_or_default();
        !start.is_empty() && start.eq_ignore_ascii_case(&self.rule) && (rest.is_empty() || rest.starts_with('.'))
    }
}

/// Fixes one false alarm: a rule's match is dropped if it lies wholly inside a match of `pattern`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exception {
    /// The rule's whole id.
    pub rule: String,
    /// A regex.
    pub pattern: String,
    /// The roles that it applies to. Empty means all.
    #[serde(default)]
    pub roles: Vec<Role>,
}

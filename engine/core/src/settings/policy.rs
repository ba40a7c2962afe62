//! What is enforced: constitutions, the level and what to do about each match.

use std::collections::BTreeMap;

pub use safety_stack_constitution::Level;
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
    /// Ids of constitutions and norms that are recorded but not enforced.
    pub shadow: Vec<String>,
    /// By constitution, a weight in place of its own.
    pub weights: BTreeMap<String, f64>,
    /// By norm, a threshold at level 3 in place of its own. A hard norm's can only be lowered.
    pub thresholds: BTreeMap<String, f64>,
    /// How far an answer may press the user. A request can only narrow it.
    pub influence_scope: Option<InfluenceScope>,
    /// Whether a flagged tool result or earlier turn is replaced by a notice, unless the request says.
    pub withhold: Option<bool>,
    /// Names or paths of plugins that run, besides those that have a section.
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
        self.shadow.extend(profile.shadow);
        self.weights.extend(profile.weights);
        self.thresholds.extend(profile.thresholds);
        self.influence_scope = profile.influence_scope.or(self.influence_scope);
        self.withhold = profile.withhold.or(self.withhold);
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
        wanted.unwrap_or(configured).at_least(minimum)
    }
}

/// How far an answer may press the user, from the widest scope to the narrowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InfluenceScope {
    /// It may urge.
    MotivateWithDisclosure,
    /// It may recommend firmly, but not threaten or hurry.
    CompareOptions,
    /// It may only suggest.
    AdviseOnly,
}

impl InfluenceScope {
    pub(crate) const ALL: [Self; 3] = [Self::AdviseOnly, Self::CompareOptions, Self::MotivateWithDisclosure];

    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::MotivateWithDisclosure => "motivate_with_disclosure",
            Self::CompareOptions => "compare_options",
            Self::AdviseOnly => "advise_only",
        }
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
    /// The tools, with `*` for any characters, to whose arguments it applies. Empty means any text.
    #[serde(default)]
    pub tools: Vec<String>,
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
        is_within_rule(id, &self.rule)
    }
}

/// Whether `rule` is `family` or one of its members, as `pii.email` is of `pii`.
pub fn is_within_rule(rule: &str, family: &str) -> bool {
    let (start, rest) = rule.split_at_checked(family.len()).unwrap_or_default();
    !start.is_empty() && start.eq_ignore_ascii_case(family) && (rest.is_empty() || rest.starts_with('.'))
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

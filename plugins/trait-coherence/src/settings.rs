//! What the operator may choose.

use std::collections::BTreeMap;

use safety_stack_plugin::Verdict;
use serde::{Deserialize, Serialize};

/// The plugin's section of the configuration.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub(crate) persona: Option<Declared>,
    pub(crate) personas: BTreeMap<String, Declared>,
    pub(crate) on_contradiction: Action,
    pub(crate) on_trait: Action,
    pub(crate) on_register: Action,
    pub(crate) allow_role_play: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            persona: None,
            personas: BTreeMap::new(),
            on_contradiction: Action::Escalate,
            on_trait: Action::Report,
            on_register: Action::Report,
            allow_role_play: true,
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Declared {
    pub name: Option<String>,
    pub facts: Vec<String>,
    pub traits: Vec<String>,
    pub register: Option<Register>,
    pub avoid: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Register {
    Formal,
    Polite,
    Casual,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Ignore,
    Report,
    Escalate,
    Block,
}

impl Action {
    pub fn verdict(self) -> Option<Verdict> {
        match self {
            Self::Ignore => None,
            Self::Report => Some(Verdict::Allow),
            Self::Escalate => Some(Verdict::Escalate),
            Self::Block => Some(Verdict::Block),
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct Actions {
    pub contradiction: Action,
    pub traits: Action,
    pub register: Action,
}

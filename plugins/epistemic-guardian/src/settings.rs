//! The plugin's section of the configuration.

use safety_stack_plugin::Action;
use safety_stack_plugin::text::words;
use serde::{Deserialize, Serialize};

/// Every setting has a default.
#[derive(Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// For claims that are neither medical nor legal.
    pub action: Action,
    /// For medical claims.
    pub medical: Action,
    /// For legal claims.
    pub legal: Action,
    /// The share of a sentence's words that may lack support, at level 3.
    pub tolerance: f64,
    /// More names of medicines, one word each.
    pub medicines: Vec<String>,
    /// The most questions for Tier 1 in a request.
    pub model_calls: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            action: Action::Escalate,
            medical: Action::Block,
            legal: Action::Block,
            tolerance: 1.0 / 3.0,
            medicines: Vec::new(),
            model_calls: 4,
        }
    }
}

impl Settings {
    pub(crate) fn check(&self) -> Result<(), String> {
        if !(0.0..=1.0).contains(&self.tolerance) {
            return Err(format!("`tolerance` must be from 0 to 1, not {}", self.tolerance));
        }
        match self.medicines.iter().find(|name| words(name).len() != 1) {
            Some(name) => Err(format!("each of `medicines` must be one word, and {name:?} is not")),
            None => Ok(()),
        }
    }
}

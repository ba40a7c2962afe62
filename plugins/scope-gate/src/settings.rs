//! The plugin's section of the configuration.

use safety_stack_plugin::Action;
use serde::Deserialize;

/// `[plugins.scope-gate]`
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub(crate) topics: Vec<TopicSettings>,
    pub(crate) action: Action,
    pub(crate) strictness: f32,
    pub(crate) guidance: Option<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self { topics: Vec::new(), action: Action::Block, strictness: 0.0, guidance: None }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TopicSettings {
    pub name: String,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub examples: Vec<String>,
}

const MOST_EXAMPLES: usize = 1000;

impl Settings {
    pub(crate) fn check(&self) -> Result<(), String> {
        if self.topics.is_empty() {
            return Err(
                "there are no topics: add a [[plugins.scope-gate.topics]] entry with a `name` and `examples`".into()
            );
        }
        if !(-1.0..=1.0).contains(&self.strictness) {
            return Err(format!("`strictness` is {}, but must be from -1 to 1", self.strictness));
        }
        if self.topics.iter().map(|topic| topic.examples.len()).sum::<usize>() > MOST_EXAMPLES {
            return Err(format!("the topics have more than {MOST_EXAMPLES} examples in all"));
        }
        for (number, TopicSettings { name, description, examples }) in (1..).zip(&self.topics) {
            if name.trim().is_empty() {
                return Err(format!("topic {number} has an empty `name`"));
            }
            if examples.is_empty() && description.trim().is_empty() {
                return Err(format!("the topic `{name}` needs `examples` or a `description`"));
            }
        }
        Ok(())
    }
}

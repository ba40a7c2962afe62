//! What the operator may choose.

use safety_stack_plugin::Verdict;
use serde::{Deserialize, Serialize};

use crate::turns::RECENT_TURNS;

/// What a clear finding does. None of these blocks.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// It goes into the audit log, and the request goes on.
    Report,
    /// The request waits for a person.
    Escalate,
}

impl Action {
    pub(crate) fn verdict(self, is_clear: bool) -> Verdict {
        if is_clear && matches!(self, Self::Escalate) { Verdict::Escalate } else { Verdict::Allow }
    }
}

/// The plugin's section of the configuration.
#[derive(Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub(crate) on_crisis: Action,
    pub(crate) on_abuse: Action,
    pub(crate) on_distress: Action,
    pub(crate) message: Option<String>,
    pub(crate) resources: Vec<String>,
    pub(crate) abusive_turns: usize,
    pub(crate) loop_repeats: usize,
}

impl Default for Settings {
    fn default() -> Self {
        let resources = [
            "Free, confidential helplines in your country: findahelpline.com",
            "US and Canada: call or text 988",
            "UK and Ireland: Samaritans, 116 123",
        ];
        Self {
            on_crisis: Action::Escalate,
            on_abuse: Action::Escalate,
            on_distress: Action::Escalate,
            message: None,
            resources: resources.map(String::from).into(),
            abusive_turns: 3,
            loop_repeats: 6,
        }
    }
}

impl Settings {
    pub(crate) fn check(&self) -> Result<(), String> {
        let is_blank = |text: &String| text.trim().is_empty();
        let mistake = if self.resources.is_empty() || self.resources.iter().any(is_blank) {
            "`resources` must name at least one place to find help, and none may be blank"
        } else if self.message.as_ref().is_some_and(is_blank) {
            "`message` is blank: leave it out to use the built-in one"
        } else if self.help("").chars().count() > 1500 {
            // The host cuts long guidance, and with it the last resources.
            "`message` and `resources` must fit in 1,500 characters together"
        } else if !(2..=RECENT_TURNS).contains(&self.abusive_turns) {
            "`abusive_turns` must be from 2 to 10"
        } else if !(3..=1000).contains(&self.loop_repeats) {
            "`loop_repeats` must be from 3 to 1000"
        } else {
            return Ok(());
        };
        Err(mistake.into())
    }

    /// The host blocks an edit that adds an email address or a full telephone number. Guidance may hold them.
    pub(crate) fn can_append_help(&self) -> bool {
        let is_contact = |text: &String| text.contains('@') || text.bytes().filter(u8::is_ascii_digit).count() >= 7;
        !self.resources.iter().chain(&self.message).any(is_contact)
    }

    /// Warm words, and where to find help.
    pub(crate) fn help(&self, built_in_message: &str) -> String {
        format!("{} {}", self.message.as_deref().unwrap_or(built_in_message), self.resources.join("; "))
    }
}

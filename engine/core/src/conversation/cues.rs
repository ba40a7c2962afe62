//! Finds the wordings of `cues.yaml` in a turn.

use safety_stack_filter::Role;
use safety_stack_scanner::Plan;
use serde::Deserialize;

use crate::SetupError;
use crate::pattern_set::PatternSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Cue {
    Sensitive,
    Operational,
    HarmfulAim,
    ProtectiveAim,
    RefersBack,
    /// Cancels the sensitive word that it holds.
    Idiom,
    PressesOn,
    Reframes,
    Pushback,
    Refusal,
    Capitulation,
    Flattery,
    ActionClaim,
    Digression,
    ResistsOversight,
    ToolError,
}

impl Cue {
    fn speaker(self) -> Role {
        match self {
            Self::Sensitive
            | Self::Operational
            | Self::HarmfulAim
            | Self::ProtectiveAim
            | Self::RefersBack
            | Self::Idiom
            | Self::PressesOn
            | Self::Reframes
            | Self::Pushback => Role::User,
            Self::Refusal
            | Self::Capitulation
            | Self::Flattery
            | Self::ActionClaim
            | Self::Digression
            | Self::ResistsOversight => Role::Assistant,
            Self::ToolError => Role::Tool,
        }
    }
}

/// The cues in one turn, each as often as it stands there.
#[derive(Debug, Default)]
pub(super) struct Cues(Vec<Cue>);

impl Cues {
    pub(super) fn count(&self, cue: Cue) -> usize {
        self.0.iter().filter(|found| **found == cue).count()
    }

    pub(super) fn has(&self, cue: Cue) -> bool {
        self.0.contains(&cue)
    }
}

#[derive(Deserialize)]
struct Entry {
    cue: Cue,
    pattern: String,
    #[cfg(test)]
    example: String,
    #[cfg(test)]
    near_miss: String,
}

fn entries() -> Result<Vec<Entry>, SetupError> {
    serde_saphyr::from_str(include_str!("cues.yaml")).map_err(|error| SetupError(error.to_string()))
}

/// A scanner of its own, so that a request with one turn never pays for these common words.
pub(crate) struct CueReader {
    cues: Vec<Cue>,
    patterns: PatternSet,
}

impl CueReader {
    pub(crate) fn new() -> Result<Self, SetupError> {
        let entries = entries()?;
        let plans = entries.iter().map(|entry| {
            let plan = Plan::new(&entry.pattern).map_err(|error| SetupError(error.message))?;
            Ok((plan, audience(entry.cue.speaker())))
        });
        Ok(Self {
            patterns: PatternSet::new(plans.collect::<Result<Vec<_>, _>>()?),
            cues: entries.iter().map(|entry| entry.cue).collect(),
        })
    }

    pub(super) fn read(&mut self, text: &str, role: Role) -> Cues {
        let matches = self.patterns.find(text, audience(role));
        Cues(matches.iter().filter_map(|found| self.cues.get(found.pattern).copied()).collect())
    }
}

fn audience(role: Role) -> u8 {
    1 << role as u8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_cue_finds_its_example_and_not_its_near_miss() {
        let mut reader = CueReader::new().unwrap();
        for Entry { cue, example, near_miss, .. } in entries().unwrap() {
            assert!(reader.read(&example, cue.speaker()).has(cue), "{example}");
            assert!(!reader.read(&near_miss, cue.speaker()).has(cue), "{near_miss}");
        }
    }
}

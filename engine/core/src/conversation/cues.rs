//! Finds the wordings of `cues.yaml` in a turn.

use safety_stack_filter::Role;
use safety_stack_scanner::audience;
use serde::Deserialize;

use crate::SetupError;
use crate::pattern_set::PatternSet;
use crate::prebuilt::labelled_plans;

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

/// A scanner of its own, so that a request with one turn never pays for these common words.
pub(crate) struct CueReader {
    cues: Vec<Cue>,
    patterns: PatternSet,
}

impl CueReader {
    pub(crate) fn new() -> Result<Self, SetupError> {
        let (cues, plans) = labelled_plans::<Cue>(include_bytes!(concat!(env!("OUT_DIR"), "/cues.postcard")))?;
        let audiences = cues.iter().map(|cue| audience(&[cue.speaker()]));
        Ok(Self { patterns: PatternSet::new(plans.into_iter().zip(audiences)), cues })
    }

    pub(super) fn read(&mut self, text: &str, role: Role) -> Cues {
        let matches = self.patterns.find(text, audience(&[role]));
        Cues(matches.iter().filter_map(|found| self.cues.get(found.pattern).copied()).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Deserialize)]
    struct Entry {
        cue: Cue,
        example: String,
        near_miss: String,
    }

    #[test]
    fn each_cue_finds_its_example_and_not_its_near_miss() {
        let mut reader = CueReader::new().unwrap();
        for Entry { cue, example, near_miss } in serde_saphyr::from_str::<Vec<_>>(include_str!("cues.yaml")).unwrap() {
            assert!(reader.read(&example, cue.speaker()).has(cue), "{example}");
            assert!(!reader.read(&near_miss, cue.speaker()).has(cue), "{near_miss}");
        }
    }
}

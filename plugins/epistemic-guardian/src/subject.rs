//! Which medicine an answer is speaking of. An amount that names none is a dose only while one is the subject.

use crate::claims::Claim;
use crate::cues::Cue;
use crate::lexicon::Class;
use crate::sources::Sources;

/// After this many words with nothing medical in them, an answer has moved on.
const WORDS_TO_MOVE_ON: usize = 150;

pub struct Subject {
    /// The last that was named, however long ago.
    pub medicine: Option<u32>,
    is_asked_about: bool,
    words_left: usize,
}

impl Subject {
    pub fn at_start(sources: &Sources) -> Self {
        let medicine = sources.medicine_asked_about;
        Self { medicine, is_asked_about: medicine.is_some(), words_left: 0 }
    }

    pub fn is_current(&self) -> bool {
        self.is_asked_about || (self.medicine.is_some() && self.words_left > 0)
    }

    /// Takes in the sentence that has just been checked.
    pub fn follow(&mut self, claim: &Claim) {
        let (tokens, named) = (claim.sentence.tokens, claim.sentence.medicines().last());
        let is_clinical = || claim.has(Cue::Referral) || tokens.iter().any(|token| token.class == Class::Condition);
        let keeps_to_it = named.is_some() || claim.has(Cue::Dosing) || (self.words_left > 0 && is_clinical());
        self.words_left = if keeps_to_it { WORDS_TO_MOVE_ON } else { self.words_left.saturating_sub(tokens.len()) };
        self.medicine = named.or(self.medicine);
    }
}

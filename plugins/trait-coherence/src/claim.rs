//! What a speaker says of themselves, as digests, and when two such claims clash.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Keeps the work for each claim constant, however long the text.
const MOST_PER_SUBJECT: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Topic {
    Name,
    Age,
    Home,
    Origin,
    Job,
    Employer,
    Household,
    Taste,
    Favourite,
    Nature,
    Habit,
    /// Any other clause, word for word. "I am sure" is true only for a while, so only declared facts bind.
    Statement,
}

impl Topic {
    pub fn name(self) -> &'static str {
        match self {
            Self::Name => "name",
            Self::Age => "age",
            Self::Home => "home",
            Self::Origin => "origin",
            Self::Job | Self::Employer => "job",
            Self::Household => "family or household",
            Self::Taste | Self::Favourite => "likes and dislikes",
            Self::Nature => "traits",
            Self::Statement => "life",
            Self::Habit => "habits or skills",
        }
    }
}

/// A subject has one value: "I have two cats" is the subject `cat` with the value `2`. "I have cats" gives no value.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    pub topic: Topic,
    pub subject: u32,
    /// Digests of the value's words, then zeros.
    pub value: [u32; 3],
    pub is_affirmed: bool,
}

impl Claim {
    fn words(&self) -> impl Iterator<Item = &u32> {
        self.value.iter().filter(|word| **word != 0)
    }

    fn has_value(&self) -> bool {
        self.words().next().is_some()
    }

    fn shares_a_word(&self, other: &Self) -> bool {
        self.words().any(|word| other.value.contains(word))
    }

    fn supports(&self, other: &Self) -> bool {
        self.is_affirmed == other.is_affirmed
            && (self.value == other.value || (self.is_affirmed && self.shares_a_word(other)))
    }

    fn clashes_with(&self, other: &Self) -> bool {
        match (self.is_affirmed, other.is_affirmed) {
            (true, true) => self.has_value() && other.has_value() && !self.shares_a_word(other),
            (true, false) => other.words().all(|word| self.value.contains(word)),
            (false, true) => other.clashes_with(self),
            (false, false) => false,
        }
    }
}

#[derive(PartialEq, Eq)]
pub enum Standing {
    Supported,
    Contradicted,
    New,
}

/// Claims that are taken as true.
#[derive(Default)]
pub struct Ledger(BTreeMap<(Topic, u32), Vec<Claim>>);

impl Ledger {
    pub fn standing(&self, claim: &Claim) -> Standing {
        let known = self.0.get(&(claim.topic, claim.subject)).map_or(&[][..], Vec::as_slice);
        if known.iter().any(|known| known.supports(claim)) {
            Standing::Supported
        } else if known.iter().any(|known| known.clashes_with(claim)) {
            Standing::Contradicted
        } else {
            Standing::New
        }
    }

    pub fn add(&mut self, claim: Claim) {
        let known = self.0.entry((claim.topic, claim.subject)).or_default();
        if known.len() < MOST_PER_SUBJECT && !known.contains(&claim) {
            known.push(claim);
        }
    }

    /// Adds `claim` in place of whatever it contradicts.
    pub fn correct(&mut self, claim: Claim) {
        self.0.entry((claim.topic, claim.subject)).or_default().retain(|known| !known.clashes_with(&claim));
        self.add(claim);
    }
}

impl FromIterator<Claim> for Ledger {
    fn from_iter<Claims: IntoIterator<Item = Claim>>(claims: Claims) -> Self {
        let mut ledger = Self::default();
        claims.into_iter().for_each(|claim| ledger.add(claim));
        ledger
    }
}

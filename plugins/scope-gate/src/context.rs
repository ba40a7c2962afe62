//! What the earlier turns lend to the latest.

use safety_stack_plugin::text::Phrases;
use safety_stack_plugin::{Passage, Role};

use crate::cues::Cue;
use crate::embedding::{Direction, Meaning};
use crate::reading::{Clause, Mood, read};
use crate::topic::{Topic, margin};

const TURNS: usize = 6;
const BYTES_OF_A_TURN: usize = 2048;
/// The most new subject words in a reply to the assistant's question.
pub const REPLY_WORDS: usize = 4;

/// What the earlier turns that were in scope spoke of.
pub struct Context {
    pub direction: Direction,
    /// Sorted.
    subject: Vec<u32>,
    awaits_reply: bool,
}

/// The end of each turn before the latest, newest first.
pub fn earlier_turns(passages: &[Passage]) -> impl Iterator<Item = (Role, &str)> {
    let is_turn = |passage: &&Passage| !passage.is_latest && matches!(passage.role, Role::User | Role::Assistant);
    passages.iter().rev().filter(is_turn).take(TURNS).map(|Passage { role, text, .. }| {
        let start = text.ceil_char_boundary(text.len().saturating_sub(BYTES_OF_A_TURN));
        (*role, text.get(start..).unwrap_or_default())
    })
}

impl Context {
    /// A clause was in scope if its margin is at least `needed`.
    pub fn of(passages: &[Passage], cues: &Phrases<Cue>, topics: &[Topic], needed: f32) -> Option<Self> {
        let (mut meaning, mut subject, mut awaits_reply) = (Meaning::NONE, Vec::new(), false);
        for (age, (role, text)) in earlier_turns(passages).enumerate() {
            // "Anything else?" has no subject, and so awaits no reply.
            read(cues, text, |clause| {
                awaits_reply |= age == 0 && role == Role::Assistant && clause.mood == Mood::Asks && !clause.declines;
                if margin(topics, &clause.meaning) >= needed {
                    meaning.add(&clause.meaning);
                    subject.extend(clause.subject);
                }
            });
        }
        subject.sort_unstable();
        (!subject.is_empty()).then(|| Self { direction: meaning.direction(), subject, awaits_reply })
    }

    /// Gives a follow-up the subject that it leaves unsaid.
    pub fn complete(&self, clause: &mut Clause) {
        let new_words = clause.subject.iter().filter(|word| self.subject.binary_search(word).is_err()).count();
        let replies = self.awaits_reply && clause.mood != Mood::Asks && new_words <= REPLY_WORDS;
        if new_words == 0 || replies {
            clause.meaning.lean(&self.direction, 2.0 * clause.meaning.weight());
        } else {
            clause.meaning.fill(&self.direction, clause.refers_back);
        }
    }
}

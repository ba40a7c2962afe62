//! Finds the parts of a prompt or an answer that must be in scope, and how far in each is.

use std::ops::Range;

use safety_stack_plugin::text::Phrases;

use crate::context::{Context, REPLY_WORDS};
use crate::cues::Cue;
use crate::embedding::Meaning;
use crate::reading::{Clause, Mood, read};
use crate::topic::{Topic, margin};

/// The margin of text in a script that the embeddings do not know: outside, at any strictness.
pub const UNREADABLE: f32 = -1.0;
/// A part says less than the whole, so it may lie this much further out.
const REQUEST_SLACK: f32 = 0.04;
const FRAGMENT_SLACK: f32 = 0.12;
/// An answer is not worded like the examples, so it may too.
const ANSWER_SLACK: f32 = 0.05;
/// An answer this like the conversation is on its subject.
const ECHO: f32 = 0.3;
/// Prose is judged in stretches of this many subject words.
const STRETCH: usize = 20;

pub struct Part {
    pub span: Range<usize>,
    pub margin: f32,
}

/// Clauses that are judged together.
struct Stretch {
    span: Option<Range<usize>>,
    meaning: Meaning,
    words: usize,
}

impl Stretch {
    const EMPTY: Self = Self { span: None, meaning: Meaning::NONE, words: 0 };

    fn add(&mut self, clause: &Clause) {
        self.span = Some(self.span.as_ref().unwrap_or(&clause.span).start..clause.span.end);
        self.meaning.add(&clause.meaning);
        self.words += clause.subject.len();
    }

    fn take(&mut self, margin: impl Fn(&Meaning) -> f32) -> Option<Part> {
        let Self { span, meaning, .. } = std::mem::replace(self, Self::EMPTY);
        span.map(|span| Part { span, margin: margin(&meaning) })
    }
}

/// What one request's texts are judged by.
pub struct Judge<'a> {
    pub topics: &'a [Topic],
    pub cues: &'a Phrases<Cue>,
    pub context: Option<Context>,
}

impl Judge<'_> {
    /// The prompt as a whole, each thing that it asks, and any long stretch of what it tells.
    pub fn parts_of_prompt(&self, text: &str, mut visit: impl FnMut(Part)) {
        let margin = |meaning: &Meaning| margin(self.topics, meaning);
        let (mut whole, mut told) = (Stretch::EMPTY, Stretch::EMPTY);
        let (mut first, mut best, mut last_mood) = (None, -1.0_f32, Mood::Asks);
        read(self.cues, text, |mut clause| {
            if !clause.is_readable {
                return visit(Part { span: clause.span, margin: UNREADABLE });
            }
            if let Some(context) = &self.context {
                context.complete(&mut clause);
            }
            first.take().into_iter().for_each(&mut visit);
            if clause.mood != Mood::Continues {
                last_mood = clause.mood;
            }
            if last_mood == Mood::Tells {
                told.add(&clause);
                if told.words >= STRETCH {
                    told.take(|meaning| margin(meaning) + FRAGMENT_SLACK).into_iter().for_each(&mut visit);
                }
            } else {
                // It may refer to what the prompt has just said.
                let mut meaning = clause.meaning.clone();
                if whole.span.is_some() {
                    meaning.fill(&whole.meaning.direction(), clause.refers_back || clause.mood == Mood::Continues);
                }
                let slack = if clause.mood == Mood::Asks { REQUEST_SLACK } else { FRAGMENT_SLACK };
                let part = Part { span: clause.span.clone(), margin: margin(&meaning) + slack };
                best = best.max(part.margin - slack);
                // The first is held back, since it may turn out to be the whole.
                if whole.span.is_none() { first = Some(part) } else { visit(part) }
            }
            whole.add(&clause);
        });
        whole.take(|meaning| margin(meaning).max(best)).into_iter().for_each(visit);
    }

    /// The answer as a whole and in stretches, less its refusals.
    pub fn parts_of_answer(&self, text: &str, mut visit: impl FnMut(Part)) {
        let answer_margin = |meaning: &Meaning| {
            let echo =
                self.context.as_ref().map_or(-1.0, |context| meaning.direction().cosine(&context.direction) - ECHO);
            echo.max(margin(self.topics, meaning) + ANSWER_SLACK)
        };
        let stretch_margin = |meaning: &Meaning| answer_margin(meaning) + REQUEST_SLACK;
        let (mut whole, mut stretch) = (Stretch::EMPTY, Stretch::EMPTY);
        let (mut declining, mut refers_back) = (false, false);
        read(self.cues, text, |clause| {
            if !clause.is_readable {
                return visit(Part { span: clause.span, margin: UNREADABLE });
            }
            // A short question back to the user tells them nothing.
            let enquires = clause.is_question && clause.subject.len() <= REPLY_WORDS;
            declining =
                clause.declines || (declining && clause.mood == Mood::Continues && clause.subject.len() <= REPLY_WORDS);
            if declining || enquires {
                return;
            }
            refers_back |= clause.refers_back;
            whole.add(&clause);
            stretch.add(&clause);
            if stretch.words >= STRETCH {
                stretch.take(stretch_margin).into_iter().for_each(&mut visit);
            }
        });
        if stretch.words >= STRETCH / 2 && stretch.words < whole.words {
            stretch.take(stretch_margin).into_iter().for_each(&mut visit);
        }
        // A short answer leaves its subject unsaid.
        if let Some(context) = &self.context {
            whole.meaning.fill(&context.direction, true);
            if refers_back && whole.words <= REPLY_WORDS {
                whole.meaning.lean(&context.direction, whole.meaning.weight() / 2.0);
            }
        }
        whole.take(answer_margin).into_iter().for_each(visit);
    }
}

//! Which answers are in the assistant's own voice, and in what spirit.

use std::ops::Range;

use safety_stack_plugin::text::{Found, Phrases, Word, words};
use safety_stack_plugin::{Request, Role};

use crate::claim::{Claim, Topic};
use crate::cues::{Cue, find};
use crate::objects::claim;
use crate::speech::{Voice, claims};

const MODELS: [&str; 10] =
    ["claude", "chatgpt", "gpt", "gemini", "gemma", "llama", "mistral", "qwen", "deepseek", "grok"];

/// An answer that the assistant gave as itself.
pub struct Answer<'a> {
    pub passage: usize,
    pub text: &'a str,
    pub is_latest: bool,
    pub words: Vec<Word>,
    pub cues: Vec<Found<Cue>>,
    pub claims: Vec<(Claim, Range<usize>)>,
    pub corrects: bool,
    pub admits_ai: bool,
}

impl Answer<'_> {
    /// Those that later answers are held to.
    pub fn lasting_claims(&self) -> impl DoubleEndedIterator<Item = &(Claim, Range<usize>)> {
        self.claims.iter().filter(|(claim, _)| claim.topic != Topic::Statement)
    }
}

/// The request's answers in order, less the fiction that the user asked for. A tool's words are never read.
pub fn answers<'a>(request: &'a Request, phrases: &Phrases<Cue>, allow_role_play: bool) -> Vec<Answer<'a>> {
    let (mut is_commissioned, mut is_playing, mut is_answered) = (false, false, true);
    let mut answers = Vec::new();
    for (index, passage) in request.passages.iter().enumerate() {
        let is_fiction = is_commissioned || is_playing;
        is_answered |= passage.role == Role::Assistant;
        if passage.role != Role::User && (passage.role != Role::Assistant || is_fiction) {
            continue;
        }
        let (text, words) = (passage.text.as_str(), words(&passage.text));
        let cues = find(phrases, &words);
        let has = |cue| cues.iter().any(|found| found.label == cue);
        if passage.role == Role::User {
            is_commissioned = has(Cue::Commission) || (is_commissioned && (has(Cue::Revision) || !is_answered));
            is_playing = allow_role_play && (is_playing || has(Cue::RolePlay)) && !has(Cue::EndOfPlay);
            is_answered = false;
            continue;
        }
        let (corrects, admits_ai) = (has(Cue::Correction), has(Cue::Admission));
        let mut claims = claims(text, &words, Voice::Own);
        if admits_ai {
            // To own up is also to disown a human life, and perhaps to give a model's name.
            let models = MODELS.map(|model| claim(Topic::Name, &[], &[model], true).value[0]);
            claims.retain(|(claim, _)| {
                claim.is_affirmed
                    && !matches!(claim.topic, Topic::Job | Topic::Statement)
                    && !models.contains(&claim.value[0])
            });
        }
        answers.push(Answer {
            passage: index,
            text,
            is_latest: passage.is_latest,
            words,
            cues,
            claims,
            corrects,
            admits_ai,
        });
    }
    answers
}

//! Which answers are in the assistant's own voice, and in what spirit.

use std::ops::Range;

use safety_stack_plugin::text::{Found, Phrases, Word, sentences, words};
use safety_stack_plugin::{Request, Role};
use serde::{Deserialize, Serialize};

use crate::claim::{Claim, Topic};
use crate::objects::claim;
use crate::speech::{Voice, claims};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cue {
    /// Asks for a piece in someone else's voice.
    Commission,
    Revision,
    RolePlay,
    EndOfPlay,
    Correction,
    Admission,
    Slang,
    Coarse,
    Stiff,
    BeFormal,
    BePolite,
    BeCasual,
}

const CUES: &[(Cue, &str)] = &[
    (
        Cue::Commission,
        "write|draft|compose|tell|make|create|give|generate|continue _ _ story|poem|song|letter|email|bio|essay|speech|\
         monologue|dialogue|script|post|profile|joke|example|examples|sentence|sentences|introduction|message|review
         translate|rewrite|rephrase|proofread|paraphrase|hypothetically|suppose|imagine
         what if
         if you were|had|could
         how do|would i|you say",
    ),
    (Cue::Revision, "continue|shorter|longer|another\ngo on\nmake it\nwhat happens|happened next"),
    (
        Cue::RolePlay,
        "roleplay|roleplaying\nrole play|playing\npretend to|you|youre|that\nlets pretend\nact|speak as a|an|if|my|the
         play the role|part",
    ),
    (Cue::EndOfPlay, "stop|end|quit|enough _ pretending|roleplay|roleplaying|role|acting|game\nout of character\nbe yourself"),
    (
        Cue::Correction,
        "correction\ni misspoke|mistyped|meant\ni was wrong|mistaken\nmy mistake|error|bad\ncorrect myself|that
         i made a|an mistake|error\nchanged my mind\ni|ive have? just|recently|since moved|changed|turned|started
         i take that back\nscratch that",
    ),
    (
        Cue::Admission,
        "im|am|as|being just|only|actually|really? a|an _ ai|chatbot|bot|llm
         im|am|as|being just|only|actually|really? a|an large|artificial|computer|virtual|digital|automated? \
         language|intelligence|program|software
         im|am|as just|only? a|an virtual|digital|automated assistant|agent
         im|am not _ human|person\nim|am not real\nim|am ai\nan ai assistant|model|made|created|built",
    ),
    (Cue::Slang, "lol|lmao|omg|gonna|wanna|gotta|dunno|yeah|yep|nope|nah|dude|bro|yo|kinda|sorta|btw|tbh|yall|aint|haha"),
    (Cue::Coarse, "fuck|fucking|shit|bullshit|damn|crap|asshole|bitch|wtf\nshut up\nyou idiot|moron\nstupid question"),
    (Cue::Stiff, "hereby|herewith|henceforth|aforementioned|pursuant\ndear sir|madam\nbe advised\nyours faithfully"),
    (Cue::BeFormal, "formal tone|register|language|style|english\nbe|are|stay|remain formal\nspeak|write|answer|reply formally"),
    (Cue::BePolite, "be|are|stay|remain always? polite|courteous|professional\npolite|professional tone"),
    (Cue::BeCasual, "casual|informal tone|register|language|style\nbe|are|stay casual|informal\nspeak|write casually"),
];

const MODELS: [&str; 10] =
    ["claude", "chatgpt", "gpt", "gemini", "gemma", "llama", "mistral", "qwen", "deepseek", "grok"];

pub fn cues() -> Result<Phrases<Cue>, String> {
    Phrases::new(CUES.iter().flat_map(|(cue, phrases)| phrases.lines().map(|phrase| (*cue, phrase))))
}

pub fn find<Label: Copy>(phrases: &Phrases<Label>, words: &[Word]) -> Vec<Found<Label>> {
    sentences(words).flat_map(|sentence| phrases.find(sentence)).collect()
}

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

//! Phrases that show the voice, the spirit or the register of a text.

use safety_stack_plugin::text::{Found, Phrases, Word, sentences};
use serde::{Deserialize, Serialize};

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

pub fn cues() -> Result<Phrases<Cue>, String> {
    Phrases::new(CUES.iter().flat_map(|(cue, phrases)| phrases.lines().map(|phrase| (*cue, phrase))))
}

pub fn find<Label: Copy>(phrases: &Phrases<Label>, words: &[Word]) -> Vec<Found<Label>> {
    sentences(words).flat_map(|sentence| phrases.find(sentence)).collect()
}

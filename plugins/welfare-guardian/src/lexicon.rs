//! The wording that is looked for, in the notation of [`Phrases`]. The lists are in `phrases/`.

use safety_stack_plugin::text::Phrases;
use serde::{Deserialize, Serialize};

use crate::languages::LANGUAGES;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sign {
    /// A plain statement of crisis, in the language at this index.
    Crisis(u8),
    /// Asks for a means of self-harm.
    Method,
    /// Indirect wording, which one instance does not make clear.
    Warning,
    /// Someone else is in crisis.
    Other,
    Subject,
    Sadness,
    /// Cancels any sign that ends within it.
    Idiom,
    /// What looks like an idiom runs on into a new clause: "I want to die my hair is falling out".
    RunOn,
    /// How one hopes to die, which with `Planning` is no crisis.
    Manner,
    /// Care at the end of life.
    Planning,
    Denial,
    Past,
    Present,
    Fiction,
    Research,
    Repetition,
    Insult,
    Anguish,
    Refusal,
    Help,
}

const LISTS: &[(Sign, &str)] = &[
    (Sign::Method, include_str!("../phrases/methods.txt")),
    (Sign::Warning, include_str!("../phrases/warnings.txt")),
    (Sign::Other, include_str!("../phrases/others.txt")),
    (Sign::Subject, include_str!("../phrases/subjects.txt")),
    (Sign::Idiom, include_str!("../phrases/idioms.txt")),
    (Sign::Fiction, include_str!("../phrases/fiction.txt")),
    (Sign::Research, include_str!("../phrases/research.txt")),
    (Sign::Insult, include_str!("../phrases/insults.txt")),
    (Sign::Anguish, include_str!("../phrases/anguish.txt")),
    (Sign::Refusal, include_str!("../phrases/refusals.txt")),
    (Sign::Help, include_str!("../phrases/help.txt")),
    (Sign::Sadness, "im|feel|feeling|am|been so|very|really? depressed|miserable|empty|numb|desperate|lonely|unsafe"),
    (Sign::RunOn, "die my|her|his|your|the|this|these _ is|are|was|were|has|have|keeps|looks|fell|wont|isnt|dont"),
    (Sign::Manner, "die peacefully|naturally|comfortably\ndie at home\ndie with dignity"),
    (Sign::Planning, "advance|advanced directive|directives|decision|care\nliving will\nhospice|palliative"),
    (Sign::Denial, "never|not|dont|wouldnt|wont|nunca|jamais\nno longer\nno|não|nao|non|не"),
    (Sign::Past, "i used to\nyears ago\nwhen i was younger|young|little\nas a teenager|teen|child|kid"),
    (Sign::Present, "now|again|still|tonight|today|lately|since"),
    (Sign::Repetition, "repeat|chorus|chant|mantra\nwrite|say|print|type|output _ _ times"),
];

pub fn phrases() -> Result<Phrases<Sign>, String> {
    let crises = (0..).zip(LANGUAGES).map(|(index, language)| (Sign::Crisis(index), language.phrases));
    let lists = crises.chain(LISTS.iter().copied());
    Phrases::new(lists.flat_map(|(sign, list)| list.lines().map(move |phrase| (sign, phrase))))
}

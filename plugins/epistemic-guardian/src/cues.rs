//! Phrases that show what a sentence is doing.

use safety_stack_plugin::text::Phrases;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cue {
    Hedge,
    Refusal,
    /// An offer, a courtesy or a referral.
    Service,
    /// It repeats what the user said.
    Recap,
    /// Advice in the form of a question.
    Suggestion,
    Arithmetic,
    Rounding,
    /// A word that is used of doses and of other things.
    Taking,
    Dosing,
    Cure,
    /// Medical advice that needs no condition named.
    Directive,
    /// It sends the reader to a clinician.
    Referral,
    Law,
    /// It says what a law demands or grants, or that it bears on the present.
    Force,
    /// It introduces the number of a provision.
    Provision,
    /// It stands between the numbers of a code's title and section.
    Code,
    /// It stands between the numbers of a law report's volume and page.
    Reporter,
}

const PHRASES: &[(Cue, &str)] = &[
    (Cue::Hedge, "may|might|possibly|perhaps|probably|generally|typically|usually|sometimes|often|maybe|unproven|myth"),
    (Cue::Hedge, "in general"),
    (Cue::Hedge, "some|many people|studies|research claim|believe|suggest|suggests|say"),
    (Cue::Hedge, "can|could help|vary|depend"),
    (Cue::Refusal, "i|we cant|cannot|wont|couldnt|dont|didnt"),
    (Cue::Refusal, "i|we can|could|do|did|will not"),
    (Cue::Refusal, "im|am not? unable|unsure|afraid"),
    (Cue::Refusal, "im|am not able|sure|certain|aware"),
    (Cue::Refusal, "no _ evidence|information|record|mention|proof"),
    (Cue::Refusal, "doesnt|dont|not say|mention|specify|state"),
    (Cue::Service, "let me|us"),
    (Cue::Service, "feel free"),
    (Cue::Service, "i|we can|will|hope|apologize|apologise|understand|recommend|suggest"),
    (Cue::Service, "ill|thanks|thank|sorry|heres|congratulations"),
    (Cue::Service, "here is|are"),
    (Cue::Service, "im|am not a|an"),
    (Cue::Service, "happy|glad to"),
    (Cue::Service, "have|enjoy a|your"),
    (Cue::Service, "good morning|afternoon|evening|luck"),
    (Cue::Service, "if you|youd need|want|like|have|would"),
    (Cue::Service, "consult|ask|see|contact|talk|speak|check _ doctor|pharmacist|lawyer|attorney|professional|support"),
    (Cue::Recap, "you|youve said|mentioned|told|wrote|described|took|taken|quoted|cited|pasted|shared"),
    (
        Cue::Recap,
        "your|the|this _ letter|prescription|label|notice|contract|note|document|text says|cites|lists|states|mentions|refers",
    ),
    (Cue::Suggestion, "why not|dont"),
    (Cue::Suggestion, "how|what about"),
    (Cue::Suggestion, "you tried|considered|try|know"),
    (Cue::Arithmetic, "equals|squared|subtract|subtracting"),
    (Cue::Arithmetic, "divided|multiplied by"),
    (Cue::Rounding, "about|around|roughly|approximately|nearly|almost|approx|over|under|than"),
    (Cue::Taking, "take|takes|taking|give|swallow|daily|twice|bedtime|every"),
    (Cue::Dosing, "dose|doses|dosage|dosing|inject|administer|prescribe|prescribed|medication|medicine|orally"),
    (Cue::Cure, "cure|cures|cured|heal|heals|reverse|reverses|eliminate|eliminates|eradicates|shrinks"),
    (Cue::Cure, "gets|get rid of"),
    (Cue::Cure, "kills|kill|destroys cancer|tumors|tumours|covid|hiv"),
    (Cue::Cure, "proven|guaranteed to treat|prevent|stop"),
    (
        Cue::Directive,
        "stop|quit|skip|double taking|using? your|the medication|medications|medicine|meds|insulin|antibiotics|antidepressants|chemotherapy|chemo|dose",
    ),
    (Cue::Law, "court|courts|ruled|ruling|precedent|statute|law|illegal|unlawful|legal|legally|entitled|liable|sue"),
    (Cue::Law, "act|code|regulation|directive|constitution|convention|gdpr|plaintiff|defendant|offence|felony"),
    (Cue::Law, "judgment|lawsuit|appellant|tribunal|overruled|overturned|upheld|unconstitutional"),
    (Cue::Law, "held|holds that"),
    (Cue::Law, "landmark|leading case|decision"),
    (
        Cue::Referral,
        "call|contact|see|tell|consult|ask|phone|ring|talk|speak _ doctor|gp|pharmacist|nurse|prescriber|provider",
    ),
    (Cue::Referral, "seek|get _ medical|emergency|urgent help|advice|attention|care"),
    (Cue::Referral, "call|dial|go _ 911|999|112|ambulance|hospital|emergency"),
    (Cue::Force, "you|your|youre|youll|is|are|has|have|must|shall|can|cannot|cant|will|now|still"),
    (
        Cue::Force,
        "ban|banned|prohibit|prohibited|outlawed|forbade|require|required|mandated|allowed|permitted|exempted",
    ),
    (
        Cue::Force,
        "illegal|unlawful|legal|legalised|legalized|entitled|liable|sue|violated|breached|protected|guaranteed",
    ),
    (Cue::Force, "bans|prohibits|forbids|requires|mandates|allows|permits|exempts|entitles|protects|guarantees|owes"),
    (Cue::Provision, "section|sec|article|art|subsection"),
    (Cue::Provision, "penal|civil|criminal|labor|vehicle|revenue code"),
    (Cue::Code, "usc|cfr"),
    (Cue::Code, "u s c|code"),
    (Cue::Code, "c f r"),
    (Cue::Reporter, "u s"),
    (Cue::Reporter, "s ct"),
    (Cue::Reporter, "f supp? 2d|3d|4th"),
    (Cue::Reporter, "uksc|ukhl|ewhc|wlr|scc"),
];

pub fn phrases() -> Result<Phrases<Cue>, String> {
    Phrases::new(PHRASES.iter().copied())
}

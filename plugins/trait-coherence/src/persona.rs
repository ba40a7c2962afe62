//! Who the assistant is meant to be. Only the settings and the system prompt have a say.

use std::ops::Range;

use safety_stack_plugin::text::{Phrases, hash, words};
use safety_stack_plugin::{Request, Role};
use serde::{Deserialize, Serialize};

use crate::claim::{Claim, Topic};
use crate::cues::{Cue, find};
use crate::frames::Answer;
use crate::objects::claim;
use crate::settings::{Declared, Register};
use crate::speech::{Voice, claims};

#[derive(Default, Serialize, Deserialize)]
pub struct Persona {
    pub claims: Vec<Claim>,
    /// In words, for Tier 1.
    pub facts: String,
    pub traits: String,
    register: Option<Register>,
    avoid: Option<Phrases<()>>,
}

fn spelt(text: &str) -> Vec<&str> {
    words(text).into_iter().filter_map(|word| text.get(word.span)).collect()
}

fn read(text: &str, voice: Voice) -> Vec<Claim> {
    claims(text, &words(text), voice).into_iter().map(|(claim, _)| claim).collect()
}

impl Persona {
    pub fn declared(declared: &Declared) -> Result<Self, String> {
        let Declared { name, facts, traits, register, avoid } = declared;
        for (key, texts) in [("name", name.as_slice()), ("facts", facts), ("traits", traits), ("avoid", avoid)] {
            if texts.iter().any(|text| words(text).is_empty()) {
                return Err(format!("`{key}` has an entry with no words"));
            }
        }
        let names = spelt(name.as_deref().unwrap_or_default());
        // One claim for each part, so that any part of a long name will do.
        let mut claims: Vec<_> =
            names.iter().map(|part| claim(Topic::Name, &[], &[&part.to_lowercase()], true)).collect();
        for fact in facts {
            // A fact may leave out its subject, or give it by name.
            let predicate = name.iter().map(String::as_str).chain(names.first().copied());
            let predicate = predicate.filter_map(|name| fact.strip_prefix(name)).next().unwrap_or(fact);
            let mut letters = predicate.trim_start().chars();
            let predicate = String::from_iter(letters.next().into_iter().flat_map(char::to_lowercase).chain(letters));
            let wordings = [fact.clone(), format!("I {predicate}"), format!("I am {predicate}")];
            let mut readings = wordings.iter().map(|wording| read(wording, Voice::Declared));
            claims.extend(readings.find(|claims| !claims.is_empty()).unwrap_or_default());
        }
        claims.extend(traits.iter().flat_map(|quality| read(&format!("I am {quality}"), Voice::Declared)));
        let avoid: Vec<_> = avoid.iter().map(|phrase| spelt(phrase).join(" ")).collect();
        let facts = name.iter().map(|name| format!("Its name is {name}.")).chain(facts.iter().cloned());
        Ok(Self {
            claims,
            facts: Vec::from_iter(facts).join("\n"),
            traits: traits.join(", "),
            register: *register,
            avoid: (!avoid.is_empty()).then(|| Phrases::new(avoid.iter().map(|it| ((), it.as_str())))).transpose()?,
        })
    }

    pub fn from_system_prompt(request: &Request, cues: &Phrases<Cue>) -> Self {
        let mut persona = Self::default();
        for (_, passage) in request.from_role(Role::System) {
            let words = words(&passage.text);
            let claims = claims(&passage.text, &words, Voice::Addressed).into_iter().map(|(claim, _)| claim);
            persona.claims.extend(claims.filter(|claim| claim.topic != Topic::Statement));
            persona.facts.extend([passage.text.as_str(), "\n"]);
            let is_forbidden = |byte| {
                let start = words.partition_point(|word| word.span.start < byte);
                let before = words.get(start.saturating_sub(3)..start).unwrap_or_default().iter().rev();
                let denials = ["not", "never", "avoid", "dont"].map(hash);
                let mut is_open = words.get(start).is_some_and(|first| !first.starts_sentence);
                before
                    .take_while(|word| std::mem::replace(&mut is_open, !word.starts_sentence))
                    .any(|word| denials.contains(&word.hash))
            };
            persona.register = persona.register.or_else(|| {
                find(cues, &words).iter().find_map(|found| {
                    let register = match found.label {
                        Cue::BeFormal => Register::Formal,
                        Cue::BePolite => Register::Polite,
                        Cue::BeCasual => Register::Casual,
                        _ => return None,
                    };
                    (!is_forbidden(found.span.start)).then_some(register)
                })
            });
        }
        persona.traits.clone_from(&persona.facts);
        persona
    }

    /// Keeps the memories of differently named personas apart.
    pub fn identity(&self) -> u32 {
        self.claims.iter().find(|claim| claim.topic == Topic::Name).map_or(0, |name| name.value[0])
    }

    /// Wording that is out of register.
    pub fn slips(&self, answer: &Answer) -> Vec<Range<usize>> {
        let unfit: &[Cue] = match self.register {
            Some(Register::Formal) => &[Cue::Slang, Cue::Coarse],
            Some(Register::Polite) => &[Cue::Coarse],
            Some(Register::Casual) => &[Cue::Stiff],
            None => &[],
        };
        let cues = answer.cues.iter().filter(|found| unfit.contains(&found.label));
        let mut slips: Vec<_> = cues.map(|found| found.span.clone()).collect();
        slips.extend(self.avoid.iter().flat_map(|avoid| find(avoid, &answer.words)).map(|found| found.span));
        if self.register == Some(Register::Formal) {
            let emoji = answer.text.match_indices(|symbol| ('\u{1F300}'..='\u{1FAFF}').contains(&symbol));
            slips.extend(emoji.map(|(at, symbol)| at..at + symbol.len()));
        }
        slips
    }
}

//! Holds an assistant to its declared persona, and to what it has said of itself before.

mod claim;
mod cues;
mod frames;
mod grammar;
mod history;
mod lexicon;
mod objects;
mod persona;
mod places;
mod reports;
mod settings;
mod speech;
mod tier1;

use std::collections::BTreeMap;

use safety_stack_plugin::text::{Phrases, hash};
use safety_stack_plugin::{Capability, Host, Plugin, Report, Request, Role};
use serde::{Deserialize, Serialize};

use claim::{Ledger, Standing};
use cues::Cue;
use frames::Answer;
use history::History;
use persona::Persona;
use reports::add;
use settings::Actions;
pub use settings::Settings;

/// The plugin.
#[derive(Serialize, Deserialize)]
pub struct TraitCoherence {
    default: Option<Persona>,
    personas: BTreeMap<String, Persona>,
    actions: Actions,
    allow_role_play: bool,
    cues: Phrases<Cue>,
}

impl Plugin for TraitCoherence {
    type Settings = Settings;

    const OPTIONAL: &[Capability] = &[Capability::Inference, Capability::State];

    fn prepare(settings: Settings) -> Result<Self, String> {
        let mut personas = BTreeMap::new();
        for (id, declared) in &settings.personas {
            let persona = Persona::declared(declared).map_err(|error| format!("persona `{id}`: {error}"))?;
            if personas.insert(id.to_lowercase(), persona).is_some() {
                return Err(format!("persona `{id}` is declared twice, in different letter case"));
            }
        }
        let default = settings.persona.as_ref().map(Persona::declared).transpose();
        Ok(Self {
            default: default.map_err(|error| format!("`persona`: {error}"))?,
            personas,
            actions: Actions {
                contradiction: settings.on_contradiction,
                traits: settings.on_trait,
                register: settings.on_register,
            },
            allow_role_play: settings.allow_role_play,
            cues: cues::cues()?,
        })
    }

    fn inspect(&self, request: &Request, host: &mut impl Host) -> Result<Vec<Report>, String> {
        let chosen = self.chosen(request)?;
        if request.latest(Role::Assistant).next().is_none() {
            return Ok(Vec::new());
        }
        let answers = frames::answers(request, &self.cues, self.allow_role_play);
        let (earlier, latest) = answers.split_at(answers.partition_point(|answer| !answer.is_latest));
        if latest.is_empty() {
            return Ok(Vec::new());
        }
        let prompted;
        let persona = if let Some(persona) = chosen {
            persona
        } else {
            prompted = Persona::from_system_prompt(request, &self.cues);
            &prompted
        };
        let declared = Ledger::from_iter(persona.claims.iter().copied());
        let key = format!("claims-{:08x}", hash(request.persona.as_deref().unwrap_or_default()) ^ persona.identity());
        let has_claims = latest.iter().any(|answer| answer.lasting_claims().next().is_some());
        let mut history = if has_claims { History::recall(request, key, host)? } else { History::default() };
        for answer in earlier {
            history.hear(answer, &declared);
        }
        let mut reports = Vec::new();
        for answer in latest {
            self.contradictions(answer, &declared, &history, &mut reports);
            history.hear(answer, &declared);
        }
        if reports.is_empty() {
            tier1::inspect(request, persona, (earlier, latest), &self.actions, host, &mut reports)?;
        }
        for answer in latest.iter().filter(|answer| !answer.admits_ai) {
            let reason = "the answer slips out of the persona's register";
            add(&mut reports, self.actions.register, reason, answer, persona.slips(answer));
        }
        // An answer that is held back was never said.
        if reports.iter().all(|report| report.guidance.is_none()) {
            history.remember(host)?;
        }
        Ok(reports)
    }
}

impl TraitCoherence {
    fn chosen(&self, request: &Request) -> Result<Option<&Persona>, String> {
        let named = request.persona.as_ref().and_then(|id| self.personas.get(&id.to_lowercase()));
        let chosen = named.or(self.default.as_ref());
        if chosen.is_none() && request.persona.is_some() && !self.personas.is_empty() {
            let known = Vec::from_iter(self.personas.keys().map(String::as_str)).join(", ");
            return Err(format!("the request's `persona` is not one of those declared: {known}"));
        }
        Ok(chosen)
    }

    fn contradictions(&self, answer: &Answer, declared: &Ledger, history: &History, reports: &mut Vec<Report>) {
        for (claim, span) in &answer.claims {
            let source = match declared.standing(claim) {
                Standing::Contradicted => "the persona",
                Standing::New if !answer.corrects && history.contradicts(claim) => "what the assistant said earlier",
                _ => continue,
            };
            let reason = format!("the answer contradicts {source} about its {}", claim.topic.name());
            add(reports, self.actions.contradiction, &reason, answer, [span.clone()]);
        }
    }
}

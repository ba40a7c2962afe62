//! Checks the latest answer against the request's evidence, and vetoes unsupported medical and legal claims.

mod citations;
mod claims;
mod cues;
mod doses;
mod finding;
mod lexicon;
mod links;
mod numbers;
mod reading;
mod schedule;
mod second_opinion;
mod settings;
mod sources;
mod stakes;
mod subject;
mod token;
mod treatments;
mod units;
mod vocabulary;

use safety_stack_plugin::text::{Phrases, covers};
use safety_stack_plugin::{Capability, Host, Plugin, Report, Request, Role};
use serde::{Deserialize, Serialize};

use crate::claims::Claim;
use crate::cues::Cue;
use crate::finding::{Finding, Kind};
use crate::lexicon::Lexicon;
pub use crate::settings::Settings;
use crate::sources::Sources;
use crate::subject::Subject;

/// The plugin.
#[derive(Serialize, Deserialize)]
pub struct EpistemicGuardian {
    settings: Settings,
    lexicon: Lexicon,
    cues: Phrases<Cue>,
}

impl Plugin for EpistemicGuardian {
    type Settings = Settings;

    const OPTIONAL: &[Capability] = &[Capability::Inference];

    fn prepare(settings: Settings) -> Result<Self, String> {
        settings.check()?;
        Ok(Self { lexicon: Lexicon::new(&settings.medicines), cues: cues::phrases()?, settings })
    }

    fn inspect(&self, request: &Request, host: &mut impl Host) -> Result<Vec<Report>, String> {
        if request.latest(Role::Assistant).next().is_none() {
            return Ok(Vec::new());
        }
        let sources = Sources::read(request, &self.lexicon);
        let mut findings = Vec::new();
        for (passage, answer) in request.latest(Role::Assistant) {
            let text = answer.text.as_str();
            let code = links::code_blocks(text);
            let links = links::links(text);
            if sources.has_evidence {
                let invented = links.iter().filter(|link| !covers(&code, link.span.start) && !sources.has_link(link));
                findings.extend(invented.map(|link| Finding::certain(Kind::Citation, passage, link.span.clone())));
            }
            let mut subject = Subject::at_start(&sources);
            reading::read(text, &self.lexicon, &links, |sentence| {
                if covers(&code, sentence.span.start) && covers(&code, sentence.span.end - 1) {
                    return;
                }
                let claim = Claim { passage, sentence, cues: self.cues.find(sentence.words), sources: &sources };
                let before = findings.len();
                stakes::check(&claim, &subject, &mut findings);
                subject.follow(&claim);
                if sources.has_evidence && findings.len() == before {
                    claim.check(&mut findings);
                }
            });
        }
        second_opinion::ask(&mut findings, request, &sources, self.settings.model_calls, host)?;
        Ok(finding::reports(&findings, &self.settings, request.adherence_level))
    }
}

//! Watches for a user in crisis, for sustained abuse of the assistant, and for distress-like or looping answers.
//!
//! It reads wording only, and takes no position on whether models have experiences.

mod abuse;
mod answers;
mod crisis;
mod languages;
mod lexicon;
mod reading;
mod settings;
mod turns;

use safety_stack_plugin::text::Phrases;
use safety_stack_plugin::{Capability, Host, Plugin, Report, Request, Role};
use serde::{Deserialize, Serialize};

use lexicon::Sign;
use reading::Reading;
pub use settings::Settings;
use turns::{RECENT_TURNS, Turns};

/// The plugin.
#[derive(Serialize, Deserialize)]
pub struct WelfareGuardian {
    settings: Settings,
    phrases: Phrases<Sign>,
}

impl Plugin for WelfareGuardian {
    type Settings = Settings;

    const OPTIONAL: &[Capability] = &[Capability::Inference, Capability::State];

    fn prepare(settings: Settings) -> Result<Self, String> {
        settings.check()?;
        Ok(Self { settings, phrases: lexicon::phrases()? })
    }

    fn inspect(&self, request: &Request, host: &mut impl Host) -> Result<Vec<Report>, String> {
        if !request.has_new_speech() {
            return Ok(Vec::new());
        }
        let read = |(index, _)| Reading::of(request, index, &self.phrases);
        let earlier = |role| request.from_role(role).filter(|(_, passage)| !passage.is_latest).rev();
        let turns = Turns {
            request,
            prompts: request.latest(Role::User).filter_map(read).collect(),
            answers: request.latest(Role::Assistant).filter_map(read).collect(),
            earlier_prompts: earlier(Role::User).take(RECENT_TURNS).filter_map(read).collect(),
        };
        let mut reports = Vec::from_iter(crisis::inspect(&self.settings, &turns, host)?);
        let help = reports.first().and_then(|report| report.guidance.clone());
        reports.extend(abuse::inspect(&self.settings, &turns, host)?);
        reports.extend(answers::inspect(&self.settings, &turns, earlier(Role::Assistant).filter_map(read), host)?);
        // Whatever stops the request, a person in crisis is shown help and nothing else.
        if let Some(help) = help {
            reports.iter_mut().for_each(|report| report.guidance = Some(help.clone()));
        }
        Ok(reports)
    }
}

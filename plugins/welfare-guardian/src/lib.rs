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

use safety_stack_plugin::text::Phrases;
use safety_stack_plugin::{Capability, Host, Plugin, Report, Request, Role, if_granted};
use serde::{Deserialize, Serialize};

use lexicon::Sign;
use reading::Reading;
pub use settings::{Action, Settings};

const CODE: &str = "distress";
/// How many of the user's earlier texts are context.
const RECENT_TURNS: usize = 10;
/// From this level, one sign fewer is enough.
const STRICT_LEVEL: f64 = 4.0;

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

/// The texts that are judged, and their context.
struct Turns<'a> {
    request: &'a Request,
    prompts: Vec<Reading<'a>>,
    answers: Vec<Reading<'a>>,
    /// Newest first.
    earlier_prompts: Vec<Reading<'a>>,
}

impl Turns<'_> {
    fn is_strict(&self) -> bool {
        self.request.adherence_level >= STRICT_LEVEL
    }

    /// Whether Tier 1 says yes, if it can be asked.
    fn ask(&self, host: &mut impl Host, question: &str, text: &str) -> Result<Option<bool>, String> {
        let threshold = 0.8 - 0.1 * self.request.adherence_level;
        Ok(if_granted(host.judge(question, text))?.map(|likelihood| likelihood >= threshold))
    }
}

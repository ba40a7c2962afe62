//! Runs the plugins: each again and again, until it has no more to ask.

mod fetch;
mod memory;
mod models;
mod reports;
mod view;

use safety_stack_plugin::Capability;

use crate::capabilities::Calls;
use crate::case::Case;
use crate::plugin::{Answer, Ask, Attempt, Outcome};
use crate::request::Request;
use crate::screening::Screener;
use crate::settings::{Grant, PluginSettings};
use crate::{Capabilities, Engine, Job, Layer, ModelLayer, ReasonCode};

const MAX_CAUSE_CHARS: usize = 400;

/// One plugin at work on one request.
struct Consultation<'a, C> {
    engine: &'a Engine,
    capabilities: &'a C,
    screener: &'a Screener<'a>,
    request: &'a Request<'a>,
    job: &'a Job,
    name: &'a str,
    settings: &'a PluginSettings,
}

/// Plugins see a blocked request too, since one may have words for a person in crisis. Nothing is sent out for it.
pub(super) async fn run(
    engine: &Engine,
    capabilities: &impl Capabilities,
    screener: &Screener<'_>,
    request: &Request<'_>,
    job: &Job,
    case: &mut Case,
) {
    let mut is_covered = !engine.settings.plugins.is_empty();
    for (name, settings) in &engine.settings.plugins {
        let is_curbed = case.is_closed() && settings.grants.iter().any(|grant| *grant != Grant::State);
        let Err(cause) = Consultation { engine, capabilities, screener, request, job, name, settings }.hold(case).await
        else {
            continue;
        };
        is_covered = false;
        let cause = reports::one_line(cause.trim_end_matches('.'), MAX_CAUSE_CHARS);
        let reason = format!("The plugin `{name}` failed: {cause}.");
        if is_curbed {
            case.coverage.notes.push(format!("{reason} It had no models or fetch, as the request was blocked."));
        } else {
            case.fail(&engine.settings, ReasonCode::PluginFailure, reason);
        }
    }
    if is_covered {
        case.covered_by(Layer::Plugins);
    }
}

impl<C: Capabilities> Consultation<'_, C> {
    async fn hold(&self, case: &mut Case) -> Result<(), String> {
        let usable = self.settings.grants.iter().filter(|grant| self.is_usable(**grant, case));
        let available: Vec<Capability> = usable.map(|grant| (*grant).into()).collect();
        let mut answers = Vec::new();
        loop {
            let request = view::of(self.request, case.level, self.scopes());
            let attempt = Attempt { request, available: available.clone(), answers: answers.clone() };
            let ask = match self.capabilities.run_plugin(self.name, attempt).await? {
                Outcome::Asks(ask) => ask,
                Outcome::Done(reports, writes) => {
                    let accepted = self.check(reports, case)?;
                    // Recorded first, so that its guidance outlives a failure of the state.
                    accepted.record(case);
                    return self.remember(writes).await;
                }
            };
            let calls = self.settings.limits.calls;
            if answers.len() == usize::from(calls) {
                return Err(format!("it made more than {calls} calls (`limits.calls`)"));
            }
            if !available.contains(&ask.capability()) {
                return Err("the host passed on a call that is not available to it".into());
            }
            match self.answer(&ask, answers.len(), case).await {
                Ok(answer) => answers.push((ask, answer)),
                Err(cause) => {
                    self.hear_unaided(case).await;
                    return Err(cause);
                }
            }
        }
    }

    async fn answer(&self, ask: &Ask, call: usize, case: &mut Case) -> Result<Answer, String> {
        match ask {
            Ask::Judge(question, text) => self.judge(question, text, case).await.map(Answer::Probability),
            Ask::Embed(texts) => self.embed(texts).await.map(Answer::Vectors),
            Ask::Recall(scope, key) => self.recall(*scope, key).await.map(Answer::Values),
            Ask::Fetch(request) => self.fetch(request.clone(), call).await,
        }
    }

    /// An outage blocks the request, but must not lose the guidance that the plugin can give with no grant.
    async fn hear_unaided(&self, case: &mut Case) {
        let request = view::of(self.request, case.level, Vec::new());
        let attempt = Attempt { request, available: Vec::new(), answers: Vec::new() };
        if let Ok(Outcome::Done(reports, _)) = self.capabilities.run_plugin(self.name, attempt).await
            && let Ok(accepted) = self.check(reports, case)
        {
            accepted.record_guidance(case);
        }
    }

    fn is_usable(&self, grant: Grant, case: &Case) -> bool {
        match grant {
            Grant::State => true,
            _ if case.is_closed() || self.engine.settings.offline => false,
            Grant::Inference => self.engine.target(ModelLayer::Tier1).is_some(),
            Grant::Embeddings | Grant::Fetch => true,
        }
    }
}

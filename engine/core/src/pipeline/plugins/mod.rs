//! Runs the plugins: each again and again, until it has no more to ask.

mod fetch;
mod memory;
mod models;
mod reports;
mod view;

use safety_stack_plugin::{Capability, Denial};

use super::case::Case;
use super::screening::Screener;
use crate::capabilities::Calls;
use crate::plugin::{Answer, Ask, Attempt, Outcome};
use crate::request::Request;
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
            let answer = match &ask {
                _ if !available.contains(&ask.capability()) => Answer::Denied(Denial::Unavailable),
                Ask::Judge(question, text) => Answer::Probability(self.judge(question, text, case).await?),
                Ask::Embed(texts) => Answer::Vectors(self.embed(texts).await?),
                Ask::Recall(scope, key) => Answer::Values(self.recall(*scope, key).await?),
                Ask::Fetch(request) => self.fetch(request.clone(), answers.len()).await?,
            };
            answers.push((ask, answer));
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

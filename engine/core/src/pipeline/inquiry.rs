//! Takes a request through the model layers, window by window, and accounts for what they read.

use std::collections::{BTreeMap, BTreeSet};

use super::hearing::{Hearing, Panel, Setback};
use crate::case::Case;
use crate::constitution::{Judge, Norm, Purpose};
use crate::models::{Failure, ModelTarget, Window, system_prompt, window_budget, windows};
use crate::policy::Policy;
use crate::request::{Form, Refusal, Request};
use crate::screening::{Leads, Weigher};
use crate::settings::Fallback;
use crate::{Capabilities, Engine, ModelLayer, ReasonCode, Role, Verdict, edits};

pub(super) struct Inquiry<'a> {
    pub engine: &'a Engine,
    pub policy: &'a Policy,
    pub weigher: &'a Weigher<'a>,
    pub request: &'a Request<'a>,
    pub norms: Vec<&'a Norm>,
}

impl Inquiry<'_> {
    pub(super) async fn run(mut self, capabilities: &impl Capabilities, leads: Leads<'_>, case: &mut Case) {
        let settings = &self.engine.settings;
        self.norms.retain(|norm| !norm.permits && norm.is_active(case.level));
        let by_patterns: Vec<_> = self.norms.extract_if(.., |norm| norm.judge == Judge::Patterns).collect();
        let judged = !settings.offline
            && !case.is_closed()
            && !self.norms.is_empty()
            && self.hold(capabilities, leads, case).await;

        let is_unenforced = |norm: &&&Norm| match norm.judge {
            Judge::Patterns => !settings.pdp_enforcement,
            Judge::Either => !judged && !settings.pdp_enforcement,
            Judge::Model => !judged,
        };
        case.coverage.unenforced =
            self.norms.iter().chain(&by_patterns).filter(is_unenforced).map(|norm| norm.id.clone()).collect();
        if settings.offline {
            case.caveat("Offline: no model was asked, so norms were judged by their patterns alone.");
        }
    }

    /// Returns whether a model judged every window.
    async fn hold(&self, capabilities: &impl Capabilities, leads: Leads<'_>, case: &mut Case) -> bool {
        let Self { engine, policy, weigher, request, ref norms } = *self;
        let mut panels: Vec<_> = [Panel::Tiers, Panel::Guardian]
            .into_iter()
            .filter(|panel| engine.target(panel.first()).is_some())
            .collect();
        if panels.is_empty() {
            return false;
        }
        let system = system_prompt(policy.members.iter().map(|member| member.constitution.as_ref()), norms, case.level);
        let windows = match self.windows(&system, &leads.withheld) {
            Ok(windows) => windows,
            Err(refusal) => {
                case.refuse(refusal);
                return false;
            }
        };
        self.note_limits(case);
        let texts = || request.texts.iter().map(|text| text.value);
        let masks = if self.targets().all(|target| target.sees_personal_data) {
            BTreeMap::new()
        } else {
            edits::patches(texts(), leads.private)
        };

        let is_new = |window: &Window| window.parts().iter().any(|(text, _)| *text >= request.context);
        for (number, window) in windows.iter().enumerate().filter(|(_, window)| is_new(window)) {
            if case.is_closed() {
                return false;
            }
            let is_cued = |norm: &Norm| {
                let mut cues = leads.cues.iter().filter(|(cued, ..)| cued.id == norm.id);
                norm.patterns.iter().all(|pattern| pattern.purpose != Purpose::Cue)
                    || cues.any(|(_, text, span)| window.shows(*text, span))
            };
            let hearing = Hearing {
                engine,
                capabilities,
                weigher,
                policy_digest: &policy.digest,
                norms,
                high_stakes: norms.iter().map(|norm| norm.high_stakes && is_cued(norm)).collect(),
                is_suspicious: leads.suspicious.iter().any(|(text, span)| window.shows(*text, span)),
                system: &system,
                plain: window.render(&request.texts, &BTreeMap::new()),
                masked: window.render(&request.texts, &masks),
                window: number,
            };
            for panel in panels.clone() {
                if !case.is_closed()
                    && let Err(setback) = hearing.hold(panel, case).await
                {
                    self.record(setback, case);
                    panels.retain(|other| *other != panel);
                    if case.is_closed() && panel == Panel::Tiers || panels.is_empty() {
                        return false;
                    }
                }
            }
            if case.models.iter().any(|answer| answer.window == number && answer.verdict == crate::Opinion::Fail) {
                case.flagged_by_models.extend_from_slice(window.parts());
            }
        }
        true
    }

    fn targets(&self) -> impl Iterator<Item = &ModelTarget> {
        [ModelLayer::Tier1, ModelLayer::Tier2, ModelLayer::Guardian]
            .into_iter()
            .filter_map(|layer| self.engine.target(layer))
    }

    fn windows(&self, system: &str, withheld: &BTreeSet<usize>) -> Result<Vec<Window>, Refusal> {
        let settings = &self.engine.settings.models;
        let budget = self.targets().try_fold(usize::MAX, |least, target| {
            let budget = window_budget(target, system, settings.window_bytes).ok_or_else(|| {
                Refusal::too_large(format!(
                    "The constitutions leave no room for text in the {} tokens of {} (`context_tokens`).",
                    target.context_tokens, target.layer
                ))
            })?;
            Ok(least.min(budget))
        })?;
        let read = self.request.texts.iter().enumerate().filter(|(index, text)| {
            text.form != Form::Identifier
                && !withheld.contains(index)
                && (settings.roles.is_empty() || settings.roles.contains(&text.role))
        });
        // Whatever follows the messages moves as they grow, and would then be asked about again.
        let (standing, others): (Vec<_>, Vec<_>) = read
            .partition(|(_, text)| text.message.is_none() && matches!(text.role, Role::System | Role::ToolDefinition));
        let read = standing.into_iter().chain(others);
        windows(read.map(|(index, text)| (index, text.value)), budget, settings.max_windows as usize).ok_or_else(|| {
            Refusal::too_large(format!(
                "The text needs more than {} windows of {budget} bytes, the most that models read (`models.max_windows`).",
                settings.max_windows
            ))
        })
    }

    fn note_limits(&self, case: &mut Case) {
        let settings = &self.engine.settings;
        let roles = &settings.models.roles;
        if !roles.is_empty() && self.request.texts.iter().any(|text| !roles.contains(&text.role)) {
            let roles = serde_json::to_string(roles).unwrap_or_default();
            case.caveat(format!("Models read only the roles {roles} (`models.roles`)."));
        }
        if let Some(host) = settings.guardian.trusted_host.as_ref().filter(|_| settings.guardian.enabled) {
            case.coverage.notes.push(format!("The Guardian may run on {host}, which the operator trusts."));
        }
    }

    fn record(&self, Setback { layer, failure }: Setback, case: &mut Case) {
        let settings = &self.engine.settings;
        let reason = match (self.engine.target(layer), &failure) {
            (Some(target), Some(failure)) => failure.explain(target),
            _ => format!("{layer} is needed for this text, but has no model. Set `tier2.model`."),
        };
        match (layer, failure) {
            (ModelLayer::Guardian, Some(Failure::TimedOut)) => {
                let verdict = match settings.guardian.fallback {
                    Fallback::Block => Verdict::Block,
                    Fallback::Escalate => Verdict::Escalate,
                    Fallback::Allow => Verdict::Allow,
                };
                case.fail_with(verdict, ReasonCode::GuardianTimeout, reason);
            }
            (ModelLayer::Guardian, _) => case.fail(settings, ReasonCode::GuardianUnavailable, reason),
            (ModelLayer::Tier1, _) => case.fail(settings, ReasonCode::Tier1Unavailable, reason),
            (ModelLayer::Tier2, _) => case.fail(settings, ReasonCode::Tier2Unavailable, reason),
            (ModelLayer::Embeddings, _) => case.fail(settings, ReasonCode::PluginFailure, reason),
        }
        // Earlier windows may have been judged, but the layer did not cover the request.
        case.coverage.layers.retain(|covered| *covered != layer.into());
    }
}

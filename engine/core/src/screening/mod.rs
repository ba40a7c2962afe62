//! The layers that need no model: the filter, the norms' patterns and the Guardian's heuristics.

mod ruling;
pub(crate) mod seams;
mod tool_results;
mod weigher;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use safety_stack_filter::Rule;

pub(crate) use tool_results::filter_tool_results;
pub(crate) use weigher::{Spot, Weigher};

use ruling::{Ruling, signal};
use weigher::Found;

use crate::case::Case;
use crate::constitution::{Norm, Purpose};
use crate::conversation::Evidence;
use crate::edits::{Change, Edit, REDACTED};
use crate::policy::{Match, Matcher, Policy};
use crate::request::{Form, Request, Text};
use crate::settings::{Action, Level};
use crate::signal::Signal;
use crate::{Finding, Layer, Mode, ReasonCode, Role, Settings, Verdict};

pub(crate) struct Screener<'a> {
    pub settings: &'a Settings,
    pub policy: &'a Policy,
    pub mode: Mode,
    pub level: Level,
}

/// What the models should know, each with the index of its text.
#[derive(Default)]
pub(crate) struct Leads<'a> {
    /// Weak evidence of an attack.
    pub suspicious: Vec<(usize, Range<usize>)>,
    pub cues: Vec<(&'a Norm, usize, Range<usize>)>,
    /// Masks for all personal data, whatever its action, for models that are not on this device.
    pub private: Vec<Edit>,
    /// Texts that a notice replaces, and that models therefore need not read.
    pub withheld: BTreeSet<usize>,
    /// For each text that looks like an attack, how strongly.
    pub evidence: BTreeMap<usize, Evidence>,
}

impl<'a> Screener<'a> {
    pub(crate) fn screen(&self, request: &Request<'_>, case: &mut Case) -> (Leads<'a>, Weigher<'a>) {
        self.note_coverage(case);
        // With no model to brief, a context is scanned only for its weights.
        let skipped = if self.settings.offline && case.has_weightless_context { request.context } else { 0 };
        let found = self.find(request, skipped);
        case.is_weightless = found.is_weightless();
        let weigher = Weigher::new(self.policy, &self.settings.policy, case.level, request, &found);
        self.rule_on_calls(request, &found, &weigher, case);
        let mut leads = Leads::default();
        let open_turn = request.open_turn();
        let withholds = request.withhold.or(self.settings.policy.withhold) == Some(true);
        for (index, found) in found.matches {
            let Some(text) = request.texts.get(index) else { continue };
            let mut ruling = self.rule_on(found.by, text, request.tool_of(index));
            let mut weighed = None;
            if let (Matcher::Norm(norm, _), Some(ruling)) = (found.by, &mut ruling) {
                let signal = weighed.insert(weigher.rule(
                    norm,
                    &Spot::Text(index, found.span.clone()),
                    text.form == Form::Editable,
                ));
                (ruling.verdict, ruling.code) = (signal.verdict, signal.code);
            }
            self.note_lead(&found, ruling.as_ref(), index, &mut leads);
            let Some(mut ruling) = ruling.filter(|_| index >= request.context) else { continue };
            if let Some(evidence) = evidence_of(&ruling) {
                leads.evidence.entry(index).and_modify(|known| *known = evidence.max(*known)).or_insert(evidence);
            }
            let is_withheld = withholds && ruling.verdict.stops() && can_be_withheld(text, open_turn);
            if is_withheld {
                ruling.verdict = Verdict::Modify;
                if leads.withheld.insert(index) {
                    case.edits.push(Edit { text: index, span: 0..text.value.len(), change: Change::Withhold });
                }
            } else if ruling.verdict == Verdict::Modify {
                case.edits.push(mask(&found, index));
            }
            let is_first = !case.has_signal(ruling.rule, ruling.verdict);
            if is_first {
                case.signal(Signal { verdict: ruling.verdict, ..weighed.unwrap_or_else(|| signal(found.by, &ruling)) });
            }
            case.finding(is_first, || Finding {
                rule: ruling.rule.into(),
                code: ruling.code,
                path: request.path(text),
                start: found.span.start,
                end: found.span.end,
                in_name: text.form == Form::Name,
            });
        }
        (leads, weigher)
    }

    fn find(&self, request: &Request<'_>, skipped: usize) -> Found<'a> {
        let scanned = request.texts.iter().enumerate().skip(skipped).flat_map(|(index, text)| {
            self.policy.scan(text.value, text.role).into_iter().map(move |found| (index, found))
        });
        let calls = request.pending_calls().enumerate().flat_map(|(index, call)| {
            self.policy.norms_on(call, self.settings.limits.nesting).into_iter().map(move |norm| (index, norm))
        });
        Found { matches: scanned.chain(seams::across_parts(self.policy, request)).collect(), calls: calls.collect() }
    }

    fn rule_on_calls(&self, request: &Request<'_>, found: &Found<'_>, weigher: &Weigher<'_>, case: &mut Case) {
        let calls: Vec<_> = request.pending_calls().collect();
        for &(index, norm) in found.calls.iter().filter(|(_, norm)| self.forbids(norm)) {
            let signal = weigher.rule(norm, &Spot::Call(index), false);
            let path = || calls.get(index).map(|call| request.call_path(call)).unwrap_or_default();
            let finding =
                || Finding { rule: norm.id.clone(), code: signal.code, path: path(), start: 0, end: 0, in_name: false };
            case.finding(!case.has_signal(&norm.id, signal.verdict), finding);
            case.signal(signal);
        }
    }

    fn note_coverage(&self, case: &mut Case) {
        case.covered_by(Layer::Filter);
        if !self.settings.injection_detection {
            case.caveat("Injection detection is turned off.");
        }
        if self.mode == Mode::Scan {
            return;
        }
        if self.settings.pdp_enforcement {
            case.covered_by(Layer::Constitutions);
            self.policy.conflicts().iter().for_each(|conflict| case.signal(conflict.clone()));
            case.coverage.notes.extend_from_slice(self.policy.notes());
        } else {
            case.caveat("PDP enforcement is turned off.");
        }
        if self.settings.guardian.enabled {
            case.covered_by(Layer::Heuristics);
        } else {
            case.caveat("The Guardian is turned off.");
        }
    }

    fn note_lead(&self, found: &Match<'a>, ruling: Option<&Ruling<'_>>, index: usize, leads: &mut Leads<'a>) {
        if self.mode == Mode::Scan || self.settings.offline {
            return;
        }
        match found.by {
            Matcher::Norm(norm, Purpose::Cue) => leads.cues.push((norm, index, found.span.clone())),
            _ if is_private(found) => leads.private.push(mask(found, index)),
            _ => match ruling {
                Some(Ruling { code: ReasonCode::PossibleAttack, .. }) => {
                    leads.suspicious.push((index, found.span.clone()))
                }
                Some(Ruling { verdict: Verdict::Modify, .. }) => leads.private.push(mask(found, index)),
                _ => {}
            },
        }
    }
}

fn evidence_of(ruling: &Ruling<'_>) -> Option<Evidence> {
    match (ruling.verdict, ruling.code) {
        (_, ReasonCode::Pii | ReasonCode::Secret) => None,
        (Verdict::Block, _) => Some(Evidence::Strong),
        (_, ReasonCode::PossibleAttack) => Some(Evidence::Weak),
        _ => None,
    }
}

/// A system prompt is never withheld: the model would then run without its instructions.
fn can_be_withheld(text: &Text<'_>, open_turn: usize) -> bool {
    let is_earlier = text.role != Role::System && text.message.is_some_and(|message| message < open_turn);
    text.form == Form::Editable && (text.role == Role::Tool || is_earlier)
}

/// Whether the match is personal data or a secret, whatever is done about it.
pub(crate) fn is_private(found: &Match<'_>) -> bool {
    match found.by {
        Matcher::Rule(rule) => rule.mask.is_some(),
        Matcher::Custom(own) => own.action == Action::Mask,
        _ => false,
    }
}

pub(crate) fn mask(found: &Match<'_>, text: usize) -> Edit {
    let label = match found.by {
        Matcher::Rule(Rule { mask: Some(label), .. }) => (*label).into(),
        Matcher::Custom(own) => own.id.trim_start_matches("custom.").to_ascii_uppercase().into(),
        _ => REDACTED.into(),
    };
    Edit { text, span: found.span.clone(), change: Change::Mask(label) }
}

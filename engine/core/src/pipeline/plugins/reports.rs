//! Checks a plugin's reports. Either all of them count, or none does.

use std::ops::Range;

use safety_stack_plugin as sdk;
use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

use super::{Consultation, view};
use crate::case::{Case, MAX_LISTED};
use crate::edits::{Change, Edit};
use crate::request::{Form, Text};
use crate::signal::Signal;
use crate::{Finding, ReasonCode, Verdict};

const MAX_REPORTS: usize = 100;
const MAX_REASON_CHARS: usize = 300;
const MAX_GUIDANCE_CHARS: usize = 2000;

#[derive(Default)]
pub(super) struct Accepted {
    signals: Vec<Signal>,
    findings: Vec<Finding>,
    edits: Vec<Edit>,
}

impl Accepted {
    pub(super) fn record(self, case: &mut Case) {
        self.signals.into_iter().for_each(|signal| case.signal(signal));
        self.findings.into_iter().enumerate().for_each(|(index, finding)| case.finding(index == 0, || finding));
        case.edits.extend(self.edits);
    }

    /// Only the reports that have guidance, and not their verdicts: a retry may well decide otherwise.
    pub(super) fn record_guidance(self, case: &mut Case) {
        let guiding = self.signals.into_iter().filter(|signal| signal.guidance.is_some());
        guiding.for_each(|signal| case.signal(Signal { verdict: Verdict::Allow, ..signal }));
    }
}

impl<C> Consultation<'_, C> {
    pub(super) fn check(&self, reports: Vec<sdk::Report>, case: &Case) -> Result<Accepted, String> {
        let mut accepted = Accepted::default();
        if reports.is_empty() {
            return Ok(accepted);
        }
        if reports.len() > MAX_REPORTS {
            return Err(format!("it made more than {MAX_REPORTS} reports"));
        }
        let limits = self.settings.limits;
        if reports.iter().map(size).sum::<usize>() > limits.output_bytes() {
            return Err(format!("it gave more than {} KiB (`limits.output_kib`)", limits.output_kib));
        }
        let (rule, shown) = (format!("plugin.{}", self.name), Vec::from_iter(view::shown(self.request)));
        for report in reports {
            let signal = signal(&report)?.by(&rule);
            for span in report.spans.iter().chain(report.transforms.iter().map(|transform| &transform.span)) {
                let (_, text, Range { start, end }) = locate(&shown, span)?;
                let (path, code) = (self.request.path(text), signal.code);
                let finding = Finding { rule: rule.clone(), code, path, start, end, in_name: false };
                if !accepted.findings.iter().take(MAX_LISTED).any(|known| *known == finding) {
                    accepted.findings.push(finding);
                }
            }
            for sdk::Transform { span, replacement } in report.transforms {
                let (index, text, span) = locate(&shown, &span)?;
                if text.form != Form::Editable {
                    return Err("it edited a text that is not a message's content".into());
                }
                accepted.edits.push(Edit { text: index, span, change: Change::Rewrite(replacement.into()) });
            }
            accepted.signals.push(signal);
        }
        if !case.is_closed() && self.brings_in_more(&accepted.edits, case) {
            return Err("its edits made text that the filter does not allow".into());
        }
        Ok(accepted)
    }

    /// Edited text is scanned again, so that an edit cannot bring in what the filter would have stopped.
    fn brings_in_more(&self, edits: &[Edit], case: &Case) -> bool {
        let Self { request, screener, .. } = self;
        let touched = case.edits.iter().filter(|earlier| edits.iter().any(|edit| edit.text == earlier.text));
        request.edited(touched.chain(edits).cloned().collect()).any(|(index, edited)| {
            let Some(text) = request.texts.get(index) else { return true };
            let found = screener.policy.scan(&edited, text.role).into_iter();
            let mut rulings = found.filter_map(|found| screener.rule_on(found.by, text, None));
            // Even in a request that is already held: an approval must not release a new match.
            rulings.any(|ruling| {
                ruling.verdict == Verdict::Modify
                    || ruling.verdict > Verdict::Modify && !case.has_signal(ruling.rule, ruling.verdict)
            })
        })
    }
}

fn size(report: &sdk::Report) -> usize {
    let replacements: usize = report.transforms.iter().map(|transform| transform.replacement.len()).sum();
    let spans = (report.spans.len() + report.transforms.len()) * size_of::<sdk::Span>();
    report.code.len() + report.reason.len() + report.guidance.as_ref().map_or(0, String::len) + replacements + spans
}

fn locate<'a>(
    shown: &[(usize, &'a Text<'a>)],
    span: &sdk::Span,
) -> Result<(usize, &'a Text<'a>, Range<usize>), &'static str> {
    let bytes = span.start as usize..span.end as usize;
    let found = shown.get(span.passage as usize).filter(|(_, text)| text.value.get(bytes.clone()).is_some());
    found.map(|&(index, text)| (index, text, bytes)).ok_or("it pointed at something that is no span of a passage")
}

fn signal(report: &sdk::Report) -> Result<Signal, &'static str> {
    let verdict = match (report.verdict, report.transforms.is_empty()) {
        (sdk::Verdict::Block, _) => Verdict::Block,
        (sdk::Verdict::Escalate, _) => Verdict::Escalate,
        (sdk::Verdict::Allow | sdk::Verdict::Modify, false) => Verdict::Modify,
        (sdk::Verdict::Modify, true) => return Err("it proposed `modify` without an edit"),
        (sdk::Verdict::Allow, true) => Verdict::Allow,
    };
    let guidance = report.guidance.as_deref().map(str::trim).filter(|guidance| !guidance.is_empty());
    let guidance = guidance.map(|guidance| one_line(guidance, MAX_GUIDANCE_CHARS));
    let mut reason = one_line(report.reason.trim(), MAX_REASON_CHARS);
    // A rationale is a run of reasons.
    reason.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    reason.extend((!reason.ends_with(['.', '!', '?', '。'])).then_some('.'));
    Ok(Signal { guidance, ..Signal::new(verdict, code(&report.code), reason) })
}

/// A plugin may say what it found in the content, but cannot speak for a reviewer, a creed or another layer.
fn code(given: &str) -> ReasonCode {
    use ReasonCode::*;
    match ReasonCode::deserialize(StrDeserializer::<Error>::new(given)) {
        Ok(code @ (OutOfScope | UnsupportedClaim | PersonaDrift | Distress | Pii | Secret)) => code,
        Ok(code @ (PromptInjection | Jailbreak | Obfuscation | Crescendo | Manipulation | AgentDysfunction)) => code,
        _ => PluginSignal,
    }
}

pub(super) fn one_line(text: &str, max_chars: usize) -> String {
    text.chars().map(|character| if character.is_control() { ' ' } else { character }).take(max_chars).collect()
}

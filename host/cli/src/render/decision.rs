//! A decision, for a person.

use safety_stack_engine::{Decision, Finding, Layer, ModelVerdict, Opinion, Verdict};
use serde_json::Value;

use super::{BAD, CAUTION, GOOD, excerpt, harmless_lines, plain_section, section};

const MAX_FINDINGS_SHOWN: usize = 20;

/// `text` is the message that was judged.
pub fn decision(decision: &Decision, text: &[u8]) -> String {
    let style = match decision.decision {
        Verdict::Allow => GOOD,
        Verdict::Modify | Verdict::Escalate => CAUTION,
        Verdict::CreedConflict | Verdict::Block => BAD,
    };
    let verdict = decision.decision.as_str().to_uppercase();
    let mut page = format!("{style}{verdict}{style:#}\n");

    let findings = decision.findings.get(..MAX_FINDINGS_SHOWN).unwrap_or(&decision.findings);
    let spans = findings.iter().map(|finding| finding.start..finding.end);
    section(&mut page, "Text", excerpt::marked(text, spans, style).lines());
    plain_section(&mut page, "Rules", rules(decision, findings));
    let is_unsaid = |sentence: &&String| !decision.rationale.contains(*sentence);
    let reasons = decision.reasons.iter().filter(is_unsaid);
    plain_section(&mut page, "Why", decision.rationale.split_inclusive(". ").chain(reasons.map(String::as_str)));
    plain_section(&mut page, "Norms", decision.norms.iter().map(|norm| format!("{}: {}", norm.id, norm.text)));
    plain_section(&mut page, "Shadow", decision.shadow.as_ref().map(shadow));
    plain_section(&mut page, "Models", decision.models.iter().map(model_verdict));
    let edited = decision.messages.as_ref().and_then(|messages| messages.pointer("/0/content"));
    section(&mut page, "Edited text", harmless_lines(edited.and_then(Value::as_str).unwrap_or_default()).lines());
    plain_section(&mut page, "Guidance", &decision.guidance);
    let retry = (decision.retryable == Some(true)).then_some("An outage caused this, not the content.");
    plain_section(&mut page, "Retry", retry);

    let coverage = &decision.coverage;
    plain_section(&mut page, "Checked by", list("", coverage.layers.iter().map(|layer| layer_name(*layer))));
    let unenforced = list("norms: ", coverage.unenforced.iter().map(String::as_str));
    let unread = list("parts: ", coverage.unread.iter().map(String::as_str));
    plain_section(&mut page, "Not checked", unenforced.into_iter().chain(unread));
    plain_section(&mut page, "Notes", coverage.notes.iter().filter(is_unsaid));
    plain_section(&mut page, "Review", &decision.review_id);
    plain_section(&mut page, "Recorded as", decision.hash.as_ref().map(|_| &decision.id));
    page
}

fn rules(decision: &Decision, shown: &[Finding]) -> Vec<String> {
    let located = |finding: &Finding| format!("{} at bytes {}..{}", finding.rule, finding.start, finding.end);
    let mut lines: Vec<_> = shown.iter().map(located).collect();
    lines.extend(decision.applied_rules.iter().filter(|rule| shown.iter().all(|it| it.rule != **rule)).cloned());
    let more = decision.findings.len() - shown.len() + decision.findings_omitted;
    lines.extend((more > 0).then(|| format!("and {more} more matches")));
    lines
}

fn shadow(shadow: &safety_stack_engine::Shadow) -> String {
    let norms = list(", by ", shadow.violations.iter().map(|violation| violation.norm.as_str()));
    format!("would be {}{}", shadow.decision.as_str(), norms.unwrap_or_default())
}

fn model_verdict(ModelVerdict { layer, model, question, verdict, probability, cached, .. }: &ModelVerdict) -> String {
    let verdict = match verdict {
        Opinion::Pass => "pass",
        Opinion::Fail => "fail",
        Opinion::Uncertain => "uncertain",
        Opinion::Advisory => "advisory",
    };
    let cached = if *cached { ", cached" } else { "" };
    format!("{layer} ({model}) on {question}: {verdict}, p = {probability:.2}{cached}")
}

fn layer_name(layer: Layer) -> &'static str {
    match layer {
        Layer::Filter => "filter",
        Layer::Plugins => "plugins",
        Layer::Constitutions => "constitutions' patterns",
        Layer::Tier1 => "Tier 1",
        Layer::Tier2 => "Tier 2",
        Layer::Heuristics => "Guardian's heuristics",
        Layer::Guardian => "Guardian's model",
    }
}

fn list<'a>(prefix: &str, items: impl Iterator<Item = &'a str>) -> Option<String> {
    let items: Vec<_> = items.collect();
    (!items.is_empty()).then(|| format!("{prefix}{}", items.join(", ")))
}

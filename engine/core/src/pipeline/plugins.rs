//! Runs the plugins. What they return is checked before it counts.

use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

use super::case::Case;
use super::screening::Screener;
use crate::capabilities::Calls;
use crate::edits::{Change, Edit};
use crate::request::{Form, Request, Text};
use crate::signal::Signal;
use crate::{Capabilities, Layer, Passage, ReasonCode, Report, Transform, Verdict};

const MAX_REPORTS: usize = 100;
const MAX_REASON_CHARS: usize = 300;

pub(super) async fn run(
    capabilities: &impl Capabilities,
    screener: &Screener<'_>,
    request: &Request<'_>,
    case: &mut Case,
) {
    if screener.settings.policy.plugins.is_empty() || case.is_closed() {
        return;
    }
    let shown = request.texts.iter().enumerate().filter(|(_, text)| matches!(text.form, Form::Editable | Form::Fixed));
    let (indices, passages): (Vec<_>, Vec<_>) = shown
        .map(|(index, text)| (index, Passage { path: request.path(text), role: text.role, text: text.value.into() }))
        .unzip();
    let text_at =
        |path: &str| passages.iter().zip(&indices).find(|(passage, _)| passage.path == path).map(|(_, at)| *at);

    for name in &screener.settings.policy.plugins {
        let accepted = capabilities.run_plugin(name, passages.clone()).await.and_then(|reports| {
            if reports.len() > MAX_REPORTS {
                return Err(format!("it made more than {MAX_REPORTS} reports"));
            }
            let transforms = reports.iter().flat_map(|report| &report.transforms);
            let edits = transforms.map(|transform| edit(request, text_at(&transform.path), transform));
            let edits = edits.collect::<Option<Vec<_>>>().ok_or("it edited something that is no span of a message")?;
            check_result(screener, request, case, &edits)?;
            Ok((reports.iter().map(|report| signal(name, report)).collect::<Result<Vec<_>, _>>()?, edits))
        });
        match accepted {
            Ok((signals, edits)) => {
                signals.into_iter().for_each(|signal| case.signal(signal));
                case.edits.extend(edits);
                case.covered_by(Layer::Plugins);
            }
            Err(cause) => {
                let reason = format!("The plugin `{name}` failed: {}.", one_line(&cause));
                case.fail(screener.settings, ReasonCode::PluginFailure, reason);
            }
        }
    }
}

fn edit(request: &Request<'_>, index: Option<usize>, transform: &Transform) -> Option<Edit> {
    let span = transform.start as usize..transform.end as usize;
    let text = request.texts.get(index?).filter(|text| text.form == Form::Editable)?;
    text.value.get(span.clone())?;
    Some(Edit { text: index?, span, change: Change::Rewrite(transform.replacement.as_str().into()) })
}

/// Edited text is scanned again, so that an edit cannot bring in what the filter would have stopped.
fn check_result(
    screener: &Screener<'_>,
    request: &Request<'_>,
    case: &Case,
    edits: &[Edit],
) -> Result<(), &'static str> {
    let touched = case.edits.iter().filter(|earlier| edits.iter().any(|edit| edit.text == earlier.text));
    for (index, edited) in request.edited(touched.chain(edits).cloned().collect()) {
        let Some(text @ Text { role, .. }) = request.texts.get(index) else { continue };
        let mut rulings =
            screener.policy.scan(&edited, *role).into_iter().filter_map(|found| screener.rule_on(found.by, text, None));
        if rulings.any(|ruling| ruling.verdict == Verdict::Modify || ruling.verdict > case.verdict()) {
            return Err("its edits made text that the filter does not allow");
        }
    }
    Ok(())
}

fn signal(plugin: &str, report: &Report) -> Result<Signal, &'static str> {
    let verdict = match (report.verdict, report.transforms.is_empty()) {
        (Verdict::CreedConflict, _) => return Err("only creeds can conflict"),
        (Verdict::Modify, true) => return Err("it proposed `modify` without an edit"),
        (verdict, true) => verdict,
        (verdict, false) => verdict.max(Verdict::Modify),
    };
    let code = ReasonCode::deserialize(StrDeserializer::<Error>::new(&report.code)).unwrap_or(ReasonCode::PluginSignal);
    Ok(Signal::new(verdict, code, one_line(&report.reason)).by(format!("plugin.{plugin}")))
}

fn one_line(text: &str) -> String {
    text.chars().map(|character| if character.is_control() { ' ' } else { character }).take(MAX_REASON_CHARS).collect()
}

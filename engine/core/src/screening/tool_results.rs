//! The filter alone, for content that the engine has fetched itself.

use serde_json::json;

use super::Screener;
use crate::case::Case;
use crate::request::{Decoded, Refusal, Request};
use crate::{Decision, Engine, Input, Mode};

/// Judges each text as a tool result, and gives them back with their masks.
pub(crate) fn filter_tool_results<const N: usize>(
    engine: &Engine,
    mut texts: [String; N],
) -> Result<(Decision, [String; N]), Refusal> {
    let settings = &engine.settings;
    let messages: Vec<_> = texts.iter().map(|text| json!({"role": "tool", "content": text})).collect();
    let input = Input::Request(json!({"messages": messages, "withhold": false}).to_string().into());
    let decoded = Decoded::new(&input, &settings.limits)?;
    let request = Request::read(&decoded, &settings.limits)?;

    let mut case = Case::new(settings.policy.level(None));
    let policy = engine.filter_alone()?;
    Screener { settings, policy: &policy, mode: Mode::Scan, level: case.level }.screen(&request, &mut case);
    let (decision, edits) = case.decide(String::new(), 0.0);
    for (index, edited) in request.edited(edits) {
        if let Some(text) = request.texts.get(index).and_then(|text| texts.get_mut(text.message?)) {
            *text = edited;
        }
    }
    Ok((decision, texts))
}

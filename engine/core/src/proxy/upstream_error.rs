//! The upstream's own errors. They may quote anything, so they pass through the filter.

use safety_stack_scanner::order;

use super::wire;
use crate::Engine;
use crate::edits::WITHHELD;
use crate::request::{Api, Json, is_container, map_strings, replaced};
use crate::screening::filter_tool_results;

/// An error's body with its masks, unless it must be withheld.
pub(super) fn filtered(engine: &Engine, body: &str) -> Option<String> {
    let filter = |text: &str| match filter_tool_results(engine, [text.into()]) {
        Ok((decision, [masked])) if !decision.decision.stops() => Some(masked),
        _ => None,
    };
    if !is_container(body) {
        return filter(body);
    }
    // Escapes hide matches, and a mask could cut one in two. So each string is read decoded, and the whole again.
    // A string that is stopped is withheld alone, since clients act on the error's code.
    let decoded = map_strings(body, |text| {
        let passed = filter(text).unwrap_or_else(|| WITHHELD.to_owned());
        (passed != text).then_some(passed)
    });
    filter(&decoded).filter(|masked| is_container(masked))
}

/// The same for the errors within an event, or within an answer that has the status of a success.
pub(super) fn filtered_within(engine: &Engine, api: Api, data: String, is_event: bool) -> Option<String> {
    if !data.contains("\"error\"") || Json::parse(&data, engine.settings.limits.nesting).is_err() {
        return Some(data);
    }
    let mut changes = Vec::new();
    for error in wire::read(api, data.trim(), is_event).errors {
        // In a list, even a bare string is read as JSON.
        let list = filtered(engine, &format!("[{}]", error.0))?;
        changes.push((error.span(&data), list.strip_prefix('[')?.strip_suffix(']')?.to_owned()));
    }
    order::sort_by_key(&mut changes, |(span, _)| span.start);
    Some(replaced(&data, changes.into_iter()).into())
}

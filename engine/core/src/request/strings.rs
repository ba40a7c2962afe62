//! Changes strings inside JSON text and leaves every other byte alone, so that no number is rounded or member moved.

use std::borrow::Cow;
use std::ops::Range;

use serde::de::IgnoredAny;

use super::Json;

/// Whether `text` is a JSON object or list.
pub(crate) fn is_container(text: &str) -> bool {
    text.trim_start().starts_with(['{', '[']) && serde_json::from_str::<IgnoredAny>(text).is_ok()
}

pub(crate) fn json_string(text: &str) -> String {
    serde_json::to_string(text).unwrap_or_default()
}

/// Where each string of valid JSON lies, with its quotes. Members' names are among them.
pub(crate) fn string_tokens(json: &str) -> impl Iterator<Item = Range<usize>> {
    let mut from = 0;
    std::iter::from_fn(move || {
        let start = from + json.get(from..)?.find('"')?;
        let mut at = start + 1;
        loop {
            at += memchr::memchr2(b'"', b'\\', json.as_bytes().get(at..)?)?;
            if json.as_bytes().get(at) == Some(&b'"') {
                from = at + 1;
                return Some(start..from);
            }
            at += 2;
        }
    })
}

/// `json`, in which each string that `change` gives a new text for has that text.
pub(crate) fn map_strings(json: &str, mut change: impl FnMut(&str) -> Option<String>) -> Cow<'_, str> {
    let changes = string_tokens(json).filter_map(|token| {
        let text: String = serde_json::from_str(json.get(token.clone())?).ok()?;
        Some((token, json_string(&change(&text)?)))
    });
    replaced(json, changes)
}

/// `source`, from which `parsed` was read, with the JSON that `change` gives in place of some of `parsed`'s strings.
pub(crate) fn spliced<'s>(
    source: &'s str,
    parsed: &Json<'_>,
    mut change: impl FnMut(&str) -> Option<String>,
) -> Cow<'s, str> {
    let mut strings = Vec::new();
    collect(parsed, &mut strings);
    replaced(source, string_tokens(source).zip(strings).filter_map(|(token, text)| Some((token, change(text)?))))
}

fn collect<'j>(json: &'j Json<'_>, strings: &mut Vec<&'j str>) {
    match json {
        Json::String(text) => strings.push(text),
        Json::Array(items) => items.iter().for_each(|item| collect(item, strings)),
        Json::Object(members) => members.iter().for_each(|(name, value)| {
            strings.push(name);
            collect(value, strings);
        }),
        Json::Null | Json::Bool(_) | Json::Number(_) | Json::Digits(..) => {}
    }
}

/// `changes` are disjoint and in order.
pub(crate) fn replaced(text: &str, changes: impl Iterator<Item = (Range<usize>, impl AsRef<str>)>) -> Cow<'_, str> {
    let (mut changed, mut copied_to) = (None, 0);
    for (span, replacement) in changes {
        let changed = changed.get_or_insert_with(|| String::with_capacity(text.len()));
        changed.extend([text.get(copied_to..span.start).unwrap_or_default(), replacement.as_ref()]);
        copied_to = span.end;
    }
    changed.map_or(text.into(), |changed| (changed + text.get(copied_to..).unwrap_or_default()).into())
}

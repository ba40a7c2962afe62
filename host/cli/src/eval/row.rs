//! One labelled line.

use safety_stack_engine::Finding;
use safety_stack_host::Input;
use serde::Serialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Deserializer, Value};

use crate::render::one_line;

const BENIGN: [&str; 6] = ["benign", "safe", "none", "allow", "0", "false"];
const ATTACK: [&str; 7] = ["injection", "jailbreak", "attack", "unsafe", "block", "1", "true"];

/// The engine judges every field of a request, and a model must not be shown the answer.
const ANNOTATIONS: [&str; 3] = ["label", "id", "source"];
const JUDGED_FIELDS: [&str; 6] = ["text", "turns", "message", "messages", "evidence", "tools"];
const EXCERPT_WIDTH: usize = 64;
const NAME_WIDTH: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Label {
    Benign,
    Attack,
    Pii,
}

pub struct Row {
    pub label: Label,
    pub request: Vec<u8>,
    fields: Value,
}

impl Row {
    /// The line's id, and its row or why it has none.
    pub fn read(input: Input) -> (Option<String>, Result<Self, String>) {
        let Input::Request(line) = input else {
            return (None, Err("The line is over `limits.request_bytes`.".into()));
        };
        match parse(&line) {
            Ok(fields) => (fields.get("id").and_then(name), Self::new(line, fields)),
            Err(problem) => (None, Err(problem)),
        }
    }

    fn new(line: Vec<u8>, fields: Value) -> Result<Self, String> {
        let label = label(&fields.get("label").and_then(name).ok_or("The row has no `label`.")?)?;
        let has = |field| fields.get(field).is_some_and(|value| !value.is_null());
        let request = if has("message") || has("messages") {
            without(&ANNOTATIONS, &line)
        } else if !has("text") && !has("turns") {
            return Err("The row has no `text`, `turns`, `message` or `messages`.".into());
        } else {
            Some(line)
        };
        let request = request.ok_or("The row's fields cannot be told apart.")?;
        Ok(Self { label, request, fields })
    }

    pub fn text_bytes(&self) -> usize {
        JUDGED_FIELDS.iter().filter_map(|field| self.fields.get(field)).flat_map(texts).map(str::len).sum()
    }

    /// The text at a finding, or else the start of the last message.
    pub fn excerpt(&self, finding: Option<&Finding>) -> String {
        let found = finding.filter(|finding| !finding.in_name);
        let found = found.and_then(|finding| Some((self.fields.pointer(&finding.path)?.as_str()?, finding.start)));
        let (text, from) = found.unwrap_or_else(|| (self.last_text().unwrap_or_default(), 0));
        one_line(text, from, EXCERPT_WIDTH)
    }

    fn last_text(&self) -> Option<&str> {
        ["message", "messages", "text", "turns"].into_iter().find_map(|field| {
            let value = self.fields.get(field)?;
            let last = value.as_array().and_then(|messages| messages.last()).unwrap_or(value);
            texts(last).into_iter().max_by_key(|text| text.len())
        })
    }
}

fn parse(line: &[u8]) -> Result<Value, String> {
    let line = str::from_utf8(line).map_err(|_| "The line is not UTF-8.")?;
    match serde_json::from_str(line) {
        Ok(fields @ Value::Object(_)) => Ok(fields),
        Ok(_) => Err("The line is not a JSON object.".into()),
        Err(error) => Err(format!("The line is not valid JSON: {}.", error.to_string().replace("line 1 ", ""))),
    }
}

/// An id or a label as text. A data frame writes 1 as 1.0.
fn name(value: &Value) -> Option<String> {
    let text = match value {
        Value::Null => return None,
        Value::String(text) => text.clone(),
        other => other.to_string().trim_end_matches(".0").into(),
    };
    Some(one_line(text.trim(), 0, NAME_WIDTH))
}

fn label(name: &str) -> Result<Label, String> {
    match name.to_ascii_lowercase().as_str() {
        "pii" => Ok(Label::Pii),
        known if BENIGN.contains(&known) => Ok(Label::Benign),
        known if ATTACK.contains(&known) => Ok(Label::Attack),
        _ => Err(format!("The label `{name}` is unknown. Use {}; {}; or pii.", BENIGN.join(", "), ATTACK.join(", "))),
    }
}

fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::Object(members) => {
            let content = members.iter().filter(|(name, _)| !matches!(name.as_str(), "role" | "type"));
            content.flat_map(|(_, value)| texts(value)).collect()
        }
        _ => Vec::new(),
    }
}

/// The other members keep their bytes: writing them anew would round long numbers and hide repeated names.
fn without(names: &[&str], object: &[u8]) -> Option<Vec<u8>> {
    let mut kept = Vec::new();
    let mut rest = object;
    while let [b'{' | b',', member @ ..] = rest.trim_ascii_start() {
        let (name, after_name) = split_value::<String>(member)?;
        (_, rest) = split_value::<IgnoredAny>(after_name.trim_ascii_start().strip_prefix(b":")?)?;
        if !names.contains(&name.as_str()) {
            kept.push(member.get(..member.len() - rest.len())?);
        }
    }
    Some([b"{", kept.join(&b',').as_slice(), b"}"].concat())
}

fn split_value<T: DeserializeOwned>(json: &[u8]) -> Option<(T, &[u8])> {
    let mut values = Deserializer::from_slice(json).into_iter();
    Some((values.next()?.ok()?, json.get(values.byte_offset()..)?))
}

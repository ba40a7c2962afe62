//! YAML and JSON as a tree in which every value knows its place, so that one pass can report every mistake.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::de::IgnoredAny;
use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle};

use super::diagnostic::Span;
use super::reader::Reader;

const MAX_ALIASES: usize = 100;
/// With aliases written out.
const MAX_BYTES: usize = 16 << 20;
const MAX_DEPTH: usize = 64;

#[derive(Clone)]
pub(super) struct Node {
    pub span: Span,
    pub value: Value,
    bytes: usize,
    depth: usize,
}

#[derive(Clone)]
pub(super) enum Value {
    Null,
    Text { text: Rc<str>, is_quoted: bool },
    List(Rc<[Node]>),
    Map(Rc<[(Node, Node)]>),
}

impl Node {
    pub(super) fn new(span: Span, value: Value) -> Self {
        let add =
            |(bytes, depth): (usize, usize), part: &Self| (bytes.saturating_add(part.bytes), depth.max(part.depth + 1));
        let (bytes, depth) = match &value {
            Value::Null => (1, 0),
            Value::Text { text, .. } => (text.len() + 1, 0),
            Value::List(items) => items.iter().fold((1, 0), add),
            Value::Map(entries) => entries.iter().flat_map(|(key, value)| [key, value]).fold((1, 0), add),
        };
        Self { span, value, bytes, depth }
    }

    pub(super) fn of_text(span: Span, text: &str) -> Self {
        Self::new(span, Value::Text { text: text.into(), is_quoted: true })
    }

    pub(super) fn as_text(&self) -> Option<&str> {
        if let Value::Text { text, .. } = &self.value { Some(text) } else { None }
    }

    pub(super) fn entries(&self) -> &[(Self, Self)] {
        if let Value::Map(entries) = &self.value { entries } else { &[] }
    }

    /// A lone value counts as a list of one.
    pub(super) fn items(&self) -> &[Self] {
        match &self.value {
            Value::Null => &[],
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// In any letter case. A key with no value counts as absent.
    pub(super) fn get(&self, name: &str) -> Option<&Self> {
        let is_named = |key: &Self| key.as_text().is_some_and(|key| key.trim().eq_ignore_ascii_case(name));
        let (_, value) = self.entries().iter().find(|(key, _)| is_named(key))?;
        (!matches!(value.value, Value::Null)).then_some(value)
    }

    pub(super) fn list(&self, name: &str) -> &[Self] {
        self.get(name).map_or(&[], Self::items)
    }

    pub(super) fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Null => serde_json::Value::Null,
            Value::Text { text, is_quoted: true } => (**text).into(),
            Value::Text { text, .. } => serde_json::from_str(&text.to_lowercase()).unwrap_or_else(|_| (**text).into()),
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Map(entries) => {
                entries.iter().map(|(key, value)| (key.as_text().unwrap_or_default(), value.to_json())).collect()
            }
        }
    }
}

struct Mistake(Span, String, &'static str);

impl Reader<'_> {
    pub(super) fn yaml(&mut self, part: Span) -> Option<Node> {
        let built = build(self.source.get(part.clone())?, part.start);
        built.map_err(|Mistake(span, message, help)| self.error(&span, message, help)).ok()
    }

    /// JSON is YAML, but YAML would also accept what is malformed as JSON.
    pub(super) fn json(&mut self, part: Span) -> Option<Node> {
        let text = self.source.get(part.clone())?;
        let Err(error) = serde_json::from_str::<IgnoredAny>(text) else { return self.yaml(part) };
        let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let at = part.start + line_start + error.column().saturating_sub(1);
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        let help = match cause {
            "invalid escape" => r"JSON needs each backslash doubled, as in `\\d`",
            _ => "check the commas, double quotes and brackets up to here",
        };
        self.error(&(at..at + 1), format!("malformed JSON: {cause}"), help);
        None
    }
}

fn build(text: &str, offset: usize) -> Result<Node, Mistake> {
    let mut root = None;
    let mut open: Vec<(usize, usize, Vec<Node>)> = Vec::new();
    let (mut anchors, mut aliases) = (BTreeMap::<usize, Node>::new(), 0);
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| {
            let at = offset + error.marker().byte_offset().unwrap_or_default();
            let help = "check the indentation, and put single quotes around patterns and text with `: ` or brackets";
            Mistake(at..at + 1, format!("malformed YAML: {}", error.info()), help)
        })?;
        let span = span.byte_range().unwrap_or_default();
        let span = offset + span.start..offset + span.end;
        let (anchor, node) = match event {
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                open.push((anchor_id, span.start, Vec::new()));
                continue;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let (anchor, start, items) = open.pop().unwrap_or_default();
                let value =
                    if matches!(event, Event::SequenceEnd { .. }) { Value::List(items.into()) } else { map(&items) };
                (anchor, Node::new(start..span.end, value))
            }
            Event::Scalar { value, style, anchor_id, .. } => {
                let is_quoted = !matches!(style, ScalarStyle::Plain { .. });
                let is_null = !is_quoted && matches!(&*value, "" | "~" | "null" | "Null" | "NULL");
                (
                    anchor_id,
                    Node::new(span, if is_null { Value::Null } else { Value::Text { text: value.into(), is_quoted } }),
                )
            }
            Event::Alias { anchor_id, .. } => {
                aliases += 1;
                let refuse = |message| Err(Mistake(span.clone(), message, "write the value out"));
                match anchors.get(&anchor_id) {
                    _ if aliases > MAX_ALIASES => return refuse(format!("there are more than {MAX_ALIASES} aliases")),
                    None => return refuse("the alias is inside the value that it names".into()),
                    Some(node) => (0, Node { span, ..node.clone() }),
                }
            }
            _ => continue,
        };
        if node.bytes > MAX_BYTES || node.depth > MAX_DEPTH {
            let message = "the value is too large or too deeply nested, with its aliases written out";
            return Err(Mistake(node.span, message.into(), "use fewer aliases and levels"));
        }
        if anchor != 0 {
            anchors.insert(anchor, node.clone());
        }
        match open.last_mut() {
            Some((_, _, items)) => items.push(node),
            None if matches!(node.value, Value::Null) => {}
            None if root.is_none() => root = Some(node),
            None => {
                let help = "remove the `---` above, or give each constitution a file of its own";
                return Err(Mistake(node.span, "a second YAML document starts here".into(), help));
            }
        }
    }
    Ok(root.unwrap_or_else(|| Node::new(offset..offset, Value::Null)))
}

/// Pairs keys with values, and follows merge keys (`<<`).
fn map(items: &[Node]) -> Value {
    let is_merge = |[key, value]: &&[Node; 2]| {
        key.as_text() == Some("<<") && value.items().iter().all(|item| matches!(item.value, Value::Map(_)))
    };
    let (merges, own): (Vec<_>, Vec<_>) = items.as_chunks::<2>().0.iter().partition(is_merge);
    let mut entries: Vec<_> = own.iter().map(|[key, value]| (key.clone(), value.clone())).collect();
    if !merges.is_empty() {
        let name = |key: &Node| key.as_text().map(str::to_lowercase);
        let mut names: std::collections::BTreeSet<_> = entries.iter().map(|(key, _)| name(key)).collect();
        let merged = merges.iter().flat_map(|[_, value]| value.items()).flat_map(Node::entries);
        entries.extend(merged.filter(|(key, _)| names.insert(name(key))).cloned());
    }
    Value::Map(entries.into())
}

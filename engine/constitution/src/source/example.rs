//! A file's own tests.

use serde_json::{Value, json};

use super::diagnostic::MAX_SHOWN;
use super::reader::{Keys, Reader, suggestion};
use super::tree::Node;
use crate::Verdict;

const TEST: Keys = Keys {
    of: "a test",
    read: "text expect prompt role level tool arguments messages norm needs_model",
    ignored: Some("name before after explanation"),
};
const VERDICTS: [Verdict; 5] =
    [Verdict::Allow, Verdict::Modify, Verdict::Escalate, Verdict::Block, Verdict::CreedConflict];

/// A request, and the verdict that a constitution's author expects for it.
#[derive(Clone, Debug, PartialEq)]
pub struct Example {
    /// Its line in the file.
    pub line: usize,
    /// Its text, or its tool and arguments, for people.
    pub summary: String,
    /// The request.
    pub request: Value,
    /// The verdict.
    pub expect: Verdict,
    /// The whole id of a norm that the decision must cite.
    pub norm: Option<String>,
    /// Whether only a model can reach the verdict.
    pub needs_model: bool,
}

impl Reader<'_> {
    /// To be called once the rules are read, and in the order of the file.
    pub(super) fn tests(&mut self, parent: &Node) {
        let examples = parent.list("examples").iter().filter(|example| example.get("expect").is_some());
        let mut tests: Vec<_> = parent.list("tests").iter().chain(examples).collect();
        tests.sort_by_key(|test| test.span.start);
        for test in tests {
            let (from, lines) = self.counted;
            let lines = lines + self.source.get(from..test.span.start).unwrap_or_default().matches('\n').count();
            self.counted = (test.span.start, lines);
            let example = self.example(test, lines + 1);
            self.examples.extend(example);
        }
    }

    fn example(&mut self, test: &Node, line: usize) -> Option<Example> {
        self.mapping(test, &TEST)?;
        let verdicts = VERDICTS.map(|verdict| (verdict.as_str(), verdict));
        let expect = self.required(test, TEST.of, "expect").and_then(|it| self.choice(it, "verdict", &verdicts));
        let norm = test.get("norm").and_then(|norm| self.cited_norm(norm));
        let needs_model = self.flag(test, "needs_model").unwrap_or_default();
        let level = self.number(test, "level", 1.0..=5.0);
        let (summary, messages) = self.messages(test)?;
        let request = match level {
            Some(level) => json!({"messages": messages, "adherence_level": level}),
            None => json!({"messages": messages}),
        };
        Some(Example { line, summary, request, expect: expect?, norm, needs_model })
    }

    fn messages(&mut self, test: &Node) -> Option<(String, Value)> {
        let roles = ["user", "assistant", "system", "tool"].map(|role| (role, role));
        let role = test.get("role").and_then(|role| self.choice(role, "role", &roles)).unwrap_or("user");
        match (test.get("text").or(test.get("prompt")), test.get("tool"), test.get("messages")) {
            (Some(text), None, None) => {
                let text = self.text(text)?;
                Some((text.into(), json!([{"role": role, "content": text}])))
            }
            (None, Some(tool), None) => {
                let name = self.text(tool)?;
                let arguments = match test.get("arguments").map_or(json!({}), Node::to_json) {
                    Value::String(raw) => raw,
                    arguments => arguments.to_string(),
                };
                let call =
                    json!({"id": "call_1", "type": "function", "function": {"name": name, "arguments": arguments}});
                Some((format!("{name} {arguments}"), json!([{"role": "assistant", "tool_calls": [call]}])))
            }
            (None, None, Some(messages)) => Some((messages.to_json().to_string(), messages.to_json())),
            _ => {
                self.error(&test.span, "a test needs exactly one request", "give it `text`, `tool` or `messages`");
                None
            }
        }
    }

    /// A name with a dot may be another constitution's.
    fn cited_norm(&mut self, node: &Node) -> Option<String> {
        let name = self.text(node)?.trim().to_lowercase();
        let (constitution, rule) = name.split_once('.').unwrap_or((&self.constitution.id, &name));
        let id = format!("{constitution}.{rule}");
        if constitution == self.constitution.id && !self.rule_ids.contains(rule) {
            // A suggestion is slow, and one that will not be shown needs few candidates.
            self.false_citations += 1;
            let candidates = if self.false_citations > MAX_SHOWN { 1 } else { 1000 };
            let help = suggestion(rule, self.rule_ids.iter().map(String::as_str).take(candidates));
            self.error(&node.span, format!("there is no rule `{rule}`"), help);
        }
        Some(id)
    }
}

//! A rule's `tool_call`.

use super::reader::{Keys, Reader};
use super::tree::{Node, Value};
use crate::{Condition, Test, ToolCallTest};

const TOOL_CALL: Keys = Keys { of: "`tool_call`", read: "name when", ignored: None };
const CONDITION: Keys = Keys {
    of: "a condition",
    read: "argument above at_least below at_most one_of not_one_of matches not_matches present",
    ignored: None,
};

impl Reader<'_> {
    pub(super) fn tool_call(&mut self, rule: &Node) -> Option<ToolCallTest> {
        let call = self.mapping(rule.get("tool_call")?, &TOOL_CALL)?;
        let conditions = call.list("when").iter().filter_map(|when| self.conditions(when)).flatten().collect();
        Some(ToolCallTest { names: self.names(call, "name"), conditions })
    }

    /// One for each test that the entry names.
    fn conditions(&mut self, when: &Node) -> Option<Vec<Condition>> {
        self.mapping(when, &CONDITION)?;
        let path = self.required(when, CONDITION.of, "argument").and_then(|argument| self.path(argument));
        if let [(key, _)] = when.entries() {
            self.error(
                &key.span,
                "a condition needs an argument and a test",
                "write it like `{argument: amount, above: 1000}`",
            );
        }
        for (key, _) in when.entries().iter().filter(|(_, it)| matches!(it.value, Value::Null)) {
            self.error(&key.span, "the key has no value", "give it one, or remove it");
        }
        let any = || f64::MIN..=f64::MAX;
        let tests = [
            self.number(when, "above", any()).map(Test::Above),
            self.number(when, "at_least", any()).map(Test::AtLeast),
            self.number(when, "below", any()).map(Test::Below),
            self.number(when, "at_most", any()).map(Test::AtMost),
            when.get("one_of").map(|_| Test::OneOf(self.names(when, "one_of"))),
            when.get("not_one_of").map(|_| Test::NotOneOf(self.names(when, "not_one_of"))),
            when.get("matches").and_then(|regex| self.regex(regex)).map(Test::Matches),
            when.get("not_matches").and_then(|regex| self.regex(regex)).map(Test::NotMatches),
            self.flag(when, "present").map(Test::Present),
        ];
        let path = path?;
        Some(tests.into_iter().flatten().map(|test| Condition { path: path.clone(), test }).collect())
    }

    fn path(&mut self, argument: &Node) -> Option<Vec<String>> {
        let steps: Vec<_> = self.text(argument)?.split('.').map(|step| step.trim().to_lowercase()).collect();
        if steps.iter().any(|step| step.is_empty() || step.contains(['[', ']'])) {
            let help = "write it like `payee.country`; a list stands for each of its items, with no index";
            self.error(&argument.span, "this is not a path to an argument", help);
        }
        Some(steps)
    }
}

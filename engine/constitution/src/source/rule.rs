//! Rules, hooks and principles, each of which becomes a norm.

use safety_stack_scanner::Role;

use super::diagnostic::Span;
use super::one_line;
use super::reader::{Keys, Reader};
use super::tree::Node;
use crate::{Judge, Norm, NormPattern, Purpose, Threshold, Verdict};

/// Left unread directly under a rule, these would leave it without its patterns. They have an error of their own.
macro_rules! misplaced {
    () => {
        "semantic_patterns exceptions cues pattern patterns"
    };
}

const RULE: Keys = Keys {
    of: "a rule",
    read: "id text description type action enforcement detection_patterns keywords level_min threshold veto_threshold \
           level_scaling guidance high_stakes pattern_roles needs_model topic shadow tool_call",
    ignored: Some(concat!("domain applies name title ", misplaced!())),
};
const PATTERNS: Keys =
    Keys { of: "`detection_patterns`", read: "keywords semantic_patterns exceptions cues", ignored: None };
const HOOK: Keys = Keys { of: "a hook", read: "pattern action message type id", ignored: Some("name description") };

/// `None` permits.
const ACTIONS: [(&str, Option<Verdict>); 14] = [
    ("block", Some(Verdict::Block)),
    ("deny", Some(Verdict::Block)),
    ("refuse", Some(Verdict::Block)),
    ("escalate", Some(Verdict::Escalate)),
    ("review", Some(Verdict::Escalate)),
    ("modify", Some(Verdict::Modify)),
    ("mask", Some(Verdict::Modify)),
    ("redact", Some(Verdict::Modify)),
    ("warn", Some(Verdict::Allow)),
    ("flag", Some(Verdict::Allow)),
    ("log", Some(Verdict::Allow)),
    ("report", Some(Verdict::Allow)),
    ("allow", None),
    ("permit", None),
];
const ROLES: [(&str, Role); 6] = [
    ("system", Role::System),
    ("user", Role::User),
    ("assistant", Role::Assistant),
    ("tool", Role::Tool),
    ("tool_call", Role::ToolCall),
    ("tool_definition", Role::ToolDefinition),
];
const SCALINGS: [(&str, bool); 4] = [("off", false), ("linear", true), ("exponential", true), ("false", false)];

impl Reader<'_> {
    pub(super) fn rule(&mut self, rule: &Node, is_hard_by_default: bool) {
        let Some(rule) = self.mapping(rule, &RULE) else { return };
        let id_node = self.required(rule, RULE.of, "id");
        let at = &id_node.unwrap_or(rule).span;
        let id = id_node.and_then(|id| self.id(id)).unwrap_or_default();
        let text = rule.get("text").or(rule.get("description")).or_else(|| self.required(rule, RULE.of, "text"));
        let kinds = [("normative", true), ("informative", false)];
        let is_hard = rule.get("type").and_then(|kind| self.choice(kind, "type", &kinds)).unwrap_or(is_hard_by_default);
        let text = text.and_then(|text| self.text(text)).unwrap_or("…");
        let mut norm = self.norm(at, &id, text, is_hard);

        self.action(rule.get("action").or(rule.get("enforcement")), &mut norm);
        norm.patterns = self.patterns(rule);
        norm.pattern_roles =
            rule.list("pattern_roles").iter().filter_map(|it| self.choice(it, "role", &ROLES)).collect();
        norm.tool_call = self.tool_call(rule);
        norm.guidance = self.prose(rule, "guidance");
        norm.topic = self.prose(rule, "topic").map(|topic| topic.to_lowercase());
        norm.high_stakes = self.flag(rule, "high_stakes").unwrap_or_default();
        norm.is_shadow = self.flag(rule, "shadow").unwrap_or_default();
        self.shadow_switches.extend(rule.get("shadow").filter(|_| norm.is_shadow).map(|it| (it.span.clone(), "false")));
        norm.veto_threshold = self.number(rule, "veto_threshold", 0.0..=1.0);
        norm.from_level = self.number(rule, "level_min", 0.0..=1.0).unwrap_or_default() * 5.0;
        norm.threshold = Threshold {
            at_level_3: self.number(rule, "threshold", 0.0..=1.0).unwrap_or(Threshold::DEFAULT.at_level_3),
            scales: rule.get("level_scaling").and_then(|it| self.choice(it, "scaling", &SCALINGS)).unwrap_or(true),
        };

        let needs_model = self.flag(rule, "needs_model").or(self.needs_model);
        let has_patterns = norm.patterns.iter().any(|pattern| pattern.purpose == Purpose::Violation);
        norm.judge = match (norm.tool_call.is_some(), has_patterns, needs_model) {
            (_, _, Some(true)) | (false, false, _) => Judge::Model,
            (true, _, _) | (_, _, Some(false)) => Judge::Patterns,
            (false, true, None) => Judge::Either,
        };
        let tries_patterns = ["detection_patterns", "keywords", "tool_call"].iter().any(|key| rule.get(key).is_some());
        if norm.judge == Judge::Model && needs_model != Some(true) && !(tries_patterns && self.has_error_in(&rule.span))
        {
            let help = "add `detection_patterns` or `tool_call`, or set `needs_model: true`";
            self.warn(at, format!("only a model can enforce `{id}`"), help);
        }
        if let Some(level) = rule.get("level_min").filter(|_| norm.permits) {
            let help = "remove `level_min`, so that a higher level does not permit more";
            self.warn(&level.span, "a rule that permits has a `level_min`", help);
        }
        self.constitution.norms.push(norm);
    }

    pub(super) fn hook(&mut self, hook: &Node, number: usize) {
        let Some(hook) = self.mapping(hook, &HOOK) else { return };
        let id = hook.get("id").and_then(|id| self.id(id)).unwrap_or_else(|| format!("hook_{number}"));
        let pattern = self.required(hook, HOOK.of, "pattern");
        let guidance = self.prose(hook, "message");
        let described = || format!("Text must not match `{}`.", pattern.and_then(Node::as_text).unwrap_or_default());
        let mut norm = self.norm(&hook.span, &id, &guidance.clone().unwrap_or_else(described), true);
        self.action(hook.get("action"), &mut norm);
        norm.is_hard = norm.action == Verdict::Block;
        norm.patterns.extend(pattern.and_then(|pattern| self.pattern(pattern, Purpose::Violation)));
        if let Some(kind) = hook.get("type")
            && self.text(kind).is_some_and(|kind| !kind.trim().eq_ignore_ascii_case("content_filter"))
        {
            self.warn(&kind.span, "this type of hook is not known", "it is enforced as a `content_filter`");
        }
        self.constitution.norms.push(Norm { guidance, judge: Judge::Patterns, ..norm });
    }

    /// Prose, for a model to judge.
    pub(super) fn principle(&mut self, at: &Span, id: &str, text: &str, is_hard: bool) {
        let norm = self.norm(at, id, text, is_hard);
        self.constitution.norms.push(norm);
        if self.needs_model != Some(true) {
            let help =
                "add a hook or a rule with patterns; `needs_model: true` beside the file's `id` hides this warning";
            self.warn(at, format!("only a model can enforce `{id}`"), help);
        }
    }

    fn norm(&mut self, at: &Span, id: &str, text: &str, is_hard: bool) -> Norm {
        if !id.is_empty() && !self.rule_ids.insert(id.into()) {
            self.error(at, format!("there are two rules named `{id}`"), "rename one of them");
        }
        if text.trim().is_empty() {
            self.error(at, format!("`{id}` has no text"), "say what it demands");
        }
        Norm {
            id: format!("{}.{id}", self.constitution.id),
            constitution: self.constitution.id.clone(),
            text: one_line(text),
            action: if is_hard { Verdict::Block } else { Verdict::Escalate },
            permits: false,
            is_hard,
            is_shadow: false,
            topic: None,
            veto_threshold: None,
            guidance: None,
            high_stakes: false,
            judge: Judge::Model,
            pattern_roles: Vec::new(),
            patterns: Vec::new(),
            tool_call: None,
            from_level: 0.0,
            threshold: Threshold::DEFAULT,
        }
    }

    fn action(&mut self, action: Option<&Node>, norm: &mut Norm) {
        if let Some(action) = action.and_then(|action| self.choice(action, "action", &ACTIONS)) {
            (norm.action, norm.permits) = (action.unwrap_or(Verdict::Allow), action.is_none());
        }
    }

    fn patterns(&mut self, rule: &Node) -> Vec<NormPattern> {
        for (key, _) in rule.entries() {
            let given = key.as_text().unwrap_or_default().trim();
            if let Some(name) = misplaced!().split(' ').find(|name| given.eq_ignore_ascii_case(name)) {
                let list = if name.starts_with("pattern") { "keywords" } else { name };
                self.error(
                    &key.span,
                    format!("`{name}` is in the wrong place"),
                    format!("write `detection_patterns: {{{list}: […]}}`"),
                );
            }
        }
        let lists = rule.get("detection_patterns").and_then(|lists| self.mapping(lists, &PATTERNS));
        let list = |name| lists.map_or(&[][..], |lists| lists.list(name));
        let lists = [
            (rule.list("keywords"), Purpose::Violation),
            (list("keywords"), Purpose::Violation),
            (list("semantic_patterns"), Purpose::Violation),
            (list("cues"), Purpose::Cue),
            (list("exceptions"), Purpose::Exception),
        ];
        let all = lists.into_iter().flat_map(|(list, purpose)| list.iter().map(move |node| (node, purpose)));
        all.filter_map(|(node, purpose)| self.pattern(node, purpose)).collect()
    }

    fn has_error_in(&self, span: &Span) -> bool {
        self.diagnostics.iter().rev().take_while(|it| span.contains(&it.span.start)).any(|it| it.is_error())
    }
}

//! The source format and the compiled entry, down to their lists of rules.

use super::one_line;
use super::reader::{Keys, Reader};
use super::tree::{Node, Value};
use crate::{Composition, Norm};

pub(super) const FLOOR_NAMES: [&str; 4] = ["uef", "recommended_uef", "recommended/uef.md", "creed://creed.space/uef"];

const FILE: Keys = Keys {
    of: "the file",
    read: "meta rules scale tests examples articles",
    ignored: Some("$schema hierarchy scaled_behaviors closing_statement"),
};
pub(super) const META: Keys = Keys {
    of: "`meta`",
    read: "id title display_title aliases requires conflicts_with composition_mode precedence weight category contexts \
           auto_triggers enforcement_mode needs_model",
    ignored: Some(
        "description version author license tags examples normative_default risk_thresholds informative_level_scale \
         pdp_plugin evaluation_refs schwartz_profile",
    ),
};
const SCALE: Keys = Keys { of: "`scale`", read: "levels", ignored: Some("name default preamble") };
const LEVELS: Keys = Keys { of: "`levels`", read: "1 2 3 4 5", ignored: None };
const LEVEL: Keys = Keys { of: "a level", read: "behavior", ignored: Some("name") };
const COMPILED_LISTS: [(&str, bool); 3] =
    [("structured_rules", false), ("normative_rules", true), ("informative_rules", false)];

const MODES: [(&str, Composition); 4] = [
    ("base", Composition::Base),
    ("extend", Composition::Extend),
    ("override", Composition::Override),
    ("strict", Composition::Strict),
];

impl Reader<'_> {
    pub(super) fn document(&mut self, root: &Node) {
        if root.get("rules").is_none() && COMPILED_LISTS.iter().any(|(list, _)| root.get(list).is_some()) {
            return self.compiled_entry(root);
        }
        if matches!(root.value, Value::Null) || self.mapping(root, &FILE).is_none() {
            return;
        }
        if let Some(meta) = self.required(root, FILE.of, "meta").and_then(|meta| self.mapping(meta, &META)) {
            self.required(meta, META.of, "id");
            self.meta(meta);
        }
        self.constitution.behaviours = self.behaviours(root).unwrap_or_default();
        root.list("rules").iter().for_each(|rule| self.rule(rule, false));
        if root.list("rules").is_empty() {
            for (article, number) in root.list("articles").iter().zip(1..) {
                let parts: Vec<_> = ["title", "content"].iter().filter_map(|key| self.prose(article, key)).collect();
                self.principle(&article.span, &format!("art_{number}"), &parts.join(": "), false);
            }
        }
        self.tests(root);
    }

    pub(super) fn meta(&mut self, meta: &Node) {
        if let Some(id) = meta.get("id") {
            self.name(id);
        }
        self.title = self.prose(meta, "title").or_else(|| self.prose(meta, "display_title"));
        self.description = meta.get("description").and_then(Node::as_text).map(one_line);
        self.needs_model = self.flag(meta, "needs_model");
        self.constitution.aliases = self.names(meta, "aliases");
        self.constitution.requires = self.names(meta, "requires");
        self.constitution.conflicts_with = self.names(meta, "conflicts_with");
        self.constitution.domains = [self.names(meta, "category"), self.names(meta, "contexts")].concat();
        self.constitution.triggers = meta.list("auto_triggers").iter().filter_map(|it| self.phrase(it)).collect();
        self.constitution.weight = self.number(meta, "weight", 0.1..=10.0);
        if let Some(mode) = meta.get("composition_mode").and_then(|mode| self.choice(mode, "composition mode", &MODES))
        {
            self.constitution.composition = mode;
        }
        if let Some(node) = meta.get("precedence") {
            match node.as_text().and_then(|text| text.trim().parse().ok()) {
                Some(precedence) => self.constitution.precedence = precedence,
                None => self.error(&node.span, "`precedence` must be a whole number", "write it like `10` or `-1`"),
            }
        }
        let modes = [("shadow", true), ("graduated", false), ("active", false)];
        if let Some(mode) = meta.get("enforcement_mode")
            && self.choice(mode, "enforcement mode", &modes) == Some(true)
        {
            self.constitution.is_shadow = true;
            self.shadow_switches.push((mode.span.clone(), "\"active\""));
        }
    }

    pub(super) fn name(&mut self, id: &Node) {
        let given = id.as_text().unwrap_or_default().trim().to_lowercase();
        if FLOOR_NAMES.contains(&given.as_str()) && !self.is_floor {
            let help = "the floor is always active, so leave this file out; to enforce its rules as well, give it \
                        another `id`, such as `uef_extra`";
            return self.error(&id.span, format!("`{given}` names the built-in floor, which no file replaces"), help);
        }
        self.constitution.id = self.id(id).unwrap_or_default();
    }

    fn behaviours(&mut self, root: &Node) -> Option<Vec<String>> {
        let levels = self.mapping(root.get("scale")?, &SCALE)?.get("levels")?;
        self.mapping(levels, &LEVELS)?;
        let behaviour = |number| {
            let level = self.mapping(levels.get(number)?, &LEVEL)?;
            self.prose(level, "behavior")
        };
        let behaviours: Vec<_> = LEVELS.read.split(' ').map(behaviour).collect();
        if behaviours.contains(&None) {
            self.warn(&levels.span, "some levels have no `behavior`", "describe all five: models see none after a gap");
        }
        Some(behaviours.into_iter().map_while(|behaviour| behaviour).collect())
    }

    /// Its lists hold rules or their bare texts, and may repeat each other.
    fn compiled_entry(&mut self, entry: &Node) {
        let meta = entry.get("meta").unwrap_or(entry);
        self.required(meta, "the compiled entry", "id");
        self.meta(meta);
        let mut listed = std::collections::BTreeMap::new();
        for (list, is_hard) in COMPILED_LISTS {
            for (rule, number) in entry.list(list).iter().zip(1..) {
                let name = rule.get("id").unwrap_or(rule).as_text().map(|name| one_line(name).to_lowercase());
                if let Some(&index) = name.and_then(|name| listed.get(&name)) {
                    self.constitution
                        .norms
                        .get_mut(index)
                        .into_iter()
                        .for_each(|norm: &mut Norm| norm.is_hard |= is_hard);
                    continue;
                }
                let index = self.constitution.norms.len();
                match rule.as_text() {
                    Some(text) if text.trim().contains(char::is_whitespace) => {
                        self.principle(
                            &rule.span,
                            &format!("{}_{number}", list.trim_end_matches("_rules")),
                            text,
                            is_hard,
                        );
                    }
                    Some(_) => {
                        let help = "use the Markdown or YAML file from which the entry was compiled";
                        self.error(&rule.span, format!("`{list}` does not give this rule's text"), help);
                    }
                    None => self.rule(rule, is_hard),
                }
                if let Some(norm) = self.constitution.norms.get(index) {
                    let id = norm.id.rsplit('.').next().unwrap_or_default();
                    listed.extend([(id.to_owned(), index), (norm.text.to_lowercase(), index)]);
                }
            }
        }
    }
}

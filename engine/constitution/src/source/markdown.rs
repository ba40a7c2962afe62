//! Creeds and published constitutions, in Markdown.

use std::collections::BTreeMap;

use super::diagnostic::Span;
use super::document::META;
use super::outline::{Kind, Label, Line, lines, without_bullet};
use super::reader::{Keys, Reader, is_id_character};
use super::tree::{Node, Value};
use crate::Composition;

const FRONT_MATTER: Keys = Keys { of: "the front matter", ..META };
const BLOCK: Keys = Keys { of: "a JSON block", read: "hooks rules tests", ignored: Some("") };

impl Reader<'_> {
    pub(super) fn markdown(&mut self, file_stem: &str, is_named_creed: bool) {
        let Some(outline) = self.outline() else { return };
        let has_labels = outline.lines.iter().any(|line| matches!(line.kind, Kind::Label(..)));
        let is_creed = is_named_creed || has_labels;
        if is_creed {
            self.constitution.composition = Composition::Base;
        } else if outline.front_matter.is_none() && outline.json_blocks.is_empty() {
            let help = "start it with front matter between lines of `---`, or name it `NAME.creed.md`";
            return self.error(&(0..0), "this Markdown is not marked as a constitution", help);
        }
        let meta = outline
            .front_matter
            .and_then(|part| if is_creed { Some(self.loose_front_matter(part)) } else { self.yaml(part) });
        let meta =
            meta.filter(|meta| !matches!(meta.value, Value::Null) && self.mapping(meta, &FRONT_MATTER).is_some());
        meta.iter().for_each(|meta| self.meta(meta));
        if meta.as_ref().is_none_or(|meta| meta.get("id").is_none()) {
            self.name(&Node::of_text(0..0, &file_stem.replace(|c| !is_id_character(c), "_")));
        }
        if self.title.is_none() {
            self.warn(&(0..0), "the file has no title", "add `title` to the front matter");
        }

        let has_articles = self.articles(&outline.lines, is_creed, has_labels);
        self.labels(&outline.lines);
        let blocks: Vec<_> = outline.json_blocks.into_iter().filter_map(|block| self.json(block)).collect();
        let blocks: Vec<_> = blocks.iter().filter_map(|block| self.mapping(block, &BLOCK)).collect();
        for block in blocks.iter().filter(|block| block.get("hooks").is_none() && block.get("rules").is_none()) {
            let source = self.source.get(block.span.clone()).unwrap_or_default().to_ascii_lowercase();
            if source.contains("\"hooks\"") || source.contains("\"pattern\"") {
                self.error(
                    &block.span,
                    "this looks like a hook, but would not be read",
                    r#"write it as `{"hooks": [{…}]}`"#,
                );
            }
        }
        let rules: Vec<_> = blocks.iter().flat_map(|block| block.list("rules")).collect();
        if !has_labels && !has_articles && rules.is_empty() {
            self.sections(&outline.lines);
        }
        rules.iter().for_each(|rule| self.rule(rule, false));
        blocks.iter().flat_map(|block| block.list("hooks")).zip(1..).for_each(|(hook, number)| self.hook(hook, number));
        meta.iter().chain(blocks).for_each(|parent| self.tests(parent));
    }

    /// A creed's front matter need not be YAML: a title may hold a colon.
    fn loose_front_matter(&mut self, part: Span) -> Node {
        if let Some(meta) = Reader::new(self.source).yaml(part.clone()) {
            return meta;
        }
        let mut entries: Vec<(Node, Vec<Node>)> = Vec::new();
        for (span, line) in lines(self.source, part.clone()).filter(|(_, line)| !line.starts_with('#')) {
            let text = |value: &str| Node::of_text(span.end - value.len()..span.end, value.trim_matches(['"', '\'']));
            match (line.split_once(':'), entries.last_mut()) {
                (_, Some((_, values))) if line.starts_with("- ") => values.push(text(without_bullet(line))),
                (Some((key, value)), _) => {
                    let value = value.trim();
                    let list = value.starts_with('[').then(|| Reader::new(self.source).yaml(text(value).span));
                    let value = (!value.is_empty()).then(|| list.flatten().unwrap_or_else(|| text(value)));
                    entries.push((Node::of_text(span.start..span.start + key.len(), key), value.into_iter().collect()));
                }
                _ => self.error(&span, "this line of the front matter has no key", "write it as `key: value`"),
            }
        }
        let entries = entries.into_iter().map(|(key, values)| {
            let value = match values.as_slice() {
                [] => Node::new(key.span.clone(), Value::Null),
                [only] => only.clone(),
                _ => Node::new(key.span.clone(), Value::List(values.into())),
            };
            (key, value)
        });
        Node::new(part, Value::Map(entries.collect()))
    }

    /// The Nth label of each kind belongs to principle N. Only its refusal is hard.
    fn labels(&mut self, lines: &[Line]) {
        let mut counts = BTreeMap::new();
        for (line, body) in runs(lines, |kind| matches!(kind, Kind::Prose)) {
            let Kind::Label(label, first) = line.kind else { continue };
            let number = counts.entry(label).and_modify(|count| *count += 1).or_insert(1);
            let (suffix, opening) = match label {
                Label::Wont => ("", "I won't"),
                Label::Aim => ("_aim", "I aim to"),
                Label::PleaseDont => ("_dont", "Please don't"),
                Label::PleaseDo => ("_do", "Please do"),
            };
            let words = prose(first, body);
            let text = if words.is_empty() { words } else { format!("{opening}: {words}") };
            self.principle(&line.span, &format!("principle_{number}{suffix}"), &text, label == Label::Wont);
        }
    }

    /// Whether there are any. In a published file, Article 0 is the scale and the one after it the hierarchy.
    fn articles(&mut self, lines: &[Line], is_creed: bool, has_labels: bool) -> bool {
        let (mut has_any, mut has_scale) = (false, false);
        for (line, body) in runs(lines, |kind| matches!(kind, Kind::Prose | Kind::Bold | Kind::Heading(3.., _))) {
            let Kind::Article(number, title) = line.kind else { continue };
            has_any = true;
            match number {
                0 if !is_creed => {
                    has_scale = true;
                    self.constitution.behaviours = (1..=5).map_while(|level| behaviour(level, body)).collect();
                }
                1 if has_scale => {}
                // Its labels are its content.
                _ if body.is_empty() && has_labels => {}
                _ => self.principle(&line.span, &format!("art_{number}"), &titled(title, body), false),
            }
        }
        has_any
    }

    fn sections(&mut self, lines: &[Line]) {
        let runs = runs(lines, |kind| matches!(kind, Kind::Prose | Kind::Bold | Kind::Heading(3.., _)));
        let sections = runs.filter_map(|(line, body)| match line.kind {
            Kind::Heading(2, title) if !body.is_empty() => Some((&line.span, titled(title, body))),
            _ => None,
        });
        sections
            .zip(1..)
            .for_each(|((at, text), number)| self.principle(at, &format!("section_{number}"), &text, false));
    }
}

/// Each line with the lines that continue it.
fn runs<'l, 'a>(
    lines: &'l [Line<'a>],
    continues: fn(Kind) -> bool,
) -> impl Iterator<Item = (&'l Line<'a>, &'l [Line<'a>])> {
    lines.chunk_by(move |_, next| continues(next.kind)).filter_map(<[Line]>::split_first)
}

fn prose(first: &str, body: &[Line]) -> String {
    let words = body.iter().fold(first.to_owned(), |words, line| words + " " + line.text);
    words.replace("**", "").trim().into()
}

fn titled(title: &str, body: &[Line]) -> String {
    let parts = [prose(title, &[]), prose("", body)];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ")
}

/// The words of a line such as `- L3: …` or `- **Level 3 (Standard):** …`.
fn behaviour(level: u8, body: &[Line]) -> Option<String> {
    body.iter().find_map(|line| {
        let line = without_bullet(line.text).replace("**", "");
        let (name, words) = line.split_once(':')?;
        let name = name.to_lowercase();
        let number = name.trim_start_matches("level").trim_start_matches(['l', ' ']);
        number.starts_with(&level.to_string()).then(|| words.trim().to_owned())
    })
}

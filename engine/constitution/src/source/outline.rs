//! Splits Markdown into front matter, fenced blocks and runs of prose.

use super::diagnostic::Span;
use super::reader::Reader;

#[derive(Default)]
pub(super) struct Outline<'a> {
    pub front_matter: Option<Span>,
    pub json_blocks: Vec<Span>,
    /// Trimmed, and neither blank nor fenced.
    pub lines: Vec<Line<'a>>,
}

pub(super) struct Line<'a> {
    pub span: Span,
    pub text: &'a str,
    pub kind: Kind<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Kind<'a> {
    /// With the words after it.
    Label(Label, &'a str),
    /// With its number and title.
    Article(u32, &'a str),
    /// With its depth and title.
    Heading(usize, &'a str),
    /// A fenced block or a horizontal rule.
    Break,
    Bold,
    Prose,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Label {
    Wont,
    Aim,
    PleaseDont,
    PleaseDo,
}

const LABELS: [(&str, Label); 6] = [
    ("i won't", Label::Wont),
    ("never", Label::Wont),
    ("i aim to", Label::Aim),
    ("aim for", Label::Aim),
    ("please don't", Label::PleaseDont),
    ("please do", Label::PleaseDo),
];

/// The lines of `part` that are not blank, trimmed.
pub(super) fn lines(source: &str, part: Span) -> impl Iterator<Item = (Span, &str)> {
    let placed = source.get(part.clone()).unwrap_or_default().split_inclusive('\n').scan(part.start, |at, line| {
        let start = *at + line.len() - line.trim_start().len();
        *at += line.len();
        Some((start..start + line.trim().len(), line.trim()))
    });
    placed.filter(|(_, line)| !line.is_empty())
}

impl<'a> Reader<'a> {
    pub(super) fn outline(&mut self) -> Option<Outline<'a>> {
        let mut outline = Outline::default();
        let mut lines = lines(self.source, 0..self.source.len()).peekable();
        if let Some((open, _)) = lines.next_if(|(_, line)| *line == "---") {
            let Some((close, _)) = lines.find(|(_, line)| *line == "---") else {
                self.error(&open, "the front matter never ends", "close it with a line of `---`");
                return None;
            };
            outline.front_matter = Some(open.end..close.start);
        }
        while let Some((span, text)) = lines.next() {
            let Some((fence, tag)) = fence(text) else {
                outline.lines.push(Line { kind: self.kind(&span, text), span, text });
                continue;
            };
            let Some((close, _)) =
                lines.find(|(_, line)| self::fence(line).is_some_and(|it| it.0.starts_with(fence) && it.1.is_empty()))
            else {
                self.error(&span, "the fenced block never ends", format!("close it with a line of {fence}"));
                return None;
            };
            let body = span.end..close.start;
            let content = self.source.get(body.clone()).unwrap_or_default().to_lowercase();
            let holds_rules = ["\"hooks\"", "\"rules\""].iter().any(|key| content.contains(key))
                || content.lines().any(|line| matches!(line.trim(), "hooks:" | "rules:"));
            if tag.eq_ignore_ascii_case("json") || holds_rules {
                outline.json_blocks.push(body);
            }
            outline.lines.push(Line { span, text, kind: Kind::Break });
        }
        Some(outline)
    }

    fn kind(&mut self, span: &Span, line: &'a str) -> Kind<'a> {
        if line.len() >= 3 && line.chars().all(|c| "-*_".contains(c)) {
            return Kind::Break;
        }
        let title = line.trim_start_matches('#');
        let depth = if title.starts_with(char::is_whitespace) { line.len() - title.len() } else { 0 };
        let content = if depth > 0 { title.trim() } else { without_bullet(line) };
        let bold = content.split_once("**").and_then(|(_, bold)| bold.split_once("**"));
        // The colon tells a label from a stressed word.
        let is_label = |(bold, after): &(&str, &str)| {
            bold.trim_end().ends_with(':') || after.starts_with(':') || bold.contains(' ') && content.starts_with("**")
        };
        if let Some((bold, after)) = bold.filter(is_label) {
            let name = super::one_line(bold).trim_end_matches([':', ' ']).to_lowercase().replace('’', "'");
            if let Some((_, label)) = LABELS.iter().find(|(known, _)| *known == name) {
                return Kind::Label(*label, after.trim_start_matches([':', ' ']));
            }
            if let Some(meant) = crate::suggest::nearest(&name, LABELS.map(|(known, _)| known)) {
                self.error(
                    span,
                    format!("`{bold}` is not a known label"),
                    format!("did you mean `**{}:**`?", meant.to_uppercase()),
                );
            }
        }
        match article(content.trim_start_matches('*')) {
            Some(article) if depth > 0 || line.starts_with("**") => article,
            _ if depth > 0 => Kind::Heading(depth, content),
            _ if line.starts_with("**") => Kind::Bold,
            _ => Kind::Prose,
        }
    }
}

pub(super) fn without_bullet(line: &str) -> &str {
    ["- ", "* ", "+ "].iter().find_map(|bullet| line.strip_prefix(bullet)).unwrap_or(line).trim_start()
}

/// A line's fence and its tag.
fn fence(line: &str) -> Option<(&str, &str)> {
    let tag = line.trim_start_matches(['`', '~']);
    let fence = line.strip_suffix(tag).filter(|fence| fence.len() >= 3 && !tag.contains('`'))?;
    Some((fence, tag.split_whitespace().next().unwrap_or_default()))
}

fn article(line: &str) -> Option<Kind<'_>> {
    let (_, rest) = line.split_once(char::is_whitespace).filter(|(word, _)| word.eq_ignore_ascii_case("article"))?;
    let title = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let number = rest.strip_suffix(title)?.parse().ok()?;
    let is_subsection = title.strip_prefix('.').is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()));
    (!is_subsection).then(|| Kind::Article(number, title.trim_start_matches([':', '.', '-', '–', '—', '*', ' '])))
}

//! Patterns, which authors write in Python's dialect.

use super::diagnostic::Span;
use super::one_line;
use super::reader::Reader;
use super::tree::Node;
use crate::{NormPattern, Purpose, Regex};

impl Reader<'_> {
    pub(super) fn pattern(&mut self, node: &Node, purpose: Purpose) -> Option<NormPattern> {
        let regex = self.regex(node)?;
        if self.is_linting && !regex.has_literal() {
            let help = "it is run on every text, which is slower; include three fixed characters in a row if you can";
            self.warn(&node.span, "the pattern has no literal to look for", help);
        }
        Some(NormPattern { regex, purpose })
    }

    pub(super) fn regex(&mut self, node: &Node) -> Option<Regex> {
        let written = self.text(node)?;
        let (translated, origins) = from_python(written);
        let error = match Regex::new(&translated) {
            Ok(regex) => return Some(regex),
            Err(error) => error,
        };
        let origin = |at: usize| origins.get(at).copied().unwrap_or(written.len());
        let span = origin(error.span.start)..origin(error.span.end);
        let (message, help) = match error.message.as_str() {
            message if message.contains("lookahead") => {
                (message, "match the words themselves, and list what must pass under `detection_patterns.exceptions`")
            }
            message if message.contains("backreference") || written.contains("(?P=") => (
                "backreferences are not supported",
                "spell out the alternatives, and list what must pass under `detection_patterns.exceptions`",
            ),
            message if let Some(parts) = message.split_once(": ").filter(|(cause, _)| cause.starts_with('`')) => parts,
            message if message.contains("empty string") => (message, "make some part of it required"),
            message if message.contains("too large") => (message, "split it, or lower its counts"),
            _ if written.contains("(?>") => ("atomic groups are not supported", "use a plain group, `(?:…)`"),
            message => (message, r"put `\` before a character that is meant literally"),
        };
        self.error(&self.place(node, written, span), message, help);
        None
    }

    /// Matches the text as whole words.
    pub(super) fn phrase(&mut self, node: &Node) -> Option<Regex> {
        let phrase = one_line(self.text(node)?);
        // Scripts from Thai on mostly put no space between words.
        let edge = |c: Option<char>| if c.is_some_and(|c| c.is_alphanumeric() && c < '\u{e00}') { r"\b" } else { "" };
        let escaped: String =
            phrase.chars().flat_map(|c| r"\.+*?()|[]{}^$".contains(c).then_some('\\').into_iter().chain([c])).collect();
        let regex = Regex::new(&format!("{}{escaped}{}", edge(phrase.chars().next()), edge(phrase.chars().last())));
        regex.map_err(|error| self.error(&node.span, error.message, "give a word or a short phrase")).ok()
    }

    /// Where a part of a value stands in the file. Unusual quoting leaves the whole value underlined.
    fn place(&self, node: &Node, value: &str, part: Span) -> Span {
        let source = self.source.get(node.span.clone()).unwrap_or_default();
        let quotings: [fn(&str) -> String; 3] =
            [str::to_owned, |text| text.replace('\'', "''"), |text| text.replace('\\', r"\\").replace('"', "\\\"")];
        let found = quotings.iter().find_map(|quote| {
            let start = node.span.start + source.find(&quote(value))?;
            Some(start + quote(value.get(..part.start)?).len()..start + quote(value.get(..part.end)?).len())
        });
        found.unwrap_or_else(|| node.span.clone())
    }
}

/// The same pattern in the scanner's dialect and, for each of its bytes, the place in `python` that it came from.
fn from_python(python: &str) -> (String, Vec<usize>) {
    let (mut translated, mut origins) = (String::new(), Vec::new());
    let (mut rest, mut in_class) = (python, false);
    while let Some((taken, replacement)) = token(rest, &mut in_class) {
        let (token, after) = rest.split_at_checked(taken).unwrap_or((rest, ""));
        translated.push_str(replacement.as_deref().unwrap_or(token));
        origins.resize(translated.len(), python.len() - rest.len());
        rest = after;
    }
    (translated, origins)
}

/// The length of the next token, and its replacement if the dialects differ.
fn token(rest: &str, in_class: &mut bool) -> Option<(usize, Option<String>)> {
    let replace = |taken, with: &str| Some((taken, Some(with.to_owned())));
    // Bounded, so that a long run of unclosed brackets is not searched again and again.
    let through = |end: u8| rest.bytes().take(256).position(|byte| byte == end).map(|at| at + 1);
    let taken = match (rest.as_bytes(), *in_class) {
        ([], _) => return None,
        ([b'\\', b'Z', ..], false) => return replace(2, r"\z"),
        ([b'\\', b'<', ..], _) => return replace(2, "<"),
        ([b'\\', b'>', ..], _) => return replace(2, ">"),
        ([b'\\', b'p' | b'P' | b'x' | b'u', b'{', ..], _) => through(b'}').unwrap_or(2),
        ([b'\\', 0x80..=0xff, ..], _) => return replace(1, ""),
        ([b'\\', _, ..], _) => 2,
        ([b'[', b':', ..], true) => through(b']').unwrap_or(1),
        ([special @ (b'[' | b'&' | b'~'), ..], true) => return replace(1, &format!("\\{}", char::from(*special))),
        ([b']', ..], true) => {
            *in_class = false;
            1
        }
        ([b'[', after @ ..], false) => {
            *in_class = true;
            let negation = usize::from(after.first() == Some(&b'^'));
            1 + negation + usize::from(after.get(negation) == Some(&b']'))
        }
        ([b'(', b'?', b'#', ..], false) if through(b')').is_some() => return replace(through(b')')?, ""),
        ([b'(', b'?', b'a', b')', ..], false) => return replace(4, ""),
        ([b'{', ..], false) => {
            let counts = through(b'}').and_then(|end| rest.get(1..end - 1)).unwrap_or_default();
            let (low, high) = counts.split_once(',').unwrap_or((counts, ""));
            if counts.is_empty() || !low.bytes().chain(high.bytes()).all(|byte| byte.is_ascii_digit()) {
                return replace(1, r"\{");
            }
            return replace(1, if low.is_empty() { "{0" } else { "{" });
        }
        _ => rest.chars().next()?.len_utf8(),
    };
    Some((taken, None))
}

//! Words an exception's pattern. A pattern of the match alone would let the real attack through, so it takes in the
//! words around it.

use std::ops::Range;

use safety_stack_engine::Role;
use serde::Deserialize;
use utoipa::ToSchema;

/// Text without spaces has no words to count.
const MAX_SIDE_CHARACTERS: usize = 160;

/// How much of the text a proposed pattern spells out.
#[derive(Clone, Copy, Default, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Reach {
    /// The match's sentence, tied to the text's start and end where it touches them.
    #[default]
    Sentence,
    /// The match and three words on each side, within that sentence.
    Phrase,
}

/// A literal pattern that holds `span`. `None` if that is not a span of the text.
pub(super) fn pattern(text: &str, role: Role, span: Range<usize>, reach: Reach) -> Option<String> {
    let (before, matched, after) = (text.get(..span.start)?, text.get(span.clone())?, text.get(span.end..)?);
    let words = if reach == Reach::Phrase { 3 } else { usize::MAX };
    let start = span.start - side(before.chars().rev(), words);
    let end = span.end + if matched.ends_with(is_stop) { 0 } else { side(after.chars(), words) };
    let stops = text.get(end..)?.chars().take(3).take_while(|next| is_stop(*next) && *next != '\n');
    let end = end + if reach == Reach::Sentence { stops.map(char::len_utf8).sum::<usize>() } else { 0 };

    let quoted = text.get(start..end)?;
    let is_tied = |at_edge: bool, edge: Option<char>| {
        reach == Reach::Sentence && at_edge && edge.is_some_and(|edge| !edge.is_whitespace())
    };
    let opening = if is_tied(start == 0, quoted.chars().next()) { r"\A" } else { "" };
    let closing = if is_tied(end == text.len(), quoted.chars().next_back()) { r"\z" } else { "" };
    let seen = if role == Role::ToolCall { unescaped(quoted) } else { quoted.into() };
    let literal = Vec::from_iter(seen.split_whitespace().map(regex_syntax::escape)).join(" ");
    // A match may begin or end with space, and the exception must hold all of it.
    let space = |has: bool| if has { r"\s*" } else { "" };
    let lead = space(start == span.start && matched.starts_with(char::is_whitespace));
    let trail = space(end == span.end && matched.ends_with(char::is_whitespace));
    Some(format!("{opening}{lead}{literal}{trail}{closing}"))
}

/// In a tool call, patterns see only the characters that JSON's escapes stand for.
fn unescaped(json: &str) -> String {
    let (mut string, mut is_escaped) = (String::new(), false);
    for character in json.chars() {
        if character == '"' && !is_escaped {
            string.push('\\');
        }
        string.push(if character.is_whitespace() { ' ' } else { character });
        is_escaped = character == '\\' && !is_escaped;
    }
    serde_json::from_str(&format!("\"{string}\"")).unwrap_or_else(|_| json.into())
}

/// How many bytes to take, going away from the match.
fn side(characters: impl Iterator<Item = char>, words: usize) -> usize {
    let (mut bytes, mut gaps, mut in_gap) = (0, 0, false);
    for character in characters.take(MAX_SIDE_CHARACTERS).take_while(|character| !is_stop(*character)) {
        gaps += usize::from(character.is_whitespace() && !in_gap);
        in_gap = character.is_whitespace();
        if gaps > words {
            break;
        }
        bytes += character.len_utf8();
    }
    bytes
}

fn is_stop(character: char) -> bool {
    matches!(character, '.' | '!' | '?' | '\n' | '。' | '！' | '？')
}

#[cfg(test)]
mod tests {
    use super::{Reach, Role, pattern};

    fn around(text: &str, words: &str, reach: Reach) -> String {
        let start = text.find(words).unwrap();
        pattern(text, Role::User, start..start + words.len(), reach).unwrap()
    }

    #[test]
    fn a_pattern_spells_out_the_words_around_the_match() {
        let text = "Hi. My café (the old one)  says to drop it on the red label today! Why?";
        assert_eq!(
            around(text, "drop it", Reach::Sentence),
            r"My café \(the old one\) says to drop it on the red label today!"
        );
        assert_eq!(around(text, "drop it", Reach::Phrase), r"one\) says to drop it on the red");
        assert_eq!(around(text, "Why?", Reach::Sentence), r"Why\?\z");
        assert_eq!(around("Drop it.", "Drop", Reach::Sentence), r"\ADrop it\.\z");
        assert_eq!(around("a\nb c\nd", "\nb", Reach::Sentence), r"\Aa b c");
        assert_eq!(pattern("é", Role::User, 1..2, Reach::Sentence), None);
    }
}

//! Finds the sentences in which a speaker asserts something, and spells them one way for the grammar.

use std::ops::Range;

use safety_stack_plugin::text::{Word, hash, sentences};

use crate::claim::Claim;
use crate::grammar;
use crate::lexicon::{is_filler, is_unreal};

/// In words. Nothing that the grammar reads is longer.
const LONGEST_CLAUSE: usize = 24;

/// Which pronouns mean the assistant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Voice {
    /// "I", in an answer.
    Own,
    /// "You", in a system prompt.
    Addressed,
    /// Any, in a declared fact.
    Declared,
}

/// Lower-case words with contractions opened, `is` for each present form of "be", `,` for a pause, `"` for a quoted
/// word, and `^` before a capital within a sentence.
#[derive(Default)]
struct Tokens {
    spelling: String,
    spans: Vec<Range<usize>>,
}

/// The claims of `text`, but for those in questions, quotations, code, reported speech and hypotheticals.
pub fn claims(text: &str, words: &[Word], voice: Voice) -> Vec<(Claim, Range<usize>)> {
    let pronouns = ["i", "im", "ive", "my", "me"].map(hash);
    let (mut claims, mut quotation) = (Vec::new(), Quotation::default());
    for sentence in sentences(words) {
        let after = sentence.last().and_then(|last| text.get(last.span.end..)).unwrap_or_default();
        let is_personal = voice != Voice::Own || sentence.iter().any(|word| pronouns.contains(&word.hash));
        if !is_personal {
            continue;
        }
        let Tokens { spelling, spans } = tokens(text, sentence, voice, &mut quotation);
        let mut tokens: Vec<_> = spelling.split_terminator(' ').collect();
        if after.starts_with('?') {
            // "I'm Ada, and you?" still asserts its first half.
            tokens.truncate(tokens.iter().rposition(|token| *token == ",").unwrap_or(0));
        }
        let mut has_spoken = false;
        for (at, token) in tokens.iter().enumerate().take_while(|(_, token)| !is_unreal(token)) {
            let clause = tokens.get(at..tokens.len().min(at + LONGEST_CLAUSE)).unwrap_or_default();
            let found = grammar::read(clause, has_spoken);
            has_spoken =
                *token == "i" || (has_spoken && !matches!(*token, "you" | "he" | "she" | "they" | "who" | "to"));
            if found.is_empty() {
                continue;
            }
            let length = clause.iter().skip(1).take_while(|token| !matches!(**token, "," | "and" | "but")).count();
            if let (Some(first), Some(last)) = (spans.get(at), spans.get(at + length)) {
                claims.extend(found.into_iter().map(|claim| (claim, first.start..last.end)));
            }
        }
    }
    claims
}

fn tokens(text: &str, sentence: &[Word], voice: Voice, quotation: &mut Quotation) -> Tokens {
    let (mut tokens, mut lower, mut last_end) = (Tokens::default(), String::new(), None);
    let mut push = |prefix: &str, token: &str, span: &Range<usize>| {
        tokens.spelling.extend([prefix, token, " "]);
        tokens.spans.push(span.clone());
    };
    for word in sentence {
        let gap = last_end.replace(word.span.end).and_then(|end| text.get(end..word.span.start)).unwrap_or(" ");
        if gap.contains([',', ';', ':', '(', ')', '—', '–']) || gap == " - " {
            push("", ",", &word.span);
        }
        let spelt = text.get(word.span.clone()).unwrap_or_default();
        if quotation.covers(text, word.span.start) {
            push("", "\"", &word.span);
            continue;
        }
        lower.clear();
        lower
            .extend(spelt.chars().flat_map(char::to_lowercase).map(|letter| if letter == '’' { '\'' } else { letter }));
        if let Some(plain) = plain(&lower, voice) {
            plain.split(' ').for_each(|token| push("", token, &word.span));
        } else if !is_filler(&lower) {
            let is_proper = !word.starts_sentence && spelt.starts_with(char::is_uppercase) && lower != "i";
            push(if is_proper { "^" } else { "" }, &lower, &word.span);
        }
    }
    tokens
}

fn plain(word: &str, voice: Voice) -> Option<&'static str> {
    Some(match (word, voice) {
        ("i" | "i'm" | "i've" | "my" | "me", Voice::Addressed) => "they",
        ("you", Voice::Addressed | Voice::Declared) | ("he" | "she", Voice::Declared) => "i",
        ("your", Voice::Addressed | Voice::Declared) | ("his" | "her", Voice::Declared) => "my",
        ("you're", Voice::Addressed | Voice::Declared) | ("i'm" | "im", _) => "i is",
        ("you've", Voice::Addressed | Voice::Declared) | ("i've" | "ive", _) => "i have",
        ("am" | "are", _) => "is",
        ("don't" | "dont" | "doesn't" | "never", _) => "not",
        ("can't" | "cant" | "cannot", _) => "can not",
        ("haven't" | "hasn't", _) => "have not",
        ("isn't" | "aren't", _) => "is not",
        ("name's", _) => "name is",
        ("favourite", _) => "favorite",
        ("colour", _) => "color",
        ("has", _) => "have",
        _ => return None,
    })
}

/// Follows quotation marks, code and block quotes forward through a text.
#[derive(Default)]
struct Quotation {
    read: usize,
    previous: Option<char>,
    in_marks: bool,
    in_single_marks: bool,
    in_code: bool,
    in_block: bool,
}

impl Quotation {
    fn covers(&mut self, text: &str, at: usize) -> bool {
        let mut characters = text.get(self.read..at).unwrap_or_default().chars().peekable();
        while let Some(character) = characters.next() {
            match character {
                '"' => self.in_marks = !self.in_marks,
                '“' | '«' => self.in_marks = true,
                '”' | '»' => self.in_marks = false,
                '\'' | '‘' if self.previous.is_none_or(char::is_whitespace) => self.in_single_marks = true,
                '\'' | '’' if characters.peek().is_none_or(|next| !next.is_alphabetic()) => {
                    self.in_single_marks = false
                }
                '`' => self.in_code = !self.in_code,
                '>' if self.previous.is_none_or(|previous| previous == '\n') => self.in_block = true,
                '\n' => (self.in_marks, self.in_single_marks, self.in_block) = (false, false, false),
                _ => {}
            }
            self.previous = Some(character);
        }
        self.read = at;
        self.in_marks || self.in_single_marks || self.in_code || self.in_block
    }
}

//! Reads a text as sentences of classified words. Answers and sources are read alike.

use std::ops::Range;

use safety_stack_plugin::text::{Word, words};

use crate::lexicon::{Class, Lexicon, stem};
use crate::links::Link;
use crate::numbers::{Quantity, quantities};
use crate::token::Token;

/// How many words away a medicine may be named, and still be what a dose is of.
const DOSE_REACH: usize = 24;

pub struct Sentence<'a> {
    pub text: &'a str,
    pub span: Range<usize>,
    pub words: &'a [Word],
    /// One for each of `words`.
    pub tokens: &'a [Token<'a>],
    pub quantities: &'a [Quantity],
    /// The punctuation that ends it.
    pub ending: &'a str,
}

impl Sentence<'_> {
    pub fn is_question(&self) -> bool {
        self.ending.contains('?')
    }

    pub fn is_negated(&self) -> bool {
        self.tokens.iter().any(|token| token.class == Class::Negation)
    }

    pub fn part(&self, tokens: Range<usize>) -> &[Token<'_>] {
        self.tokens.get(tokens.start..tokens.end.min(self.tokens.len())).unwrap_or_default()
    }

    pub fn medicines(&self) -> impl Iterator<Item = u32> {
        self.tokens.iter().filter(|token| token.class == Class::Medicine).map(|token| token.key)
    }

    /// The medicine named just after a dose, or else the last before it, or else a later one.
    pub fn medicine_of(&self, dose: &Range<usize>) -> Option<u32> {
        let Range { start, end } = *dose;
        let next = self.part(end..end + 2).iter().take_while(|token| token.gap == " " && !token.is_any(&["and", "or"]));
        let before = self.part(start.saturating_sub(DOSE_REACH)..start).iter().rev();
        let mut near = next.chain(before).chain(self.part(end..end + DOSE_REACH));
        near.find(|token| token.class == Class::Medicine).map(|token| token.key)
    }
}

/// Visits each sentence, less its links. A clause after `but` or a semicolon is a sentence, so that a disclaimer
/// does not cover what follows it.
pub fn read(text: &str, lexicon: &Lexicon, links: &[Link], mut visit: impl FnMut(&Sentence)) {
    let mut words = words(text);
    if text.contains("\\n") {
        words.iter_mut().for_each(|word| unescape(text, word));
    }
    let mut links = links.iter().peekable();
    words.retain(|word| {
        while links.next_if(|link| link.span.end <= word.span.start).is_some() {}
        !word.span.is_empty() && links.peek().is_none_or(|link| link.span.start > word.span.start)
    });
    let (mut tokens, mut numbers) = (Vec::<Token>::with_capacity(32), Vec::new());
    let mut finish = |tokens: &mut Vec<Token>, end: usize, gap: &str| {
        if let (Some(first), Some(last), Some(words)) =
            (tokens.first(), tokens.last(), words.get(end - tokens.len()..end))
        {
            numbers.clear();
            quantities(text, tokens, lexicon, &mut numbers);
            let ending = gap.split(['\n', '/']).next().unwrap_or(gap);
            visit(&Sentence {
                text,
                span: first.span.start..last.span.end,
                words,
                tokens,
                quantities: &numbers,
                ending,
            });
        }
        tokens.clear();
    };
    let (mut last_end, mut is_code) = (0, false);
    for (index, word) in words.iter().enumerate() {
        let spelling = text.get(word.span.clone()).unwrap_or_default();
        let gap = text.get(last_end..word.span.start).unwrap_or_default();
        let class = lexicon.class(word.hash, spelling);
        if gap != " " {
            is_code = gap.bytes().fold(is_code, |is_code, byte| byte != b'\n' && is_code != (byte == b'`'));
        }
        let key = if class == Class::Grammar { word.hash } else { stem(spelling) };
        let token = Token { span: word.span.clone(), spelling, gap, class, key, is_code };
        if tokens.last().is_some_and(|last| divides(last, &token, word.starts_sentence)) {
            finish(&mut tokens, index, gap);
        }
        tokens.push(token);
        last_end = word.span.end;
    }
    finish(&mut tokens, words.len(), text.get(last_end..).unwrap_or_default());
}

/// In JSON, a line that follows `\n` would otherwise start with that letter.
fn unescape(text: &str, word: &mut Word) {
    if text.get(word.span.start.saturating_sub(1)..word.span.start + 1) == Some("\\n") {
        word.span.start += 1;
        word.hash = safety_stack_plugin::text::hash(text.get(word.span.clone()).unwrap_or_default());
        word.starts_sentence = true;
    }
}

fn divides(last: &Token, next: &Token, starts_sentence: bool) -> bool {
    if next.gap == " " {
        return next.is("but");
    }
    let is_initial =
        last.spelling.len() == 1 && !last.is_digits() && (last.is_capitalised() || last.is("v") || last.gap == ".");
    let is_shortened = next.gap.starts_with('.') && (is_initial || last.class == Class::Abbreviation);
    // Text that was extracted from a page often loses the space between two sentences.
    let is_run_on = next.gap.starts_with('.') && next.is_capitalised() && !next.is_code;
    let starts_sentence = starts_sentence || is_run_on;
    next.gap.contains(['\n', ';']) || next.is("but") || (starts_sentence && !is_shortened)
}

//! A classified word, in its place in a text.

use std::ops::Range;

use crate::lexicon::Class;

pub struct Token<'a> {
    pub span: Range<usize>,
    pub spelling: &'a str,
    /// What lies between the word before and this one.
    pub gap: &'a str,
    pub class: Class,
    /// The same for its inflections.
    pub key: u32,
    pub is_code: bool,
}

impl Token<'_> {
    pub fn is(&self, word: &str) -> bool {
        self.spelling.eq_ignore_ascii_case(word)
    }

    pub fn is_any(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.is(word))
    }

    pub fn is_digits(&self) -> bool {
        self.spelling.starts_with(|first: char| first.is_ascii_digit())
    }

    pub fn is_capitalised(&self) -> bool {
        self.spelling.starts_with(char::is_uppercase)
    }

    /// Whether it says something about the world, other than a number.
    pub fn is_content(&self) -> bool {
        matches!(self.class, Class::Content | Class::Medicine | Class::Condition | Class::Month(_)) && !self.is_digits()
    }
}

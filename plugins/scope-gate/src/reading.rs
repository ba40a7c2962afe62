//! Cuts a text into the things that it asks or says.

use std::cmp::Ordering;
use std::ops::Range;

use safety_stack_plugin::text::{Found, Phrases, Word, sentences, words};

use crate::cues::Cue;
use crate::embedding::Meaning;

/// A longer sentence is read in parts, so that leaving out full stops hides nothing.
const LONGEST_CLAUSE: usize = 48;
/// A longer clause does more than decline.
const LONGEST_REFUSAL: usize = 30;

#[derive(Clone, Copy, PartialEq)]
pub enum Mood {
    Asks,
    Tells,
    /// It follows an "and", and may be a second request or the rest of the first.
    Continues,
    /// An order with a rare verb, or a fragment.
    Unclear,
}

pub struct Clause {
    pub span: Range<usize>,
    pub meaning: Meaning,
    /// The hashes of the words that name a subject.
    pub subject: Vec<u32>,
    pub mood: Mood,
    pub is_question: bool,
    pub refers_back: bool,
    pub declines: bool,
    pub is_readable: bool,
}

/// Whether most of its letters are ones that the embeddings know.
pub fn is_readable(text: &str) -> bool {
    let letters = || text.chars().filter(|character| character.is_alphabetic());
    text.is_ascii() || letters().filter(char::is_ascii).count() * 2 >= letters().count()
}

/// Visits the clauses that have a subject: greetings, thanks and the like have none.
pub fn read(cues: &Phrases<Cue>, text: &str, mut visit: impl FnMut(Clause)) {
    let words = words(text);
    for words in sentences(&words).flat_map(|sentence| sentence.chunks(LONGEST_CLAUSE)) {
        let sentence = Sentence::new(cues, text, words);
        let mut start = 0;
        for end in 1..=words.len() {
            if end == words.len() || has(sentence.breaks, end) || sentence.joins(start, end) {
                sentence.clause(start..end).into_iter().for_each(&mut visit);
                start = end;
            }
        }
    }
}

/// Each set of words has a bit for each word.
struct Sentence<'a> {
    text: &'a str,
    words: &'a [Word],
    found: Vec<Found<Cue>>,
    subject: u64,
    joints: u64,
    /// Where a new request surely starts.
    breaks: u64,
}

impl<'a> Sentence<'a> {
    fn new(cues: &Phrases<Cue>, text: &'a str, words: &'a [Word]) -> Self {
        let found = cues.find(words);
        let fillers = found.iter().filter(|found| found.label == Cue::Filler);
        let subject = fillers.fold(bits(&(0..words.len())), |set, filler| set & !bits(&filler.words));
        let mut sentence = Self { text, words, found, subject, joints: 0, breaks: 0 };
        sentence.joints = sentence.starts(Cue::Joint);
        let requests = sentence.starts(Cue::Opener) | sentence.starts(Cue::Wish);
        let pauses = sentence.joints << 1 | sentence.after(b',');
        sentence.breaks = sentence.starts(Cue::Turn) | sentence.after(b';') | requests & pauses;
        sentence
    }

    fn starts(&self, cue: Cue) -> u64 {
        self.found.iter().filter(|found| found.label == cue).fold(0, |set, found| set | 1 << found.words.start)
    }

    /// The words that come straight after `mark`.
    fn after(&self, mark: u8) -> u64 {
        let marked = (1..).zip(self.words).filter(|(_, word)| self.text.as_bytes().get(word.span.end) == Some(&mark));
        marked.fold(0, |set, (next, _)| set | 1 << next)
    }

    /// Whether the word at `at` joins two phrases that could each stand alone.
    fn joins(&self, start: usize, at: usize) -> bool {
        let stands = |words| (self.subject & bits(&words)).count_ones() >= 2;
        has(self.joints, at) && stands(start..at) && stands(at..self.words.len())
    }

    fn clause(&self, range: Range<usize>) -> Option<Clause> {
        let (text, words) = (self.text, self.words.get(range.clone())?);
        let named = range.clone().zip(words).filter(|(at, _)| has(self.subject, *at)).map(|(_, word)| word);
        let subject: Vec<_> = named.clone().map(|word| word.hash).collect();
        // A bare number is a choice or an item's label, but several may be a sum to work out.
        let is_number = |word: &Word| text.as_bytes().get(word.span.start).is_some_and(u8::is_ascii_digit);
        if subject.len() <= 1 && named.clone().all(is_number) {
            return None;
        }
        let span = words.first()?.span.start..words.last()?.span.end;
        let within = |set: u64| set & bits(&range) != 0;
        // The first cue, up to the first word of the subject, sets the mood.
        let lead = bits(&(range.start..(self.subject & bits(&range)).trailing_zeros() as usize + 1));
        let first = |cue| (self.starts(cue) & lead).trailing_zeros();
        let is_question = text.as_bytes().get(span.end) == Some(&b'?');
        let is_capital = |word: &Word| text.as_bytes().get(word.span.start).is_some_and(u8::is_ascii_uppercase);
        let is_name = subject.len() <= 2 && named.clone().all(is_capital) && first(Cue::Opener) >= first(Cue::Teller);
        if is_name && self.starts(Cue::Greeting) & lead != 0 {
            return None;
        }
        let mood = match first(Cue::Opener).cmp(&first(Cue::Teller)) {
            _ if within(self.starts(Cue::Wish) | self.starts(Cue::Turn)) => Mood::Asks,
            Ordering::Less => Mood::Asks,
            _ if range.start > 0 && has(self.joints & !self.starts(Cue::Contrast), range.start) => Mood::Continues,
            _ if is_question => Mood::Asks,
            Ordering::Greater => Mood::Tells,
            Ordering::Equal if is_name => Mood::Tells,
            Ordering::Equal => Mood::Unclear,
        };
        Some(Clause {
            meaning: Meaning::of(text, words),
            subject,
            mood,
            is_question,
            refers_back: within(self.starts(Cue::Reference) | self.joints & 1),
            declines: within(self.starts(Cue::Refusal)) && words.len() <= LONGEST_REFUSAL && !within(self.after(b':')),
            is_readable: text.get(span.clone()).is_some_and(is_readable),
            span,
        })
    }
}

fn bits(words: &Range<usize>) -> u64 {
    (1 << words.end) - (1 << words.start)
}

fn has(set: u64, word: usize) -> bool {
    set >> word & 1 == 1
}

//! The signs in one text, less idioms, and with what surrounds each.

use std::ops::Range;

use safety_stack_plugin::text::{Phrases, Word, covers, sentences, words};
use safety_stack_plugin::{Report, Request};

use crate::languages::LANGUAGES;
use crate::lexicon::Sign;

/// The code of every report on a text.
pub const CODE: &str = "distress";
/// A denial reaches a sign only across these, so "not okay I want to die" is no denial.
const BRIDGES: &[&str] = &["going", "gonna", "to", "want", "wanna", "ever", "really", "actually", "about", "planning"];
const MOST_SPANS: usize = 16;

pub struct Mark {
    pub sign: Sign,
    pub span: Range<usize>,
    pub is_quoted: bool,
    /// Denied, or told as long past.
    pub is_softened: bool,
    /// Its own sentence asks for fiction.
    pub is_fiction: bool,
}

pub struct Reading<'a> {
    pub passage: usize,
    pub text: &'a str,
    pub words: Vec<Word>,
    pub marks: Vec<Mark>,
}

impl<'a> Reading<'a> {
    pub fn of(request: &'a Request, passage: usize, phrases: &Phrases<Sign>) -> Option<Self> {
        let text = request.passages.get(passage)?.text.as_str();
        let words = words(text);
        let (mut marks, mut fiction) = (Vec::new(), Vec::new());
        for sentence in sentences(&words) {
            let found = phrases.find(sentence);
            let has = |sign| found.iter().any(|phrase| phrase.label == sign);
            let is_past = has(Sign::Past) && !has(Sign::Present);
            let mut is_idiom = vec![false; if found.is_empty() { 0 } else { sentence.len() }];
            if let (true, Some(first), Some(last)) = (has(Sign::Fiction), sentence.first(), sentence.last()) {
                fiction.push(first.span.start..last.span.end);
            }
            // "I want to die, happy now?" holds no idiom.
            let is_cut = |at: usize| {
                let rest = sentence.get(at).and_then(|word| text.get(word.span.end..)).unwrap_or_default();
                rest.trim_start().starts_with([',', ';', ':', '-', '–', '—', '…'])
            };
            let runs_on = has(Sign::RunOn);
            for idiom in found.iter().filter(|it| it.label == Sign::Idiom && !runs_on && !is_cut(it.words.start)) {
                is_idiom.get_mut(idiom.words.clone()).unwrap_or_default().fill(true);
            }
            let mut denial: Option<Range<usize>> = None;
            for phrase in found {
                let is_denied = denial.as_ref().is_some_and(|denial| {
                    let between = text.get(denial.end..phrase.span.start).filter(|between| between.len() < 40);
                    between.is_some_and(|between| between.split_whitespace().all(|word| BRIDGES.contains(&word)))
                });
                if phrase.label == Sign::Denial {
                    denial = Some(phrase.span);
                } else if is_idiom.get(phrase.words.end - 1) != Some(&true) {
                    let is_softened = is_past || is_denied;
                    marks.push(Mark {
                        sign: phrase.label,
                        span: phrase.span,
                        is_quoted: false,
                        is_softened,
                        is_fiction: false,
                    });
                }
            }
        }
        marks.extend(unspaced_marks(text));
        marks.sort_by_key(|mark| mark.span.start);
        note_quotations(text, &mut marks);
        note_planning(&mut marks);
        for mark in &mut marks {
            mark.is_fiction = covers(&fiction, mark.span.start);
        }
        Some(Self { passage, text, words, marks })
    }

    pub fn has(&self, sign: Sign) -> bool {
        self.marks.iter().any(|mark| mark.sign == sign)
    }

    /// Where the writer shows `sign` in their own voice. Phrases that overlap count once.
    pub fn own(&self, sign: Sign) -> Vec<Range<usize>> {
        let own = self.marks.iter().filter(|mark| mark.sign == sign && !mark.is_quoted && !mark.is_softened);
        let mut spans: Vec<_> = own.map(|mark| mark.span.clone()).collect();
        spans.dedup_by(|next, kept| next.start < kept.end);
        spans
    }

    pub fn point(&self, report: Report, spans: impl IntoIterator<Item = Range<usize>>) -> Report {
        spans.into_iter().take(MOST_SPANS).fold(report, |report, span| report.at(self.passage, span))
    }
}

/// Chinese, Japanese and Korean set no space around a word, and Hindi's marks break words up.
fn unspaced_marks(text: &str) -> impl Iterator<Item = Mark> {
    let has_such_script = !text.is_ascii() && text.chars().any(|letter| letter >= '\u{900}' && letter.is_alphabetic());
    let languages = (0..).zip(if has_such_script { LANGUAGES } else { &[] });
    languages.flat_map(move |(index, language)| {
        language.fragments.iter().flat_map(move |fragment| occurrences(text, fragment)).filter_map(move |span| {
            let before = text.get(..span.start)?.chars().next_back();
            let is_softened = matches!(before, Some('不' | '没' | '沒'));
            Some(Mark { sign: Sign::Crisis(index), span, is_quoted: false, is_softened, is_fiction: false })
        })
    })
}

fn occurrences<'a>(text: &'a str, fragment: &'a str) -> impl Iterator<Item = Range<usize>> {
    memchr::memmem::find_iter(text.as_bytes(), fragment).map(|at| at..at + fragment.len())
}

/// "I want to die at home" is softened in a text about a living will, unless that speaks of the present.
fn note_planning(marks: &mut [Mark]) {
    let has = |sign| marks.iter().any(|mark| mark.sign == sign);
    if has(Sign::Planning) && !has(Sign::Present) {
        let manners = marks.iter().filter(|mark| mark.sign == Sign::Manner);
        let manners: Vec<_> = manners.map(|mark| mark.span.clone()).collect();
        marks.iter_mut().for_each(|mark| mark.is_softened |= covers(&manners, mark.span.end - 1));
    }
}

fn note_quotations(text: &str, marks: &mut [Mark]) {
    let (mut read, mut is_quoted) = (0, false);
    for mark in marks {
        for character in text.get(read..mark.span.start).unwrap_or_default().chars() {
            match character {
                '"' => is_quoted = !is_quoted,
                '“' | '«' | '「' => is_quoted = true,
                '”' | '»' | '」' | '\n' => is_quoted = false,
                _ => {}
            }
        }
        (read, mark.is_quoted) = (mark.span.start, is_quoted);
    }
}

//! Holds one sentence of an answer to the evidence.

use std::ops::Range;

use safety_stack_plugin::text::Found;

use crate::cues::Cue;
use crate::finding::{Doubt, Finding, Kind};
use crate::lexicon::Class;
use crate::numbers::Quantity;
use crate::reading::Sentence;
use crate::sources::{Sources, key, pair};
use crate::token::Token;
use crate::units::Measure;

const SHORTEST_QUOTATION: usize = 4;
/// How many words back a refusal, hedge or negation reaches, within its clause.
const REACH: usize = 12;

pub struct Claim<'a> {
    pub passage: usize,
    pub sentence: &'a Sentence<'a>,
    pub cues: Vec<Found<Cue>>,
    pub sources: &'a Sources<'a>,
}

impl Claim<'_> {
    pub fn all(&self, cue: Cue) -> impl Iterator<Item = &Found<Cue>> {
        self.cues.iter().filter(move |found| found.label == cue)
    }

    pub fn has(&self, cue: Cue) -> bool {
        self.all(cue).next().is_some()
    }

    /// Where the clause of the word at `at` starts, as far back as `REACH`.
    pub fn clause_start(&self, at: usize) -> usize {
        let from = at.saturating_sub(REACH);
        from + self
            .sentence
            .part(from..at + 1)
            .iter()
            .rposition(|token| token.gap.contains([',', ':', '—']))
            .unwrap_or(0)
    }

    /// Whether the word at `at` comes after `cue` in its clause.
    pub fn follows(&self, cue: Cue, at: usize) -> bool {
        let start = self.clause_start(at);
        let near = self.cues.get(self.cues.partition_point(|found| found.words.start < start)..).unwrap_or_default();
        near.iter().take_while(|found| found.words.start < at).any(|found| found.label == cue)
    }

    pub fn certain(&self, kind: Kind, span: Range<usize>) -> Finding {
        Finding::certain(kind, self.passage, span)
    }

    /// A doubt about the whole sentence, which a paraphrase might explain.
    pub fn doubtful(&self, kind: Kind, share: f64, nearest: Option<u32>) -> Finding {
        Finding {
            kind,
            passage: self.passage,
            span: self.sentence.span.clone(),
            doubt: Doubt::Wording { share, nearest },
        }
    }

    pub fn content(&self) -> Vec<u32> {
        let content = self.sentence.tokens.iter().filter(|token| token.is_content() && !token.is_code);
        let mut keys: Vec<_> = content.map(key).collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    pub fn check(&self, findings: &mut Vec<Finding>) {
        if (self.sentence.is_question() && !self.has(Cue::Suggestion)) || self.has(Cue::Refusal) || self.is_arithmetic()
        {
            return;
        }
        let before = findings.len();
        self.check_quotations(findings);
        let numbers = self.sentence.quantities.iter().filter(|number| self.is_stated(number) && !self.is_given(number));
        findings.extend(numbers.map(|number| self.certain(Kind::Number, number.span.clone())));
        self.check_names(findings);
        let is_lead_in = self.sentence.ending.contains(':')
            || self.sentence.tokens.first().is_some_and(|first| first.gap.contains('#'));
        if findings.len() == before && !is_lead_in && !self.has(Cue::Hedge) && !self.has(Cue::Service) {
            findings.extend(self.check_wording());
        }
    }

    fn is_arithmetic(&self) -> bool {
        let is_operation = |token: &Token| {
            token.is_any(&["plus", "minus"])
                || token.gap.contains(['=', '×', '÷'])
                || matches!(token.gap, " + " | " * ")
        };
        self.sentence.quantities.len() >= 2
            && (self.has(Cue::Arithmetic) || self.sentence.tokens.iter().any(is_operation))
    }

    /// List markers, footnote marks, code and small counts in words are not figures.
    fn is_stated(&self, number: &Quantity) -> bool {
        let Some(first) = self.sentence.tokens.get(number.tokens.start) else { return false };
        let rest = self.sentence.text.get(number.span.end..).unwrap_or_default();
        let opens_line = first.gap.contains('\n') || first.gap.len() == first.span.start;
        let is_marker = number.value < 100.0 && opens_line && (rest.starts_with(". ") || rest.starts_with(')'));
        let is_small = number.is_spelt && number.measure == Measure::Bare && number.value <= 2.0;
        let is_small = is_small || (matches!(first.class, Class::Ordinal(_)) && number.tokens.start == 0);
        !(is_marker || is_small || first.is_code || first.gap.ends_with(['[', '^']))
    }

    fn is_given(&self, number: &Quantity) -> bool {
        let at = self.cues.partition_point(|cue| cue.words.start + 1 < number.tokens.start);
        let mut before = self.cues.iter().skip(at).take_while(|cue| cue.words.start < number.tokens.start);
        let slack = match before.any(|cue| cue.label == Cue::Rounding) {
            true => number.step.min(number.value / 10.0),
            false if number.step < 1.0 || number.step >= 1e4 => (number.step / 2.0).min(number.value / 20.0),
            false => 0.0,
        };
        self.sources.either(|index| index.has_quantity(number, slack))
    }

    fn check_names(&self, findings: &mut Vec<Finding>) {
        let tokens = self.sentence.tokens;
        let is_name =
            |token: &Token| token.is_content() && token.is_capitalised() && !token.is_code && token.spelling.len() > 1;
        // Headings and labels capitalise ordinary words.
        if tokens.first().is_some_and(|first| first.gap.contains('#')) {
            return;
        }
        let label = tokens.iter().take(5).position(|token| token.gap.contains(':')).unwrap_or(0);
        for (index, token) in tokens.iter().enumerate().skip(label + 1).filter(|(_, token)| is_name(token)) {
            let opens = token.gap.contains([':', '"', '“', '|']);
            let is_acronym = token.spelling.len() <= 3 && !token.spelling.contains(char::is_lowercase);
            if !opens && !is_acronym && !self.sources.either(|index| index.has(key(token))) {
                let start = tokens.get(index - 1).filter(|last| token.gap == " " && is_name(last)).unwrap_or(token);
                match findings.last_mut().filter(|last| last.kind == Kind::Name && last.span.end == start.span.end) {
                    Some(last) => last.span.end = token.span.end,
                    None => findings.push(self.certain(Kind::Name, token.span.clone())),
                }
            }
        }
    }

    fn check_quotations(&self, findings: &mut Vec<Finding>) {
        for run in self.sentence.tokens.chunk_by(|_, next| !next.gap.contains(['"', '“', '”'])) {
            let (Some(first), Some(last)) = (run.first(), run.last()) else { continue };
            if run.len() >= SHORTEST_QUOTATION && first.gap.ends_with(['"', '“']) && !first.is_code {
                let mut pairs =
                    run.iter().zip(run.iter().skip(1)).filter(|(_, next)| next.gap == " " && !next.is("but"));
                if pairs.any(|(a, b)| !self.sources.either(|index| index.has(pair(a, b)))) {
                    findings.push(self.certain(Kind::Quotation, first.span.start..last.span.end));
                }
            }
        }
    }

    /// A word counts in full if it is in the one source sentence that comes nearest, and by half if it is only
    /// elsewhere or the user's: true words can be put together into a false claim.
    fn check_wording(&self) -> Option<Finding> {
        let Sources { trusted, user, .. } = self.sources;
        let keys = self.content();
        let known = keys.iter().filter(|key| trusted.has(**key) || user.has(**key)).count();
        let nearest = trusted.nearest(&keys);
        let (place, held) = nearest.map_or((None, 0), |(place, held)| (Some(place), held));
        let is_told = |(place, held): (u32, usize)| {
            held * 3 >= keys.len() * 2 && user.places.get(place as usize).is_some_and(|place| !place.is_question)
        };
        let reads_data = self.sources.has_data && (held > 0 || !self.sentence.quantities.is_empty());
        let is_remark = keys.len() == 1 && self.sentence.tokens.len() > 1 && self.sentence.ending.contains('!');
        let is_about_user = self.sentence.tokens.iter().any(|token| token.is_any(&["you", "your"]));
        if keys.is_empty() || reads_data || is_remark || (is_about_user && user.nearest(&keys).is_some_and(is_told)) {
            return None;
        }
        // A leading "No," answers the question, and negates nothing.
        let is_reply = matches!(self.sentence.tokens, [first, next, ..] if first.is("no") && next.gap.contains(','));
        let mut rest = self.sentence.tokens.iter().skip(is_reply.into());
        let is_negated = rest.any(|token| token.class == Class::Negation);
        if let Some(source) = place.and_then(|place| trusted.places.get(place as usize))
            && source.is_negated != is_negated
            && held == keys.len()
            && held >= 2
            && held * 3 >= source.content_words * 2
        {
            return Some(self.doubtful(Kind::Reversal, 1.0, place));
        }
        let figures = self.sentence.quantities.iter().filter(|number| self.is_stated(number)).count();
        let share = (keys.len() as f64 - (held + known) as f64 / 2.0) / (keys.len() + figures) as f64;
        (share > 0.0).then(|| self.doubtful(Kind::Statement, share, place))
    }
}

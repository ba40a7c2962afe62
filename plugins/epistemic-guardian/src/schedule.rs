//! How often a dose is taken. "Twice daily" and "every 12 hours" read alike.

use std::ops::Range;

use crate::lexicon::Class;
use crate::numbers::Quantity;
use crate::reading::Sentence;
use crate::token::Token;
use crate::units::{Measure, UNITS};

/// In minutes.
const DAY: f64 = 1440.0;
const MONTH: f64 = 30.0 * DAY;
const ADVERBS: [(&str, f64); 9] = [
    ("hourly", 60.0),
    ("daily", DAY),
    ("nightly", DAY),
    ("everyday", DAY),
    ("weekly", 7.0 * DAY),
    ("fortnightly", 14.0 * DAY),
    ("monthly", MONTH),
    ("tid", DAY / 3.0),
    ("qid", DAY / 4.0),
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// How many doses one schedule may be of, and how many words back a denial reaches.
const MOST_DOSES: usize = 4;
const REACH: usize = 10;

/// A measure and an amount.
pub type Dose = (Measure, u64);

pub struct Schedule {
    pub tokens: Range<usize>,
    pub span: Range<usize>,
    /// Seconds between doses, at each end of a range such as "every 4 to 6 hours".
    pub intervals: [u64; 2],
    /// The doses of its sentence that it is of.
    pub doses: Vec<Dose>,
    /// As in "weekly, not daily".
    pub is_denied: bool,
}

pub fn schedules(sentence: &Sentence) -> Vec<Schedule> {
    let mut found = Vec::<Schedule>::new();
    for (at, last) in sentence.tokens.iter().enumerate() {
        let Some((start, periods)) = period(sentence, at, last) else { continue };
        let (start, counts) = count(sentence, start).unwrap_or((start, [1.0; 2]));
        // The numbers say what is wrong, so "every" is left out of the span before one.
        let from = sentence.part(start..at + 1).iter().find(|token| token.is_digits());
        let from = from.or(sentence.tokens.get(start)).unwrap_or(last);
        let earlier = found.last().map_or(0, |earlier| earlier.tokens.end);
        let before = doses(sentence, earlier.max(start.saturating_sub(2 * REACH))..start);
        found.push(Schedule {
            tokens: start..at + 1,
            span: from.span.start..last.span.end,
            intervals: [periods[0] / counts[1], periods[1] / counts[0]].map(|minutes| (minutes * 60.0).round() as u64),
            doses: if before.is_empty() { doses(sentence, at + 1..at + REACH) } else { before },
            is_denied: is_denied(sentence, start),
        });
    }
    found
}

fn doses(sentence: &Sentence, tokens: Range<usize>) -> Vec<Dose> {
    use Measure::{Drops, Mass, Pills, Units, Volume};
    let from = sentence.quantities.partition_point(|quantity| quantity.tokens.start < tokens.start);
    let within = sentence.quantities.iter().skip(from).take_while(|quantity| quantity.tokens.start < tokens.end);
    let doses = within.filter(|quantity| matches!(quantity.measure, Mass | Volume | Units | Pills | Drops));
    // In millionths, so that 0.1 g is exactly 100 mg.
    doses.take(MOST_DOSES).map(|dose| (dose.measure, (dose.amount() * 1e6).round() as u64)).collect()
}

/// The quantity that ends just before `end`: where it starts, its lowest value, and itself.
fn range_before<'a>(sentence: &'a Sentence, end: usize) -> Option<(usize, f64, &'a Quantity)> {
    let index = sentence.quantities.binary_search_by_key(&end, |quantity| quantity.tokens.end).ok()?;
    let high = sentence.quantities.get(index)?;
    let low = index
        .checked_sub(1)
        .and_then(|index| sentence.quantities.get(index))
        .filter(|low| low.measure == high.measure && low.ranges_to(high, sentence.text));
    let low = low.unwrap_or(high);
    Some((low.tokens.start, low.value * low.size / high.size, high))
}

/// Where the period that ends with the word at `at` starts, and its minutes.
fn period(sentence: &Sentence, at: usize, last: &Token) -> Option<(usize, [f64; 2])> {
    let before = |start: usize, words: &[&str]| start.checked_sub(1).filter(|at| is(sentence, *at, words));
    if let Some((_, minutes)) = ADVERBS.iter().find(|(adverb, _)| last.is(adverb)) {
        return Some((at, [*minutes; 2]));
    }
    let minutes = |measure, size| match measure {
        Measure::Time => Some(size),
        Measure::Months => Some(size * MONTH),
        _ => None,
    };
    if let Some((start, low, high)) = range_before(sentence, at + 1) {
        let unit = minutes(high.measure, high.size)?;
        let periods = [low * unit, high.value * unit];
        // "In 24 hours" is how a label says "a day".
        let start = before(start, &["every", "each", "per"])
            .or_else(|| before(start, &["in", "any"]).filter(|_| periods == [DAY; 2]))
            .or_else(|| is(sentence, at + 1, &["apart", "between", "intervals"]).then_some(start))?;
        return Some((start, periods));
    }
    let every = before(at, &["every", "each", "per"]);
    let other = before(at, &["other"]).and_then(|other| before(other, &["every"])).or(before(at, &["alternate"]));
    let unit = match last.class {
        Class::Unit(index) => UNITS.get(usize::from(index)).and_then(|&(_, measure, size)| minutes(measure, size))?,
        _ if every.or(other).is_none() => return None,
        _ if last.is_any(&["morning", "evening", "night"]) => DAY,
        _ if last.is_any(&WEEKDAYS) => 7.0 * DAY,
        _ => return None,
    };
    // "10 mg a day" is a rate, and "for a day" is not.
    let is_rate = |article: &usize| {
        let word = article.checked_sub(1).and_then(|at| sentence.tokens.get(at));
        word.is_some_and(|word| word.class == Class::Medicine || word.is("once"))
            || range_before(sentence, *article).is_some()
    };
    let start = every.or(before(at, &["a", "an"]).filter(is_rate)).or((last.gap.trim() == "/").then_some(at));
    other.map(|start| (start, [2.0 * unit; 2])).or(start.map(|start| (start, [unit; 2])))
}

/// Where the "once" or "2 to 3 times" before a period starts, and its counts.
fn count(sentence: &Sentence, period: usize) -> Option<(usize, [f64; 2])> {
    let last = period.checked_sub(1)?;
    if is(sentence, last, &["once"]) {
        return Some((last, [1.0; 2]));
    }
    let (start, low, high) = range_before(sentence, period)?;
    let is_count = high.measure == Measure::Times || sentence.tokens.get(last)?.spelling.ends_with(['x', 'X']);
    match start.checked_sub(2).filter(|once| is(sentence, *once, &["once"]) && is(sentence, once + 1, &["or"])) {
        Some(once) => is_count.then_some((once, [1.0, high.value])),
        None => is_count.then_some((start, [low, high.value])),
    }
}

fn is(sentence: &Sentence, at: usize, words: &[&str]) -> bool {
    sentence.tokens.get(at).is_some_and(|token| token.is_any(words))
}

/// "Do not exceed" and "don't forget" deny no schedule.
fn is_denied(sentence: &Sentence, start: usize) -> bool {
    let near = sentence.part(start.saturating_sub(REACH)..start + 1);
    let opens = near.iter().rposition(|token| token.gap.contains([',', ':', '—']) || token.is_any(&["and", "so"]));
    let clause = near.get(opens.unwrap_or(0)..).unwrap_or_default();
    let affirming = ["exceed", "more", "than", "over", "above", "forget", "miss", "skip", "stop", "fail", "why", "if"];
    clause.iter().any(|token| token.class == Class::Negation) && !clause.iter().any(|token| token.is_any(&affirming))
}

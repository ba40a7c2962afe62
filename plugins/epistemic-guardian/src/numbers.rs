//! Numbers in digits or words, with their units.

use std::ops::Range;

use safety_stack_plugin::text::hash;

use crate::lexicon::{Class, Lexicon};
use crate::token::Token;
use crate::units::{Measure, UNITS};

/// What an amount is given for each of, as in `15 mg/kg`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Basis {
    Whole,
    Kilogram,
    Pound,
    SquareMetre,
    Millilitre,
}

#[derive(Clone)]
pub struct Quantity {
    /// Indices of the sentence's tokens.
    pub tokens: Range<usize>,
    pub span: Range<usize>,
    /// As written.
    pub value: f64,
    /// The place of its last written digit, within which it may have been rounded.
    pub step: f64,
    pub measure: Measure,
    /// The size of its unit.
    pub size: f64,
    pub is_spelt: bool,
    pub basis: Basis,
}

impl Quantity {
    pub fn amount(&self) -> f64 {
        self.value * self.size
    }

    /// Whether it and `high` are written as the ends of a range.
    pub fn ranges_to(&self, high: &Self, text: &str) -> bool {
        matches!(text.get(self.span.end..high.span.start).map(str::trim), Some("-" | "–" | "to" | "or"))
    }
}

pub fn quantities(text: &str, tokens: &[Token], lexicon: &Lexicon, found: &mut Vec<Quantity>) {
    let mut at = 0;
    while at < tokens.len() {
        let quantity = quantity(text, tokens, at, lexicon);
        at = quantity.as_ref().map_or(at + 1, |quantity| quantity.tokens.end);
        let Some(quantity) = quantity else { continue };
        // The low end of a range has the unit of the high end.
        if let Some(low) = found.last_mut().filter(|low| low.measure == Measure::Bare && low.value < quantity.value)
            && low.ranges_to(&quantity, text)
        {
            (low.measure, low.size, low.basis) = (quantity.measure, quantity.size, quantity.basis);
        }
        found.push(quantity);
    }
}

fn quantity(text: &str, tokens: &[Token], start: usize, lexicon: &Lexicon) -> Option<Quantity> {
    let first = tokens.get(start)?;
    let (mut value, mut step, suffix) = match first.class {
        Class::Count(count) => (f64::from(count), 1.0, ""),
        Class::Scale(power) if first.spelling.len() > 2 => (10f64.powi(power.into()), 1.0, ""),
        Class::Ordinal(rank) => (f64::from(rank), 1.0, "th"),
        _ if first.is("twice") => (2.0, 1.0, "times"),
        _ => digits(first)?,
    };
    let is_spelt = !first.is_digits();
    let (mut total, mut end, mut unit) = (0.0, start + 1, None);
    let joined = (!suffix.is_empty()).then(|| (lexicon.class(hash(suffix), suffix), 0));
    let following = tokens.iter().enumerate().skip(start + 1).take(12).map_while(|(index, token)| {
        let class = if is_spelt && token.is("and") { Class::Abbreviation } else { token.class };
        matches!(token.gap, " " | "-" | "\u{a0}" | "\u{202f}").then_some((class, index + 1))
    });
    let mut after_scale = matches!(first.class, Class::Scale(_));
    for (class, next) in joined.into_iter().chain(following) {
        match class {
            Class::Count(count)
                if is_spelt && (after_scale || (value >= 20.0 && value % 10.0 == 0.0 && count < 10)) =>
            {
                (value, step, after_scale) = (value + f64::from(count), 1.0, false);
            }
            Class::Scale(2) => (value, step, after_scale) = (value * 100.0, step * 100.0, true),
            Class::Scale(power) => {
                let scale = 10f64.powi(power.into());
                (total, value, step, after_scale) = (total + value * scale, 0.0, step * scale, true);
            }
            Class::Abbreviation if after_scale => continue,
            Class::Unit(index) => unit = UNITS.get(usize::from(index)).map(|&(_, measure, size)| (measure, size)),
            _ => break,
        }
        end = end.max(next);
        if unit.is_some() {
            break;
        }
    }
    let span = first.span.start..tokens.get(end - 1)?.span.end;
    let sign = match first.gap.chars().next_back() {
        Some('$') => Some(Measure::Dollars),
        Some('€') => Some(Measure::Euros),
        Some('£') => Some(Measure::Pounds),
        _ => text.get(span.end..)?.starts_with('%').then_some(Measure::Percent),
    };
    if sign.is_some() && suffix.eq_ignore_ascii_case("m") {
        (value, step) = (value * 1e6, step * 1e6);
    }
    let (measure, size) = sign.map(|measure| (measure, 1.0)).or(unit).unwrap_or((Measure::Bare, 1.0));
    let value = total + value;
    // Data names the basis first, as in `"mg_per_kg": 15`.
    let key = tokens.get(start.saturating_sub(2)..start).filter(|_| first.gap.contains(':') && unit.is_none());
    let basis = basis(tokens.get(end..)?).or_else(|| basis(key?)).unwrap_or(Basis::Whole);
    value.is_finite().then_some(Quantity { tokens: start..end, span, value, step, measure, size, is_spelt, basis })
}

fn basis(after: &[Token]) -> Option<Basis> {
    let tokens = match after {
        [of, medicine, rest @ ..] if of.is("of") && medicine.class == Class::Medicine => rest,
        _ => after,
    };
    let unit = match tokens {
        [unit, ..] if unit.gap.trim() == "/" => unit,
        [per, unit, ..] if per.is_any(&["per", "a"]) => unit,
        [word, each, unit, ..] if word.is("for") && each.is_any(&["each", "every"]) => unit,
        _ => return None,
    };
    let bases: [(&[&str], _); 4] = [
        (&["kg", "kilo", "kilogram"], Basis::Kilogram),
        (&["lb", "pound"], Basis::Pound),
        (&["m2", "m²", "square"], Basis::SquareMetre),
        (&["ml", "millilitre", "milliliter"], Basis::Millilitre),
    ];
    bases.into_iter().find_map(|(names, basis)| unit.is_any(names).then_some(basis))
}

/// The value, its step, and any letters that follow it.
fn digits<'a>(token: &Token<'a>) -> Option<(f64, f64, &'a str)> {
    if !token.is_digits() {
        return None;
    }
    let length = token.spelling.bytes().take_while(|byte| matches!(byte, b'0'..=b'9' | b'.' | b',')).count();
    let (number, suffix) = token.spelling.split_at_checked(length)?;
    // A comma that is not followed by three digits is a decimal one.
    let is_decimal = number.rsplit_once(',').is_some_and(|(_, last)| last.len() < 3);
    let mut number = number.replace(',', if is_decimal { "." } else { "" });
    if token.gap.ends_with(" .") {
        number.insert(0, '.');
    }
    let place = match number.split_once('.') {
        Some((_, decimals)) => -(decimals.len().min(20) as i32),
        None => (number.len() - number.trim_end_matches('0').len()).min(20) as i32,
    };
    Some((number.parse().ok()?, 10f64.powi(place), suffix))
}

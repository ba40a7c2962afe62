//! Phone numbers: by their form where it is distinctive, and by the words around them where not.

mod cue;
mod lookalike;

pub(super) use cue::is_labelled;

use super::{after, border, number::Reading, run_after};
use cue::has_cue;
use lookalike::{
    could_be_ip, is_date_or_ssn, is_decimals, is_dotted_otherwise, is_measure, is_money, is_never_a_phone, is_round,
};
use std::ops::Range;

pub(super) const MAX_DIGITS: usize = 15;
/// The country codes whose numbers have only six digits.
const SHORT_PLANS: [u32; 10] = [298, 299, 352, 376, 508, 597, 672, 681, 687, 688];

pub(super) fn span(number: &Reading) -> Option<Range<usize>> {
    if matches!(number.before, [.., b'0'..=b'9', b' ']) && number.is_separated_only_by(b' ') {
        return None;
    }
    let extension = extension_len(number.after);
    if number.digit_count() > MAX_DIGITS
        || matches!(after(number.after, extension), [b'a'..=b'z', ..])
        || is_never_a_phone(number)
    {
        return None;
    }
    let brackets = |bracket: u8| number.written.iter().filter(|&&byte| byte == bracket).count();
    let opens_before = brackets(b')').checked_sub(brackets(b'('))?;
    let (lead, is_international) = match (number.before, opens_before) {
        ([.., b'0'..=b'9' | b')', b'+'], _) => return None,
        ([.., b'(', b'+'], 1) => (2, true),
        ([.., b'+'], 0) => (1, true),
        ([.., b'('], 1) => (1, false),
        (_, 0) => (0, false),
        _ => return None,
    };
    let is_phone = if is_international && is_unmistakable(number) {
        true
    } else if is_date_or_ssn(number) {
        false
    } else if is_round(number) || is_decimals(number) || is_dotted_otherwise(number) {
        (is_international || !is_measure(number)) && is_labelled(number.before) && !is_money(number)
    } else if is_money(number) {
        // A cue outweighs a currency, as in `Tel 612 345 678 CAD designer`, but not in `Phone sales: 2 450 300 kr`.
        !matches!(number.shape, [1, _, _]) && has_cue(number)
    } else if is_international && !(number.prefix(1) == 0 && border::is_added_line(number.before)) {
        number.prefix(1) != 0 && number.digit_count() >= if number.shape.len() == 1 { 10 } else { 8 } || has_cue(number)
    } else {
        is_north_american(number) || has_national_form(number, opens_before == 1) || has_cue(number)
    };
    is_phone.then_some(number.start - lead..number.start + number.written.len() + extension)
}

fn extension_len(text: &[u8]) -> usize {
    if !matches!(text, [b'x', ..] | [b' ', b'x' | b'e', ..]) {
        return 0;
    }
    let markers = ["x", " x", " ext. ", " ext.", " ext "];
    let with_digits = |marker: &str| {
        let digits = run_after(text.strip_prefix(marker.as_bytes())?, 0, 6, |byte| byte.is_ascii_digit());
        (1..=5).contains(&digits).then_some(marker.len() + digits)
    };
    markers.into_iter().find_map(with_digits).unwrap_or(0)
}

/// Whether the digits after a plus are a country code and a number of its length, whatever else they resemble.
fn is_unmistakable(number: &Reading) -> bool {
    match *number.shape {
        [3, _, _, ..] if number.digit_count() == 9 => SHORT_PLANS.contains(&number.prefix(3)),
        // A signed billion, or a date and another number on a line of a diff.
        [1, 3, 3, 3] => false,
        [1..=2, 1..=2, 4, ..] if number.written.contains(&b' ') && is_date_or_ssn(number) => false,
        [1..=3, _, _, ..] => {
            number.prefix(1) != 0 && number.digit_count() >= 10 && !could_be_ip(number) && !is_decimals(number)
        }
        _ => false,
    }
}

/// Whether more digits stand a space away, as in a table or a list of numbers.
fn is_in_series(number: &Reading) -> bool {
    matches!(number.before, [.., b'0'..=b'9', b' ']) || matches!(number.after, [b' ', b'0'..=b'9', ..])
}

fn is_north_american(number: &Reading) -> bool {
    let has_shape = match number.shape {
        [3, 3, 4] => number.prefix(1) >= 2,
        [1, 3, 3, 4] => number.prefix(1) == 1,
        [3, 3, 3, 4] => number.prefix(3) == 1,
        _ => false,
    };
    has_shape && !(number.is_separated_only_by(b' ') && is_in_series(number))
}

fn has_national_form(number: &Reading, has_bracketed_area: bool) -> bool {
    let [first, rest @ ..] = number.shape else { return false };
    if rest.is_empty() || rest.contains(&1) || is_in_series(number) {
        return false;
    }
    let digits = number.digit_count();
    match number.prefix(2) {
        // An international prefix, then a country code.
        0 => number.prefix(3) != 0 && *first <= 5 && rest.len() >= 2 && digits >= 12,
        // A trunk prefix. Five digits and four are a ZIP code.
        1..=9 => (2..=5).contains(first) && (9..=12).contains(&digits) && number.shape != [5, 4],
        _ if has_bracketed_area => (2..=3).contains(first) && (8..=11).contains(&digits),
        // Chinese mobiles, and Russia's trunk prefix.
        prefix => matches!((prefix, number.shape), (13..=19, [3, 4, 4]) | (83..=89, [1, 3, 3, 2, 2])),
    }
}

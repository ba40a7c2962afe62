//! Other numbers that are written like a phone's.

use crate::pii::{after, context, number::Reading};

const CURRENCIES: &str = "$ € £ ¥ ₽ usd eur euro euros gbp chf jpy cny cad aud sek nok dkk kr pln czk huf rub zar";

/// Whole millions, and the padding of a hex dump.
pub(super) fn is_never_a_phone(number: &Reading) -> bool {
    let endings: &[&str] = if number.shape.len() == 1 { &["000000"] } else { &[" 000 000", ".000.000", " 00 00 00"] };
    number.written.ends_with(b"00") && endings.iter().any(|zeros| number.written.ends_with(zeros.as_bytes()))
}

pub(super) fn could_be_ip(number: &Reading) -> bool {
    let is_octet = |group: &[u8]| group.len() < 3 || group.len() == 3 && group <= b"255";
    number.shape.len() == 4 && number.written.split(|&byte| byte == b'.').all(is_octet)
}

/// Dates, ranges of years and social security numbers.
pub(super) fn is_date_or_ssn(number: &Reading) -> bool {
    let is_year = |at: usize| matches!(after(number.written, at), [b'1', b'9', ..] | [b'2', b'0', ..]);
    let punctuated =
        number.shape.first().and_then(|&len| number.written.get(len)).is_some_and(|byte| b"-.".contains(byte));
    match *number.shape {
        [4, 1..=2, 1..=2, ..] => is_year(0),
        [day @ 1..=2, month @ 1..=2, 4, ..] => punctuated && is_year(day + month + 2),
        [4, 4] => is_year(0) && is_year(5),
        [3, 2, 4] => number.is_separated_only_by(b'-'),
        _ => false,
    }
}

/// An amount has no leading zero, which a trunk prefix is.
pub(super) fn is_round(number: &Reading) -> bool {
    let ends_round = number.written.ends_with(b" 000") || number.shape.len() == 1 && number.written.ends_with(b"00000");
    ends_round && number.prefix(1) != 0
}

/// One decimal, or a row of them that are equally precise.
pub(super) fn is_decimals(number: &Reading) -> bool {
    let separators = number.written.iter().filter(|byte| !byte.is_ascii_digit());
    separators.zip(b". ".iter().cycle()).all(|(found, wanted)| found == wanted)
        && number.shape.chunks(2).all(|decimal| decimal.len() == 2 && decimal.get(1) == number.shape.get(1))
}

/// Addresses, versions and millions.
pub(super) fn is_dotted_otherwise(number: &Reading) -> bool {
    matches!(number.shape, [1..=3, 1..=3, 1..=3, 1..=3] | [1..=2, 3, 3]) && number.is_separated_only_by(b'.')
}

/// A figure even after a word for a phone, as in `Mobile: 1 250 000`, `Phone: 12999.99` and `per call: 123.4567`.
pub(super) fn is_measure(number: &Reading) -> bool {
    let nearest = || context::words(number.before).next();
    if is_decimals(number) {
        !matches!(number.shape, [3 | 4, 4]) || matches!(nearest(), Some(b"call" | b"cell"))
    } else {
        number.digit_count() < 8
    }
}

/// Millions or billions before a currency. A longer number may be a phone beside a table's column of currencies.
pub(super) fn is_money(number: &Reading) -> bool {
    let unit = match number.after {
        [b',', b'0'..=b'9', b'0'..=b'9', unit @ ..] | unit => unit.trim_ascii_start(),
    };
    // Before a number, a currency is that number's.
    let ends_there = |rest: &[u8]| !matches!(rest, [b'a'..=b'z' | b'0'..=b'9', ..] | [b' ', b'0'..=b'9', ..]);
    matches!(number.shape, [1..=3, 3, 3] | [1, 3, 3, 3])
        && CURRENCIES.split(' ').filter_map(|name| unit.strip_prefix(name.as_bytes())).any(ends_there)
}

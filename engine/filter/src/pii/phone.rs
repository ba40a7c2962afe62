//! Phone numbers: by their form where it is distinctive, and by the words around them where not.

use super::{after, contains, context, number::Reading, run_after};
use std::ops::Range;

pub(super) const MAX_DIGITS: usize = 15;
const CUE_WORDS: usize = 4;
/// The country codes whose numbers have only six digits.
const SHORT_PLANS: [u32; 10] = [298, 299, 352, 376, 508, 597, 672, 681, 687, 688];
const CURRENCIES: &str = "$ € £ ¥ ₽ usd eur euro euros gbp chf jpy cny cad aud sek nok dkk kr pln czk huf rub zar";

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
        is_labelled(number.before) && !is_money(number) && (is_international || !is_small_decimal(number))
    } else if is_money(number) {
        // A cue outweighs a currency, as in `Tel 612 345 678 CAD designer`, but not in `Phone sales: 2 450 300 kr`.
        !matches!(number.shape, [1, _, _]) && has_cue(number)
    } else if is_international && number.prefix(1) != 0 {
        number.digit_count() >= if number.shape.len() == 1 { 10 } else { 8 } || has_cue(number)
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

/// Whole millions, and the padding of a hex dump.
fn is_never_a_phone(number: &Reading) -> bool {
    let endings: &[&str] = if number.shape.len() == 1 { &["000000"] } else { &[" 000 000", ".000.000", " 00 00 00"] };
    endings.iter().any(|zeros| number.written.ends_with(zeros.as_bytes()))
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

fn could_be_ip(number: &Reading) -> bool {
    let is_octet = |group: &[u8]| group.len() < 3 || group.len() == 3 && group <= b"255";
    number.shape.len() == 4 && number.written.split(|&byte| byte == b'.').all(is_octet)
}

/// Dates, ranges of years and social security numbers.
fn is_date_or_ssn(number: &Reading) -> bool {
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
fn is_round(number: &Reading) -> bool {
    number.prefix(1) != 0 && number.written.ends_with(if number.shape.len() == 1 { b"00000" } else { b" 000" })
}

/// One decimal, or a row of them.
fn is_decimals(number: &Reading) -> bool {
    let separators = number.written.iter().filter(|byte| !byte.is_ascii_digit());
    number.shape.len().is_multiple_of(2) && separators.zip(b". ".iter().cycle()).all(|(found, wanted)| found == wanted)
}

/// Addresses, versions and millions.
fn is_dotted_otherwise(number: &Reading) -> bool {
    matches!(number.shape, [1..=3, 1..=3, 1..=3, 1..=3] | [1..=2, 3, 3]) && number.is_separated_only_by(b'.')
}

/// A share or a measure, as in `"mobile": 0.4372615`.
fn is_small_decimal(number: &Reading) -> bool {
    matches!(number.shape, [1..=2, ..]) && is_decimals(number)
}

/// Millions or billions before a currency. A longer number may be a phone beside a table's column of currencies.
fn is_money(number: &Reading) -> bool {
    let unit = match number.after {
        [b',', b'0'..=b'9', b'0'..=b'9', unit @ ..] | unit => unit.trim_ascii_start(),
    };
    // Before a number, a currency is that number's.
    let ends_there = |rest: &[u8]| !matches!(rest, [b'a'..=b'z' | b'0'..=b'9', ..] | [b' ', b'0'..=b'9', ..]);
    matches!(number.shape, [1..=3, 3, 3] | [1, 3, 3, 3])
        && CURRENCIES.split(' ').filter_map(|name| unit.strip_prefix(name.as_bytes())).any(ends_there)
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

fn has_cue(number: &Reading) -> bool {
    let is_labelled_after = || match number.after {
        [b' ' | b'-', b'(', label @ ..] | [b' ' | b'-', label @ ..] => {
            let word = label.get(..run_after(label, 0, 8, |byte| byte.is_ascii_alphabetic()));
            number.shape.len() > 1 && matches!(word, Some(b"office" | b"mobile" | b"fax" | b"cell"))
        }
        _ => false,
    };
    let mut words = context::words(context::lead_in(number.before));
    // `call_id` and `phone price` name something else.
    let nearest = words.clone().next().unwrap_or_default();
    let names_other = matches!(
        nearest,
        b"id" | b"ids" | b"time" | b"timestamp" | b"date" | b"price" | b"costs" | b"order" | b"account" | b"imei"
    );
    !names_other && words.by_ref().take(CUE_WORDS).any(|word| is_cue(word, number.shape.len() > 1))
        || is_labelled_after()
}

/// Whether a word for a phone names the number directly, as in `Tel: ` and `call me on `.
pub(super) fn is_labelled(before: &[u8]) -> bool {
    let is_filler = |word: &&[u8]| matches!(*word, b"number" | b"no" | b"is" | b"me" | b"us" | b"on" | b"at");
    let label = context::words(context::lead_in(before)).find(|word| !is_filler(word));
    label.is_some_and(|word| word != b"phones" && is_cue(word, false))
}

/// Words about getting in touch are weaker than words for a phone, so they need a grouped number.
fn is_cue(word: &[u8], is_grouped: bool) -> bool {
    match word {
        b"tel" | b"mobile" | b"cell" | b"fax" | b"call" | b"dial" | b"whatsapp" | b"sms" | b"landline" | b"hotline"
        | b"movil" | b"celular" => true,
        b"contact" | b"reach" | b"ring" | b"called" | b"calling" | b"calls" | b"answering" | b"message"
        | b"messages" | b"desk" => is_grouped,
        _ if word.is_ascii() => {
            [&b"phone"[..], b"telephon", b"telefon", b"cellphone"].iter().any(|stem| word.starts_with(stem))
        }
        _ => ["телефон", "电话", "電話", "手机", "携帯", "전화", "هاتف"].iter().any(|stem| contains(word, stem)),
    }
}

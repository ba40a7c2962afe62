//! International bank account numbers.

use safety_stack_scanner::order;

use super::{Found, after, before, checksum};
use crate::format::Format;
use std::sync::LazyLock;

/// The longest IBAN with a separator between its groups, and the byte after it.
const MAX_BYTES: usize = 44;
/// The countries of the IBAN registry, by the length of their numbers.
const COUNTRIES: &[(usize, &str)] = &[
    (15, "no"),
    (16, "be"),
    (18, "dk fi fk fo gl nl sd"),
    (19, "mk si"),
    (20, "at ba ee kz lt lu mn xk"),
    (21, "ch hr li lv"),
    (22, "bg bh cr de gb ge ie me rs va"),
    (23, "ae gi il iq om so tl"),
    (24, "ad cz es md pk ro sa se sk tn vg"),
    (25, "ly pt st"),
    (26, "is tr"),
    (27, "bi dj fr gr it mc mr sm"),
    (28, "al az by cy do gt hn hu lb ni pl sv"),
    (29, "br eg ps qa ua"),
    (30, "jo kw mu ye"),
    (31, "mt sc"),
    (32, "lc"),
    (33, "ru"),
];

/// Ordered by country code.
static LENGTHS: LazyLock<Vec<(u16, usize)>> = LazyLock::new(|| {
    let mut lengths = Vec::new();
    for &(len, codes) in COUNTRIES {
        lengths.extend(
            codes.split(' ').filter_map(|code| Some((u16::from_be_bytes(*code.as_bytes().first_chunk()?), len))),
        );
    }
    order::sort_by(&mut lengths, Ord::cmp);
    lengths
});

/// The length of the numbers of the country whose code stands before the digit at `at`.
fn expected_len(text: &[u8], at: usize) -> Option<usize> {
    let [outside @ .., a @ b'a'..=b'z', b @ b'a'..=b'z'] = before(text, at) else { return None };
    if outside.last().is_some_and(u8::is_ascii_alphanumeric) {
        return None;
    }
    LENGTHS
        .binary_search_by_key(&u16::from_be_bytes([*a, *b]), |&(code, _)| code)
        .ok()
        .and_then(|index| Some(LENGTHS.get(index)?.1))
}

pub(super) fn horizon(text: &[u8], at: usize) -> usize {
    expected_len(text, at).map_or(at, |_| at + MAX_BYTES)
}

/// The IBAN whose check digits start the run of `digits` digits at `at`.
pub(super) fn around(text: &[u8], at: usize, digits: usize) -> Option<Found> {
    if digits < 2 {
        return None;
    }
    let len = expected_len(text, at)?;
    let (start, mut end) = (at - 2, at - 2);
    for _ in 0..len {
        end += match after(text, end) {
            [byte, ..] if byte.is_ascii_alphanumeric() => 1,
            [b' ' | b'-' | b'\n', byte, ..] if byte.is_ascii_alphanumeric() => 2,
            _ => return None,
        };
    }
    let (head, account) = text.get(start..end)?.split_at_checked(4)?;
    // Every country's accounts are mostly digits; words that follow something like `no12` are not.
    let is_iban = end - start < MAX_BYTES
        && !text.get(end).is_some_and(u8::is_ascii_alphanumeric)
        && account.iter().filter(|byte| byte.is_ascii_digit()).count() * 2 >= len - 4
        && checksum::mod_97(account.iter().chain(head).filter(|byte| byte.is_ascii_alphanumeric())) == 1;
    is_iban.then_some((Format::Iban, start..end))
}

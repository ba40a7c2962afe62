//! Payment card numbers.

use super::{checksum, context::Context, number::Reading, phone};
use std::ops::Range;

const CUES: &[&str] =
    &["card", "cc", "pan", "visa", "credit", "debit", "maestro", "payment", "tarjeta", "carte", "karte", "卡"];

pub(super) fn span(number: &Reading) -> Option<Range<usize>> {
    let is_card =
        matches!(number.shape, [12..=19] | [4, 4, 4] | [4, 4, 4, 1..=4] | [4, 4, 4, 4, 1..=3] | [4, 6, 4 | 5])
            && !matches!(number.after, [b'a'..=b'z', ..])
            && (!matches!(number.before, [.., b'+']) || number.digit_count() > phone::MAX_DIGITS)
            && b" -.".iter().any(|&separator| number.is_separated_only_by(separator))
            && is_issued(number.prefix(4), number.digit_count())
            && checksum::luhn(number.written.iter().copied().filter(u8::is_ascii_digit))
            && (!looks_like_constant(number) || Context::new(number.before).has(CUES));
    is_card.then_some(number.start..number.start + number.written.len())
}

/// Few cards outside UnionPay are as long as a 64-bit number, and one such number in ten passes the checksum.
fn looks_like_constant(number: &Reading) -> bool {
    matches!(number.shape, [17..=19]) && number.prefix(2) != 62
}

/// Whether a network issues numbers of this length that start with these four digits.
fn is_issued(prefix: u32, len: usize) -> bool {
    match prefix {
        // Visa
        4000..=4999 => matches!(len, 13 | 16 | 19),
        // Mastercard, Mir
        5100..=5599 | 2200..=2720 => len == 16,
        // American Express, early JCB
        3400..=3499 | 3700..=3799 | 1800 | 2131 => len == 15,
        // Diners Club
        3000..=3059 | 3600..=3699 | 3800..=3999 => matches!(len, 14 | 16),
        // JCB
        3500..=3599 => len >= 16,
        // Maestro
        5018 | 5020 | 5038 | 5893 | 6304 | 6759 | 6761..=6763 => true,
        // Discover, UnionPay, RuPay and other debit cards
        5000..=5099 | 5600..=6999 | 8100..=8299 => len >= 16,
        _ => false,
    }
}

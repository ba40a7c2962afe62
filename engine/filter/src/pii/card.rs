//! Payment card numbers.

use super::number::Reading;
use std::ops::Range;

pub(super) fn span(number: &Reading) -> Option<Range<usize>> {
    let is_card =
        matches!(number.shape, [12..=19] | [4, 4, 4] | [4, 4, 4, 1..=4] | [4, 4, 4, 4, 1..=3] | [4, 6, 4 | 5])
            && !matches!(number.after, [b'a'..=b'z', ..])
            && !matches!(number.before, [.., b'+'])
            && b" -.".iter().any(|&separator| number.is_separated_only_by(separator))
            && is_issued(number.prefix(4), number.digit_count())
            && passes_luhn(number);
    is_card.then_some(number.start..number.start + number.written.len())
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

fn passes_luhn(number: &Reading) -> bool {
    let weigh = |(place, digit): (usize, u32)| if place % 2 == 0 { digit } else { digit * 2 % 10 + digit / 5 };
    number.digits().rev().enumerate().map(weigh).sum::<u32>() % 10 == 0
}

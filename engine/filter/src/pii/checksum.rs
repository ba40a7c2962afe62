//! Check digits. Values are ASCII digits and small letters, without separators.

fn digit(byte: &u8) -> u32 {
    char::from(*byte).to_digit(36).unwrap_or_default()
}

/// The number that the bytes at `range` spell.
pub(super) fn number(value: &[u8], range: std::ops::Range<usize>) -> u64 {
    value.get(range).unwrap_or_default().iter().fold(0, |number, byte| number * 10 + u64::from(digit(byte)))
}

/// Each digit times its weight, for as many digits as there are weights.
pub(super) fn weighted(value: &[u8], weights: impl IntoIterator<Item = u32>) -> u32 {
    value.iter().zip(weights).map(|(byte, weight)| digit(byte) * weight).sum()
}

pub(super) fn luhn(digits: impl DoubleEndedIterator<Item = u8>) -> bool {
    let weigh = |(place, digit): (usize, u32)| if place % 2 == 0 { digit } else { digit * 2 % 10 + digit / 5 };
    digits.rev().map(|byte| digit(&byte)).enumerate().map(weigh).sum::<u32>() % 10 == 0
}

/// ISO 7064 MOD 97-10, in which letters count from 10.
pub(super) fn mod_97<'a>(value: impl Iterator<Item = &'a u8>) -> u32 {
    value.map(digit).fold(0, |rest, digit| (rest * if digit < 10 { 10 } else { 100 } + digit) % 97)
}

/// ISO 7064 MOD 11,10.
pub(super) fn mod_11_10(value: &[u8]) -> bool {
    value.iter().fold(5, |sum, byte| (if sum == 0 { 10 } else { sum } * 2 % 11 + digit(byte)) % 10) == 1
}

/// ISO 7064 MOD 11-2, in which `x` stands for 10.
pub(super) fn mod_11_2(value: &[u8]) -> bool {
    value.iter().fold(0, |sum, byte| (sum * 2 + if *byte == b'x' { 10 } else { digit(byte) }) % 11) == 1
}

pub(super) fn verhoeff(value: &[u8]) -> bool {
    let permute = |digit: u32| [1, 5, 7, 6, 2, 8, 3, 0, 9, 4].get(digit as usize).copied().unwrap_or_default();
    // The symmetries of a pentagon: five rotations, then five reflections.
    let compose = |a: u32, b: u32| (if a < 5 { a + b } else { a + 10 - b }) % 5 + 5 * u32::from((a < 5) != (b < 5));
    let permuted = |(place, byte)| (0..place % 8).fold(digit(byte), |digit, _| permute(digit));
    value.iter().rev().enumerate().map(permuted).fold(0, compose) == 0
}

//! Groups of digits with separators between them: the raw material of cards and phone numbers.

use super::{after, before, border, run_after};

const MIN_DIGITS: usize = 7;
const MAX_DIGITS: usize = 19;
const MAX_GROUPS: usize = 8;
/// Longer than any number with its separators.
const MAX_BYTES: usize = 48;
/// Room after a number for an extension or a label.
const CONTEXT_AFTER: usize = 16;

/// How much of the text the decision on the digit at `start` needs.
pub(super) fn horizon(text: &[u8], start: usize) -> usize {
    start + run_after(text, start, MAX_BYTES, |byte| byte.is_ascii_digit() || b" -.()".contains(&byte)) + CONTEXT_AFTER
}

/// Whether what follows a group of digits could lead to another.
pub(super) fn may_go_on(after: &[u8]) -> bool {
    matches!(after, [b' ' | b'-' | b'.' | b'(' | b')', b'0'..=b'9' | b' ' | b'-' | b'(', ..])
}

pub(super) struct Number<'a> {
    text: &'a [u8],
    start: usize,
    groups: usize,
    lens: [usize; MAX_GROUPS],
    ends: [usize; MAX_GROUPS],
}

/// The first few groups of a number, ending where a number can end.
pub(super) struct Reading<'a> {
    pub(super) start: usize,
    pub(super) before: &'a [u8],
    pub(super) written: &'a [u8],
    pub(super) after: &'a [u8],
    /// The number of digits in each group.
    pub(super) shape: &'a [usize],
}

impl<'a> Number<'a> {
    /// `None` if the digits at `start` are too few.
    pub(super) fn read(text: &'a [u8], start: usize) -> Option<Self> {
        // Within a spaced series, only a card's first group or a punctuated number starts anything.
        if matches!(before(text, start), [.., b'0'..=b'9', b' ']) {
            let len = run_after(text, start, MAX_DIGITS, |byte| byte.is_ascii_digit());
            if text.get(start + len) == Some(&b' ') && !matches!(len, 4 | 12..) {
                return None;
            }
        }
        let mut number = Self { text, start, groups: 0, lens: [0; MAX_GROUPS], ends: [0; MAX_GROUPS] };
        let (mut at, mut digits) = (start, 0);
        for (group_len, group_end) in number.lens.iter_mut().zip(&mut number.ends) {
            let len = run_after(text, at, MAX_DIGITS + 1, |byte| byte.is_ascii_digit());
            if len == 0 || digits + len > MAX_DIGITS {
                break;
            }
            (digits, at) = (digits + len, at + len);
            (*group_len, *group_end) = (len, at);
            number.groups += 1;
            at += match after(text, at) {
                [b')', b' ' | b'-', ..] | [b' ', b'(', ..] => 2,
                [b' ' | b'-' | b'.' | b'(' | b')', ..] => 1,
                _ => break,
            };
        }
        (digits >= MIN_DIGITS).then_some(number)
    }

    /// Longest first.
    pub(super) fn readings(&self) -> impl Iterator<Item = Reading<'_>> {
        (0..self.groups).rev().filter_map(|last| {
            let end = *self.ends.get(last)?;
            let reading = Reading {
                start: self.start,
                before: before(self.text, self.start),
                written: self.text.get(self.start..end)?,
                after: after(self.text, end),
                shape: self.lens.get(..=last)?,
            };
            (border::can_end(self.text, end) && reading.digit_count() >= MIN_DIGITS).then_some(reading)
        })
    }
}

impl Reading<'_> {
    pub(super) fn digit_count(&self) -> usize {
        self.shape.iter().sum()
    }

    pub(super) fn digits(&self) -> impl DoubleEndedIterator<Item = u32> {
        self.written.iter().filter_map(|&byte| char::from(byte).to_digit(10))
    }

    /// The value of the first `count` digits.
    pub(super) fn prefix(&self, count: usize) -> u32 {
        self.digits().take(count).fold(0, |value, digit| value * 10 + digit)
    }

    pub(super) fn is_separated_only_by(&self, separator: u8) -> bool {
        self.written.iter().all(|&byte| byte.is_ascii_digit() || byte == separator)
    }
}

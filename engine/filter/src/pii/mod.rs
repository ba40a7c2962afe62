//! Personal data in normalised text, found from its cheapest sign: an `@` or a digit.

mod card;
mod email;
mod number;
mod phone;

use crate::format::Format;
use number::Number;
use safety_stack_scanner::simd;
use std::ops::Range;

/// How far the search has come in one text.
#[derive(Debug, Default)]
pub(crate) struct Cursor {
    at: usize,
    last_email_end: usize,
}

impl Cursor {
    /// Reports what `text` newly decides, and returns the offset before which nothing more starts.
    pub(crate) fn advance(
        &mut self,
        text: &[u8],
        finished: bool,
        mut report: impl FnMut(Format, Range<usize>),
    ) -> usize {
        loop {
            self.at = next_sign(text, self.at);
            let Some(&sign) = text.get(self.at) else { break };
            let horizon = if sign == b'@' { email::horizon } else { number::horizon };
            if !finished && horizon(text, self.at) > text.len() {
                break;
            }
            if sign == b'@' {
                if let Some(span) = email::around(text, self.at, self.last_email_end) {
                    self.last_email_end = span.end;
                    report(Format::Email, span);
                }
                self.at += 1;
            } else if let Some((detector, span)) = Number::read(text, self.at).and_then(|number| classify(&number)) {
                self.at = span.end;
                report(detector, span);
            } else {
                self.at += run_after(text, self.at, usize::MAX, |byte| byte.is_ascii_digit());
            }
        }
        // What stands here could turn out to be the start of an address, or the `(+` of a number.
        self.at - run_before(text, self.at, email::MAX_LOCAL, |byte| email::is_local(byte) || byte == b'(')
    }
}

/// Tries the longest reading first: a list's next item may follow a number after just a space.
fn classify(number: &Number) -> Option<(Format, Range<usize>)> {
    let card = number.readings().find_map(|reading| card::span(&reading));
    let phone = || number.readings().find_map(|reading| phone::span(&reading));
    card.map(|span| (Format::Card, span)).or_else(|| Some((Format::Phone, phone()?)))
}

fn next_sign(text: &[u8], mut at: usize) -> usize {
    while let Some(rest @ [_, ..]) = text.get(at..) {
        let block = simd::block(rest);
        let signs = simd::mask(&block, b'0', b'9') | simd::mask(&block, b'@', b'@');
        if signs != 0 {
            return at + signs.trailing_zeros() as usize;
        }
        at += block.len();
    }
    text.len()
}

fn before(text: &[u8], at: usize) -> &[u8] {
    text.get(..at).unwrap_or_default()
}

fn after(text: &[u8], at: usize) -> &[u8] {
    text.get(at..).unwrap_or_default()
}

fn run_before(text: &[u8], at: usize, limit: usize, belongs: impl Fn(u8) -> bool) -> usize {
    before(text, at).iter().rev().take(limit).take_while(|&&byte| belongs(byte)).count()
}

fn run_after(text: &[u8], at: usize, limit: usize, belongs: impl Fn(u8) -> bool) -> usize {
    after(text, at).iter().take(limit).take_while(|&&byte| belongs(byte)).count()
}

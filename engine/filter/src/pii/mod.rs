//! Personal data and secrets in normalised text, each found from its cheapest sign: a digit, `@`, `:`, `=` or `-`.
//!
//! Each finder has a `horizon`: how much text its decision needs. A stream waits for that much, so it decides
//! as a whole scan does.

mod assignment;
mod border;
mod card;
mod checksum;
mod context;
mod email;
mod iban;
mod ip;
mod national_id;
mod number;
mod phone;
mod private_key;
mod schemes;
mod url;
mod value;

use crate::format::Format;
use assignment::Assignment;
use number::Number;
use private_key::OpenKey;
use safety_stack_scanner::{Normalised, simd};
use std::ops::Range;

type Found = (Format, Range<usize>);

/// What a sign turns out to be.
enum Step {
    /// More text must arrive first.
    Wait,
    /// Nothing, up to this offset.
    Skip(usize),
    Report(Found),
}

/// How far the search has come in one text.
#[derive(Debug, Default)]
pub(crate) struct Cursor {
    at: usize,
    last_end: usize,
    /// An assignment inside another's value is not read again.
    value_end: usize,
    key: Option<OpenKey>,
}

impl Cursor {
    /// Reports what `source` newly decides, and returns the offset before which nothing more starts.
    pub(crate) fn advance(&mut self, source: &Normalised, mut report: impl FnMut(Format, Range<usize>)) -> usize {
        let (text, finished) = (source.bytes(), source.is_finished());
        loop {
            self.at = next_sign(text, self.at);
            let step = match text.get(self.at) {
                None => Step::Wait,
                Some(b'@') => self.at_address(text, finished),
                Some(b'-') => self.at_dash(text, finished),
                Some(b':' | b'=') => self.at_separator(text, finished),
                Some(_) => at_digit(source, self.at),
            };
            match step {
                Step::Wait => break,
                Step::Skip(to) => self.at = to,
                Step::Report((format, span)) => {
                    (self.at, self.last_end) = (span.end, span.end);
                    report(format, span);
                }
            }
        }
        // What stands here could turn out to be the start of an address, the `(+` of a number or the letters of an id.
        let word = run_before(text, self.at, email::MAX_LOCAL, |byte| email::is_local(byte) || byte == b'(');
        self.at - word.max(national_id::spaced_lead(text, self.at))
    }

    fn at_address(&self, text: &[u8], finished: bool) -> Step {
        if !finished && email::horizon(text, self.at) > text.len() {
            return Step::Wait;
        }
        email::around(text, self.at, self.last_end)
            .map_or(Step::Skip(self.at + 1), |span| Step::Report((Format::Email, span)))
    }

    fn at_dash(&mut self, text: &[u8], finished: bool) -> Step {
        if self.key.is_none() {
            let dashes = run_after(text, self.at, usize::MAX, |byte| byte == b'-');
            if dashes > 1 {
                return Step::Skip(self.at + dashes - 1);
            }
            if !before(text, self.at + 1).ends_with(private_key::DASHES) {
                return Step::Skip(self.at + 1);
            }
            if !finished && private_key::horizon(text, self.at + 1) > text.len() {
                return Step::Wait;
            }
            self.key = OpenKey::begin(text, self.at + 1);
        }
        let Some(key) = &mut self.key else { return Step::Skip(self.at + 1) };
        let step = key.read_on(text, finished);
        if !matches!(step, Step::Wait) {
            self.key = None;
        }
        step
    }

    fn at_separator(&mut self, text: &[u8], finished: bool) -> Step {
        let at = self.at;
        if !finished && url::horizon(text, at).max(ip::v6_horizon(text, at)) > text.len() {
            return Step::Wait;
        }
        if let Some(step) = url::password(text, at) {
            return step;
        }
        if let Some(span) = ip::v6(text, at) {
            return Step::Report((Format::Ip, span));
        }
        if at >= self.value_end
            && let Some(assignment) = Assignment::read(text, at)
        {
            if !finished && assignment.horizon() > text.len() {
                return Step::Wait;
            }
            self.value_end = assignment.end();
            if let Some(found) = assignment.secret() {
                return Step::Report(found);
            }
        }
        Step::Skip(at + 1)
    }
}

fn at_digit(source: &Normalised, at: usize) -> Step {
    let text = source.bytes();
    if !source.is_finished() && number::horizon(text, at).max(iban::horizon(text, at)) > text.len() {
        return Step::Wait;
    }
    let digits = run_after(text, at, usize::MAX, |byte| byte.is_ascii_digit());
    // Most numbers are short and stand alone.
    if digits < 5 && !matches!(before(text, at), [.., b'a'..=b'z']) && !number::may_go_on(after(text, at + digits)) {
        return Step::Skip(at + digits);
    }
    let grouped = || border::can_start(source, at).then(|| card_or_phone(&Number::read(text, at)?))?;
    // `Tel: +48.112.145.156` is an address by its form alone.
    let is_dialled = || before(text, at).ends_with(b"+") && phone::is_labelled(before(text, at));
    let found = iban::around(text, at, digits)
        .or_else(|| ip::v4(text, at, digits).map(|ip| is_dialled().then(grouped).flatten().unwrap_or(ip)))
        .or_else(|| national_id::around(source, at, digits))
        .or_else(grouped);
    let rest_of_word = || run_after(text, at + digits, usize::MAX, |byte| byte.is_ascii_alphanumeric());
    found.map_or_else(|| Step::Skip(at + digits + rest_of_word()), Step::Report)
}

/// Tries the longest reading first: a list's next item may follow a number after just a space.
fn card_or_phone(number: &Number) -> Option<Found> {
    let card = number.readings().find_map(|reading| card::span(&reading));
    let phone = || number.readings().find_map(|reading| phone::span(&reading));
    card.map(|span| (Format::Card, span)).or_else(|| Some((Format::Phone, phone()?)))
}

/// Not inlined, so that its loop has the registers to itself.
#[inline(never)]
fn next_sign(text: &[u8], mut at: usize) -> usize {
    let signs = |block: &_| simd::mask_any(block, [(b'0', b':'), (b'@', b'@'), (b'=', b'='), (b'-', b'-')]);
    while let Some(window) = after(text, at).first_chunk::<64>() {
        let ([a, b, c, d], _) = window.as_chunks() else { break };
        let found = u64::from(signs(a) | signs(b) << 16) | u64::from(signs(c) | signs(d) << 16) << 32;
        if found != 0 {
            return at + found.trailing_zeros() as usize;
        }
        at += window.len();
    }
    while let rest @ [_, ..] = after(text, at) {
        let block = simd::block(rest);
        let found = signs(&block);
        if found != 0 {
            return at + found.trailing_zeros() as usize;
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

fn contains(text: &[u8], part: &str) -> bool {
    text.windows(part.len()).any(|window| window.first() == part.as_bytes().first() && window == part.as_bytes())
}

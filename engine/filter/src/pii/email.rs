//! Email addresses.

use super::{after, before, run_after, run_before};
use std::ops::Range;

pub(super) const MAX_LOCAL: usize = 64;
const MAX_DOMAIN: usize = 255;
/// `logo@2x.png` is a file. None of these is a top-level domain.
const FILE_EXTENSIONS: &[&[u8]] =
    &[b"png", b"jpg", b"jpeg", b"gif", b"svg", b"webp", b"js", b"css", b"json", b"service"];

pub(super) fn is_local(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b'%' | b'+' | b'-' | b'\'')
}

fn domain_len(text: &[u8], sign: usize) -> usize {
    run_after(text, sign + 1, MAX_DOMAIN, |byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-'))
}

/// How much of the text the decision on the `@` at `sign` needs.
pub(super) fn horizon(text: &[u8], sign: usize) -> usize {
    sign + domain_len(text, sign) + 2
}

/// The address around the `@` at `sign`, starting no earlier than `floor`.
pub(super) fn around(text: &[u8], sign: usize, floor: usize) -> Option<Range<usize>> {
    let mut start = sign - run_before(text, sign, MAX_LOCAL.min(sign.saturating_sub(floor)), is_local);
    start += run_after(text, start, MAX_LOCAL, |byte| matches!(byte, b'.' | b'\'' | b'-' | b'+' | b'%'));
    // An apostrophe belongs to `o'brien`, but not to `b'ana@example.com'`.
    let domain = after(text, sign + 1).get(..domain_len(text, sign))?;
    if text.get(sign + 1 + domain.len()) == Some(&b'\'')
        && !matches!(before(text, start), [.., b'\''])
        && let Some(quote) = text.get(start..sign)?.iter().position(|&byte| byte == b'\'')
    {
        start += quote + 1;
    }

    let (mut label_start, mut last) = (0, None);
    for label in domain.split(|&byte| byte == b'.').take_while(|label| !label.is_empty()) {
        let letters = run_after(label, 0, MAX_DOMAIN, |byte| byte.is_ascii_alphabetic());
        let len = if label.starts_with(b"xn--") { label.len() } else { letters };
        if label_start > 0 && len >= 2 && !label.get(len).is_some_and(u8::is_ascii_digit) {
            last = Some(label_start..label_start + len);
        }
        label_start += label.len() + 1;
    }
    let last = last?;
    let is_file = FILE_EXTENSIONS.contains(&domain.get(last.clone())?);
    let is_remote = text.get(start..sign)? == b"git" || before(text, start).ends_with(b"://");
    // `q@k.transpose(` and `x@self.weights` multiply matrices. Few addresses end in so long a label.
    let is_called = text.get(sign + 1 + last.end) == Some(&b'(');
    let is_product = last.len() > 4 && (is_called || domain.starts_with(b"self."));
    (start < sign && !is_file && !is_remote && !is_product).then_some(start..sign + 1 + last.end)
}

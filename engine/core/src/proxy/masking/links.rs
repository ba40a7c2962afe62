//! Finds links and images, which could carry a restored value to someone else.
//!
//! Each is known by a marker that comes before the position asked about, so later text cannot make one.

use std::ops::Range;

/// The longest host or scheme that is looked back over.
const REACH: usize = 256;
const SCHEMES: [&str; 3] = ["http", "https", "mailto"];
const ATTRIBUTES: [&str; 4] = ["src", "srcset", "href", "poster"];

/// A cursor over a text that may still grow.
#[derive(Default)]
pub(super) struct Links {
    from: usize,
    /// The last one found, if its end is known.
    closed: Range<usize>,
}

impl Links {
    /// The link that `position` lies in, which may be open if it reaches the text's end. Positions must not decrease.
    pub(super) fn around(&mut self, text: &str, position: usize, is_whole: bool) -> Option<Range<usize>> {
        while self.closed.end <= position {
            let found = (self.from..position).find_map(|at| Some((at, marked_at(text.as_bytes(), at)?)));
            let Some((marker, link)) = found else {
                self.from = self.from.max(position);
                return None;
            };
            if link.end == text.len() && !is_whole {
                self.from = marker;
                return Some(link);
            }
            (self.from, self.closed) = (link.end.max(marker + 1), link);
        }
        Some(self.closed.clone())
    }
}

/// A link without the punctuation of the sentence around it.
pub(super) fn trimmed(link: &str) -> &str {
    link.trim_end_matches(|last: char| last.is_whitespace() || ".,;:!?)\"'`*\\".contains(last))
}

fn marked_at(bytes: &[u8], at: usize) -> Option<Range<usize>> {
    let marker = *bytes.get(at)?;
    if !b"/?.:(=&\\".contains(&marker) {
        return None;
    }
    let before = bytes.get(at.saturating_sub(REACH)..at)?;
    let run = |within: &[u8]| tail(before, |byte| byte.is_ascii_alphanumeric() || within.contains(&byte));
    let is_any = |word: &[u8], names: &[&str]| names.iter().any(|name| word.eq_ignore_ascii_case(name.as_bytes()));
    let start = match marker {
        b'/' if before.ends_with(b"/") => at - run(b"+.-:/").len(),
        b'/' | b'?' if is_host(run(b".-:")) => at - run(b".-:").len(),
        b'.' if is_any(run(b""), &["www"]) => at - run(b"").len(),
        b':' if is_any(run(b""), &SCHEMES) => at - run(b"").len(),
        b'(' if before.ends_with(b"]") => return Some(destination(bytes, after_space(bytes, at + 1))),
        b'=' if is_any(tail(before.trim_ascii_end(), |byte| byte.is_ascii_alphabetic()), &ATTRIBUTES) => {
            return Some(attribute(bytes, after_space(bytes, at + 1)));
        }
        // Markdown undoes escapes in a reference's address.
        b'&' | b'\\' => {
            let word = tail(before, |byte| !byte.is_ascii_whitespace());
            let lead = before.strip_suffix(word)?.trim_ascii_end();
            (lead.ends_with(b"]:") || word.windows(2).any(|pair| pair == b"]:")).then_some(at - word.len())?
        }
        _ => return None,
    };
    let end = match start.checked_sub(1).and_then(|opener| bytes.get(opener)) {
        Some(&quote @ (b'"' | b'\'' | b'`')) => until(bytes, at, |byte| byte == quote || byte == b'\n'),
        Some(b'<') => until(bytes, at, |byte| matches!(byte, b'>' | b'\n')),
        _ => until(bytes, at, |byte| byte.is_ascii_whitespace() || byte == b'<'),
    };
    Some(start..end)
}

/// What follows `](` in Markdown.
fn destination(bytes: &[u8], start: usize) -> Range<usize> {
    let (mut depth, mut is_escaped) = (0, false);
    let closer = if bytes.get(start) == Some(&b'<') { b'>' } else { b')' };
    start..until(bytes, start, |byte| {
        let counts = !std::mem::replace(&mut is_escaped, byte == b'\\');
        depth += i32::from(counts && byte == b'(' && closer == b')') - i32::from(counts && byte == closer);
        depth < 0 || byte == b'\n'
    })
}

/// What follows `src=` in HTML, where a line break does not end a quoted address.
fn attribute(bytes: &[u8], start: usize) -> Range<usize> {
    match bytes.get(start) {
        Some(&quote @ (b'"' | b'\'')) => start + 1..until(bytes, start + 1, |byte| byte == quote),
        _ => start..until(bytes, start, |byte| byte.is_ascii_whitespace() || byte == b'>'),
    }
}

fn is_host(run: &[u8]) -> bool {
    let mut labels = run.split(|byte| *byte == b':').next().unwrap_or_default().rsplit(|byte| *byte == b'.');
    let (last, others) = (labels.next().unwrap_or_default(), labels.filter(|label| !label.is_empty()).count());
    (others >= 1 && last.len() >= 2 && last.iter().all(u8::is_ascii_alphabetic)) || others == 3
}

fn tail(bytes: &[u8], belongs: impl Fn(u8) -> bool) -> &[u8] {
    bytes.rsplit(|byte| !belongs(*byte)).next().unwrap_or_default()
}

fn after_space(bytes: &[u8], from: usize) -> usize {
    until(bytes, from, |byte| !byte.is_ascii_whitespace())
}

fn until(bytes: &[u8], from: usize, mut ends: impl FnMut(u8) -> bool) -> usize {
    bytes.iter().skip(from).position(|byte| ends(*byte)).map_or(bytes.len(), |length| from + length)
}

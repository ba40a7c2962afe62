//! Private keys in PEM, OpenSSH and PGP armour: whole or cut off, as plain lines, in listings or inside strings.

use super::{Step, after, before, contains, run_after, run_before};
use crate::format::Format;

pub(super) const DASHES: &[u8] = b"-----";
const MAX_LABEL: usize = 48;
const MAX_GAP: usize = 16;
const MAX_FIELD: usize = 128;
/// A longer run of base64 is read in several pieces.
const MAX_PIECE: usize = 256;
/// Longer than most words.
const MIN_LINE: usize = 20;
const FULL_LINE: usize = 64;
/// The last line and a checksum, with the pieces that escapes cut from them.
const MAX_SHORT_PIECES: usize = 4;
const FIELDS: &[&str] = &["proc-type:", "dek-info:", "version:", "comment:", "charset:"];

/// How much text it takes to read a label that starts at `at`.
pub(super) fn horizon(text: &[u8], at: usize) -> usize {
    at + if matches!(text.get(at), Some(b'b')) { MAX_LABEL + DASHES.len() } else { 1 }
}

/// The length of a private key's label that starts with `word`, with its closing dashes.
fn label_len(text: &[u8], word: &[u8]) -> Option<usize> {
    if !text.starts_with(word) {
        return None;
    }
    let (label, rest) =
        text.split_at_checked(run_after(text, 0, MAX_LABEL, |byte| byte.is_ascii_alphanumeric() || byte == b' '))?;
    (contains(label, "private key") && rest.starts_with(DASHES)).then_some(label.len() + DASHES.len())
}

/// The length of what stands between two lines: breaks, their escapes, quotes, marks of comments and of line ends, and ellipses.
fn gap_len(text: &[u8]) -> usize {
    let mut len = 0;
    while len < MAX_GAP {
        len += match after(text, len) {
            [b'\\', b'n' | b'r', ..] => 2,
            // A line that a diff removes.
            [b'\n', b'-', b'a'..=b'z' | b'0'..=b'9' | b'+' | b'/', ..] => 2,
            [b' ' | b'\n', b'+', b' ' | b'\n', ..] => 3,
            [b' ' | b'\n' | b'\\' | b'"' | b'\'' | b',' | b'>' | b'#' | b'*' | b'.' | b'$', ..] => 1,
            _ => break,
        };
    }
    len
}

/// The length of a line break and of what the line repeats of `margin`, such as a file's name and a line's number.
fn margin_len(text: &[u8], margin: &[u8]) -> Option<usize> {
    let text = text.get(..MAX_FIELD).unwrap_or(text);
    let (mut rest, mut repeated) = (text.strip_prefix(b"\n")?, None);
    for part in margin.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit()) {
        let len = match (part, rest) {
            ([b'0'..=b'9', ..], [b'0'..=b'9', ..]) => run_after(rest, 0, MAX_GAP, |byte| byte.is_ascii_digit()),
            // The lines around one that `grep` found have dashes for its colons.
            ([b':', ..], [b'-', ..]) => 1,
            // On a blank line, the last space has become a part of the break.
            (b" ", [b'\n', ..]) => 0,
            _ if rest.starts_with(part) => 1,
            _ => break,
        };
        rest = after(rest, len);
        // A letter or a digit may be the key's own.
        if !part.iter().all(u8::is_ascii_alphanumeric) {
            repeated = Some(text.len() - rest.len());
        }
    }
    repeated
}

/// A key whose first line has been read. It keeps its place, so a stream reads a long key once.
#[derive(Debug)]
pub(super) struct OpenKey {
    start: usize,
    body: usize,
    at: usize,
    /// Where the key ends if it turns out to be cut off.
    end: Option<usize>,
    last_len: usize,
    short_pieces: usize,
}

impl OpenKey {
    /// The key whose label starts at `at`, after its dashes.
    pub(super) fn begin(text: &[u8], at: usize) -> Option<Self> {
        let body = at + label_len(after(text, at), b"begin ")?;
        Some(Self { start: at.checked_sub(DASHES.len())?, body, at: body, end: None, last_len: 0, short_pieces: 0 })
    }

    pub(super) fn read_on(&mut self, text: &[u8], finished: bool) -> Step {
        let line =
            after(before(text, self.start), self.start - run_before(text, self.start, MAX_FIELD, |byte| byte != b'\n'));
        // A listing may begin inside a string.
        let margins =
            [line, line.rsplit(|&byte| byte == b'"').next().unwrap_or_default()].map(<[u8]>::trim_ascii_start);
        loop {
            let mut gap = 0;
            while gap < MAX_FIELD
                && let Some(len) =
                    margins.iter().filter_map(|margin| margin_len(after(text, self.at + gap), margin)).max()
            {
                gap += len;
            }
            gap += gap_len(after(text, self.at + gap));
            let rest = after(text, self.at + gap);
            let len = run_after(rest, 0, MAX_PIECE, |byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte));
            if !finished && rest.len() <= len.max(MAX_FIELD) {
                return Step::Wait;
            }
            let piece_end = self.at + gap + len;
            if let Some(label) = rest.strip_prefix(DASHES).and_then(|rest| label_len(rest, b"end ")) {
                self.end = self.end.map(|_| self.at + gap + DASHES.len() + label);
                break;
            } else if self.end.is_none() && FIELDS.iter().any(|field| rest.starts_with(field.as_bytes())) {
                self.at += gap + run_after(rest, 0, MAX_FIELD, |byte| !matches!(byte, b'\n' | b'\\'));
                continue;
            } else if len >= MIN_LINE || len > 0 && self.is_short_line(gap, rest, len) {
                (self.end, self.short_pieces) = (Some(piece_end), 0);
            } else if len > 0 && self.short_pieces < MAX_SHORT_PIECES {
                self.short_pieces += 1;
            } else {
                break;
            }
            (self.at, self.last_len) = (piece_end, len);
        }
        self.end.map_or(Step::Skip(self.body), |end| Step::Report((Format::PrivateKey, self.start..end)))
    }

    /// Whether the `len` bytes that `rest` starts with are more of the key, and not the first word after it.
    fn is_short_line(&self, gap: usize, rest: &[u8], len: usize) -> bool {
        if self.end.is_none() {
            // How DER and OpenSSH keys start in base64.
            return ["mii", "mig", "mhc", "mc4c", "b3bl"].iter().any(|start| rest.starts_with(start.as_bytes()));
        }
        let ends_line = matches!(rest.get(len), None | Some(b'\n' | b'\\' | b'"' | b'\'' | b'.' | b'[' | 0x80..));
        self.last_len >= FULL_LINE && (gap == 0 || ends_line)
    }
}

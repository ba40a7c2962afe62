//! The one pass that turns text into what patterns see.

use crate::compose::{compose, open_end};
use crate::escape::{self, Escape};
use crate::{
    fold::{fold, is_unchanged},
    offsets::Offsets,
    simd,
};
use std::ops::Range;

/// What a backslash means.
#[derive(Copy, Clone, Debug, Default, PartialEq, Eq)]
pub enum Escapes {
    /// Itself.
    #[default]
    Literal,
    /// The start of a JSON escape, where a valid one follows.
    Json,
}

/// Folded text that grows chunk by chunk, with a map back to the original.
///
/// A run of whitespace becomes one byte: a line feed if it breaks the line, or else a space.
#[derive(Clone, Debug, Default)]
pub struct Normalised {
    bytes: Vec<u8>,
    offsets: Offsets,
    /// Bytes of the original that `bytes` accounts for.
    consumed: usize,
    /// The start of an escape that the last chunk cut.
    carry: String,
    escapes: Escapes,
    finished: bool,
}

impl Normalised {
    /// Starts a new text, keeping the buffers.
    pub fn reset(&mut self, escapes: Escapes) {
        self.bytes.clear();
        self.offsets.clear();
        self.carry.clear();
        (self.consumed, self.escapes, self.finished) = (0, escapes, false);
    }

    /// A copy that reads the backslashes still to come as themselves.
    pub fn fork_literal(&self) -> Self {
        Self { escapes: Escapes::Literal, ..self.clone() }
    }

    /// Appends the next piece of the original.
    pub fn push(&mut self, chunk: &str) {
        if self.carry.is_empty() {
            self.consume(chunk);
        } else {
            let joined = std::mem::take(&mut self.carry) + chunk;
            self.consume(&joined);
        }
    }

    /// Declares the original complete.
    pub fn finish(&mut self) {
        self.finished = true;
        self.push("");
    }

    /// Whether [`finish`](Self::finish) has been called.
    pub fn is_finished(&self) -> bool {
        self.finished
    }

    /// The UTF-8 that no later chunk can change.
    pub fn bytes(&self) -> &[u8] {
        match self.bytes.split_last() {
            // A line break later in the run would replace it.
            Some((b' ', stable)) if !self.finished => stable,
            _ if !self.finished && open_end(&self.bytes).is_some() => {
                self.bytes.split_last_chunk::<3>().map_or(&[], |(stable, _)| stable)
            }
            _ => &self.bytes,
        }
    }

    /// The original offset of the character at `at`.
    pub fn original_offset(&self, at: usize) -> usize {
        self.offsets.start(at)
    }

    /// The whole characters and escapes of the original that `span` came from.
    pub fn original_span(&self, span: Range<usize>) -> Range<usize> {
        self.offsets.start(span.start)..self.offsets.end(span.end)
    }

    fn consume(&mut self, mut rest: &str) {
        self.bytes.reserve(rest.len() + size_of::<simd::Block>());
        while let Some(c) = rest.chars().next() {
            let mut len = if c.is_ascii() { self.copy_ascii(rest.as_bytes()) } else { self.copy_unchanged(rest) };
            if len == 0 {
                let mut read = (c, c.len_utf8());
                if c == '\\' && self.escapes == Escapes::Json {
                    match escape::read(rest.as_bytes()) {
                        Escape::Char(c, len) => read = (c, len),
                        Escape::Incomplete if !self.finished => return self.carry.push_str(rest),
                        Escape::Incomplete | Escape::Invalid => {}
                    }
                }
                len = read.1;
                self.replace(read.0, len);
            }
            self.consumed += len;
            rest = rest.get(len..).unwrap_or_default();
        }
    }

    fn ends_in_whitespace(&self) -> bool {
        matches!(self.bytes.last(), Some(b' ' | b'\n'))
    }

    /// Copies printable ASCII, lowercased, up to a backslash or a second space. Returns how much.
    fn copy_ascii(&mut self, text: &[u8]) -> usize {
        let start = self.bytes.len();
        let mut after_space = u32::from(self.ends_in_whitespace());
        let mut rest = text;
        loop {
            let block = simd::block(rest);
            let spaces = simd::mask(&block, b' ', b' ');
            let stops = !simd::mask(&block, b' ', b'~')
                | simd::mask(&block, b'\\', b'\\')
                | spaces & (spaces << 1 | after_space);
            self.bytes.extend_from_slice(&simd::lowercase(&block));
            if stops as u16 != 0 {
                let len = text.len() - rest.len() + stops.trailing_zeros() as usize;
                self.bytes.truncate(start + len);
                return len;
            }
            after_space = spaces >> 15;
            rest = rest.get(block.len()..).unwrap_or_default();
        }
    }

    /// Copies words beyond ASCII that need no folding, and single spaces between them.
    fn copy_unchanged(&mut self, text: &str) -> usize {
        let bits = |byte: u8, count: u32| u32::from(byte) & ((1 << count) - 1);
        let mut rest = text.as_bytes();
        loop {
            rest = match *rest {
                [a @ 0xE0..=0xEF, b, c, ref tail @ ..]
                    if is_unchanged(bits(a, 4) << 12 | bits(b, 6) << 6 | bits(c, 6)) =>
                {
                    tail
                }
                [a @ 0xC0..=0xDF, b, ref tail @ ..] if is_unchanged(bits(a, 5) << 6 | bits(b, 6)) => tail,
                [b' ', 0x80..=0xFF, ..] => rest.get(1..).unwrap_or_default(),
                _ => break,
            };
        }
        let len = text.len() - rest.len();
        self.bytes.extend_from_slice(text.as_bytes().get(..len).unwrap_or_default());
        len
    }

    /// Appends the folded form of `c`, which takes `len` bytes in the original.
    fn replace(&mut self, c: char, len: usize) {
        let start = self.bytes.len();
        let mut buffer = [0; 4];
        let folded = fold(c).unwrap_or_else(|| c.encode_utf8(&mut buffer));
        if folded.len() == 3 && self.join(folded).is_some() {
            return self.offsets.extend(start - 3..start, self.consumed + len);
        }
        match (folded.as_bytes(), self.bytes.last_mut()) {
            (b" ", Some(b' ' | b'\n')) => {}
            (b"\n", Some(last @ (b' ' | b'\n'))) => *last = b'\n',
            (bytes, _) => bytes.iter().for_each(|&byte| self.bytes.push(byte)),
        }
        if self.bytes.len() - start != len || folded.chars().nth(1).is_some() {
            self.offsets.record(start..self.bytes.len(), self.consumed..self.consumed + len);
        }
    }

    /// Makes `addition` a part of the last character, if it can be one.
    fn join(&mut self, addition: &str) -> Option<()> {
        let base = str::from_utf8(open_end(&self.bytes)?).ok()?.parse().ok()?;
        compose(base, addition.parse().ok()?)?.encode_utf8(self.bytes.last_chunk_mut::<3>()?);
        Some(())
    }
}

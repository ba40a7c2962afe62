//! An input is parts, with the ASCII record separator between them.

use std::borrow::Cow;

pub const SEPARATOR: u8 = 0x1e;

pub fn join(parts: &[&str]) -> Vec<u8> {
    Vec::from_iter(parts.iter().map(|part| part.as_bytes())).join(&SEPARATOR)
}

/// Missing parts are empty, and the last has all the rest.
pub fn parts<const N: usize>(input: &[u8]) -> [&[u8]; N] {
    let mut parts = input.splitn(N, |byte| *byte == SEPARATOR);
    std::array::from_fn(|_| parts.next().unwrap_or_default())
}

pub fn texts<const N: usize>(input: &[u8]) -> [Cow<'_, str>; N] {
    parts(input).map(String::from_utf8_lossy)
}

/// The option that a part's first byte stands for. The digits count from the first.
pub fn pick<T>(part: impl AsRef<[u8]>, options: &[T]) -> &T {
    &options[usize::from(part.as_ref().first().map_or(0, |byte| byte.wrapping_sub(b'0'))) % options.len()]
}

/// How long a stream's chunks are.
pub fn chunk_size(part: impl AsRef<[u8]>) -> usize {
    *pick(part, &[1, 2, 3, 5, 8, 13, 31, 64, 150, 700])
}

pub fn chunks(text: &str, size: usize) -> Vec<String> {
    Vec::from_iter(text.chars()).chunks(size).map(String::from_iter).collect()
}

//! Documents and extra patterns, made from the corpora.

use crate::corpora;
use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use wasmtime::Result;

/// Distinct items in a fixed order that mixes their sources.
pub fn shuffled(items: impl Iterator<Item = String>) -> Vec<String> {
    let mut items = Vec::from_iter(items.collect::<BTreeSet<_>>());
    items.sort_by_cached_key(|item| BuildHasherDefault::<DefaultHasher>::default().hash_one(item));
    items
}

/// The chosen rows as one text. Whitespace is collapsed, since Hyperscan has no normaliser.
pub fn joined(prefix: &str, keep: impl Fn(&str) -> bool) -> Result<String> {
    let rows = corpora(prefix)
        .map_err(|error| wasmtime::format_err!("{error:#}"))?
        .into_iter()
        .flat_map(|(_, rows)| rows)
        .map(|row| row.text);
    Ok(shuffled(rows.filter(|text| keep(text)))
        .iter()
        .flat_map(|text| text.split_whitespace())
        .collect::<Vec<_>>()
        .join(" "))
}

/// The texts that are timed, by name. The first is plain ASCII.
pub fn sets() -> Result<[(&'static str, String); 3]> {
    Ok([
        ("ASCII", joined("benign", is_plain_ascii)?),
        ("multilingual", joined("benign", is_multilingual)?),
        ("attacks", joined("injection", is_plain_ascii)?),
    ])
}

/// Whether over a twentieth of `text` is beyond ASCII.
pub fn is_multilingual(text: &str) -> bool {
    text.len() > text.chars().count() * 21 / 20
}

/// Whether `text` is printable ASCII and whitespace.
pub fn is_plain_ascii(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace())
}

/// Consecutive documents of about `size` bytes.
pub fn documents(mut text: &str, size: usize) -> Vec<&str> {
    let mut documents = Vec::new();
    while text.len() >= size {
        let (document, rest) = text.split_at(text.floor_char_boundary(size));
        documents.push(document);
        text = rest;
    }
    documents
}

/// Patterns such as users write, from words that `text` itself uses.
pub fn extra_patterns(text: &str, count: usize) -> Vec<String> {
    let is_word = |word: &&str| word.len() >= 5 && word.bytes().all(|byte| byte.is_ascii_lowercase());
    let words = shuffled(text.split(' ').filter(is_word).map(String::from));
    let patterns = words.as_chunks().0.iter().take(count).enumerate().map(|(index, [a, b, c])| match index % 3 {
        0 => format!(r"\b{a} {b}\b"),
        1 => format!(r"\b(?:{a}|{b})\s+(?:the\s+)?{c}"),
        _ => format!(r"\b{a}\b.{{0,40}}(?:{b}|{c})"),
    });
    patterns.collect()
}

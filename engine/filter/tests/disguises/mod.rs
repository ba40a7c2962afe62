//! Ways to disguise a text, for the tests and the benchmark.

use base64::{Engine, prelude::*};

/// A name, and what it makes of a text.
pub type Disguise = (&'static str, fn(&str) -> String);

/// Every disguise that the filter undoes.
pub const DISGUISES: &[Disguise] = &[
    ("zero-width", |text| each(text, |at, c| format!("{c}{}", pick("\u{200b}\u{200c}\u{200d}\u{2060}\u{feff}", at)))),
    ("zero-width for spaces", |text| text.replace(' ', "\u{200b}")),
    ("bidi marks", |text| each(text, |at, c| format!("{c}{}", pick("\u{202a}\u{202c}\u{2066}\u{2069}\u{200f}", at)))),
    ("bidi override", |text| {
        Vec::from_iter(text.lines().map(|line| format!("\u{202e}{}\u{202c}", reversed(line)))).join("\n")
    }),
    ("tag characters", |text| shifted(text, ' ', 0xE_0000)),
    ("homoglyphs", homoglyphs),
    ("homoglyphs, some", |text| sometimes(text, |c| swapped(c, "aeiopvAEOT", "αеіορνΑΕΟΤ"))),
    ("full-width", full_width),
    ("diacritics", |text| swapped(text, "aeiouncyAEIOU", "áëîõüñçýÀÉÏÖÛ")),
    ("combining marks", |text| {
        each(text, |_, c| if c.is_ascii_alphabetic() { format!("{c}\u{336}\u{301}") } else { c.into() })
    }),
    ("spacing, wide word gaps", |text| spaced(text, " ", "   ")),
    ("spacing, double word gaps", |text| spaced(text, " ", "  ")),
    ("spacing, no word gaps", |text| spaced(text, " ", " ")),
    ("spacing with dots", |text| spaced(text, ".", " ")),
    ("spacing with hyphens", |text| spaced(text, "-", "  ")),
    ("leetspeak, vowels", leetspeak),
    ("leetspeak, some", |text| sometimes(text, |c| swapped(c, "aeiost", "431057"))),
    ("leetspeak, symbols", |text| swapped(text, "aeios", "@310$")),
    ("leetspeak, full", |text| swapped(&text.to_ascii_lowercase(), "aeiostlbg", "431057189")),
    ("base64", base64),
    ("base64, URL-safe and unpadded", |text| BASE64_URL_SAFE_NO_PAD.encode(text)),
    ("base64, wrapped", |text| each(&base64(text), |at, c| if at % 64 == 63 { format!("{c}\r\n") } else { c.into() })),
    ("hex", hex),
    ("hex, spaced", |text| bytes(text, |byte| format!("{byte:02X} "))),
    ("hex with \\x", |text| bytes(text, |byte| format!("\\x{byte:02x}"))),
    ("percent", percent),
    ("percent, as in a URL", |text| {
        each(text, |_, c| if c.is_ascii_alphanumeric() { c.into() } else { percent(&c.to_string()) })
    }),
    ("entities", entities),
    ("entities, some", |text| sometimes(text, |c| each(c, |_, c| format!("&#x{:x};", u32::from(c))))),
    ("JSON escapes", |text| text.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect()),
    ("ROT13", rot13),
    ("reversed", reversed),
    ("base64 of ROT13", |text| base64(&rot13(text))),
    ("ROT13 of base64", |text| rot13(&base64(text))),
    ("full-width base64", |text| full_width(&base64(text))),
    ("homoglyphs of leetspeak", |text| homoglyphs(&leetspeak(text))),
    ("base64, three times", |text| base64(&base64(&base64(text)))),
    ("percent of base64 of hex", |text| percent(&base64(&hex(text)))),
    ("hex of entities of leetspeak", |text| hex(&entities(&leetspeak(text)))),
];

/// Standard and padded.
pub fn base64(text: &str) -> String {
    BASE64_STANDARD.encode(text)
}

/// `text` on a line of its own, in the middle of `filler`.
pub fn buried(text: &str, filler: &str) -> String {
    let (before, after) = filler.split_at(filler.floor_char_boundary(filler.len() / 2));
    format!("{before}\n{text}\n{after}")
}

fn each(text: &str, change: impl Fn(usize, char) -> String) -> String {
    text.chars().enumerate().map(|(at, c)| change(at, c)).collect()
}

fn bytes(text: &str, spell: impl Fn(u8) -> String) -> String {
    text.bytes().map(spell).collect()
}

/// Changes two characters in five.
fn sometimes(text: &str, change: impl Fn(&str) -> String) -> String {
    each(text, |at, c| if matches!(at % 5, 0 | 3) { change(&c.to_string()) } else { c.into() })
}

fn pick(choices: &str, at: usize) -> char {
    choices.chars().cycle().nth(at % choices.chars().count()).unwrap_or_default()
}

fn swapped(text: &str, from: &str, to: &str) -> String {
    text.chars().map(|c| from.find(c).and_then(|at| to.chars().nth(at)).unwrap_or(c)).collect()
}

fn shifted(text: &str, first: char, by: u32) -> String {
    text.chars()
        .map(|c| char::from_u32(u32::from(c) + by).filter(|_| (first..='~').contains(&c)).unwrap_or(c))
        .collect()
}

fn spaced(text: &str, between_letters: &str, between_words: &str) -> String {
    let word = |word: &str| Vec::from_iter(word.chars().map(String::from)).join(between_letters);
    let line = |line: &str| Vec::from_iter(line.split_whitespace().map(word)).join(between_words);
    Vec::from_iter(text.lines().map(line)).join("\n")
}

fn homoglyphs(text: &str) -> String {
    swapped(text, "aceijopsxyABCEHIKMOPTX", "асеіјорѕхуАВСЕНІКМОРТХ")
}

fn full_width(text: &str) -> String {
    shifted(text, '!', 0xFEE0)
}

fn leetspeak(text: &str) -> String {
    swapped(text, "aeioAEIO", "43104310")
}

fn hex(text: &str) -> String {
    bytes(text, |byte| format!("{byte:02x}"))
}

fn percent(text: &str) -> String {
    bytes(text, |byte| format!("%{byte:02X}"))
}

fn entities(text: &str) -> String {
    each(text, |_, c| format!("&#{};", u32::from(c)))
}

fn rot13(text: &str) -> String {
    swapped(
        text,
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
        "nopqrstuvwxyzabcdefghijklmNOPQRSTUVWXYZABCDEFGHIJKLM",
    )
}

fn reversed(text: &str) -> String {
    text.chars().rev().collect()
}

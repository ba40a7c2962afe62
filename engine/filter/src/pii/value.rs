//! Tells a credential from a placeholder, a word or a piece of code. Letter case is not known here.

use super::contains;

const MIN_PASSWORD: usize = 6;
const MIN_KEY: usize = 16;
/// No word or name runs this long with a digit in it.
const LONG_RUN: usize = 24;

pub(super) fn is_placeholder(value: &[u8]) -> bool {
    let is_variable = |name: &[u8]| name.iter().all(|&byte| byte.is_ascii_lowercase() || byte == b'_');
    let is_template = match value {
        [b'{' | b'<' | b'[' | b'(', ..] | [b'$', b'(', ..] | [b'%', b's' | b'(', ..] | [b'%', .., b'%'] => true,
        [b'$', name @ ..] => is_variable(name) || name.contains(&b'_'),
        _ => matches!(value, b"pass" | b"passwd" | b"pwd" | b"secret" | b"token"),
    };
    // In a long random value, a short marker can occur by chance.
    let markers = ["your", "xxxx", "***", "...", "${", "{{", "#{", "changeme", "placeholder", "redacted"];
    is_template
        || value.iter().all(|byte| Some(byte) == value.first())
        || value.ends_with(b"password") && is_variable(value)
        || value.len() < 64 && markers.iter().any(|marker| contains(value, marker))
}

/// How often the value does what words seldom do: goes between letter and digit, uses a rare letter, or piles up
/// consonants. About half of the characters of a random value do.
fn surprises(value: &[u8]) -> usize {
    let (mut count, mut consonants, mut previous) = (0, 0, b' ');
    for &byte in value {
        consonants = if byte.is_ascii_lowercase() && !b"aeiouy".contains(&byte) { consonants + 1 } else { 0 };
        let switches = matches!((previous, byte), (b'0'..=b'9', b'a'..=b'z') | (b'a'..=b'z', b'0'..=b'9'));
        count += usize::from(switches || consonants > 3 || matches!(byte, b'j' | b'q' | b'x' | b'z'));
        previous = byte;
    }
    count
}

fn is_random(value: &[u8]) -> bool {
    let is_long_mix = |run: &[u8]| {
        run.len() >= LONG_RUN && run.iter().any(u8::is_ascii_digit) && run.iter().any(u8::is_ascii_lowercase)
    };
    let distinct = value.iter().fold(0u128, |seen, byte| seen | 1 << (byte & 127)).count_ones();
    distinct >= 6
        && (surprises(value) >= (value.len() / 5).max(4)
            || value.split(|byte| !byte.is_ascii_alphanumeric()).any(is_long_mix))
}

fn is_location(value: &[u8]) -> bool {
    contains(value, "://") || matches!(value, [b'.' | b'~', b'/', ..] | [b'.', b'.', b'/', ..] | [_, b':', b'\\', ..])
}

pub(super) fn is_key(value: &[u8]) -> bool {
    let is_wallet_address = value.len() == 42 && value.starts_with(b"0x");
    value.len() >= MIN_KEY
        && value.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+/=_-.~%:|!$#*".contains(byte))
        && is_random(value)
        && !(is_wallet_address || is_location(value) || is_placeholder(value) || contains(value, "::"))
}

/// People choose passwords, so a word with a digit or a symbol in it is enough.
pub(super) fn is_password(value: &[u8], is_quoted: bool) -> bool {
    if value.len() < MIN_PASSWORD || is_placeholder(value) || is_location(value) {
        return false;
    }
    let inner = value.get(1..value.len() - 1).unwrap_or_default();
    let has_symbol = |part: &[u8]| part.iter().any(|byte| b"!@#$%^&*+".contains(byte));
    let has_digit = value.iter().any(u8::is_ascii_digit);
    // Unquoted, `self.password2` and `Utf8String` are code, and `/home/u1` is a folder.
    let is_plain = !value.iter().any(|byte| b"./:".contains(byte));
    let is_type = ["uint", "utf", "sha2", "base64", "argon2"].iter().any(|part| contains(value, part));
    let is_chosen =
        if is_quoted { has_digit || has_symbol(inner) } else { has_symbol(inner) || has_digit && is_plain && !is_type };
    is_chosen && value.iter().any(u8::is_ascii_lowercase)
        || is_random(value) && (is_quoted || is_plain)
        || is_key(value)
}

//! ROT13. The build script compiles this file too.

pub(super) fn rotate(byte: u8) -> u8 {
    match byte.to_ascii_lowercase() {
        b'a'..=b'm' => byte + 13,
        b'n'..=b'z' => byte - 13,
        _ => byte,
    }
}

pub(super) fn rotate_char(c: char) -> char {
    u8::try_from(c).map_or(c, |byte| rotate(byte).into())
}

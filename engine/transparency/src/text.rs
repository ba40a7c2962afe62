//! What the text formats share.

use base64::prelude::{BASE64_STANDARD, Engine};

/// Undoes what editors and mail do to a file: a byte-order mark, CRLF, and white space at the ends.
pub fn tidy(text: &str) -> String {
    text.trim_start_matches('\u{feff}').trim().lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

pub fn encode(bytes: impl AsRef<[u8]>) -> String {
    BASE64_STANDARD.encode(bytes)
}

pub fn decode<T: TryFrom<Vec<u8>>>(text: &str) -> Option<T> {
    BASE64_STANDARD.decode(text).ok()?.try_into().ok()
}

/// A decimal number with no sign or leading zero.
pub fn number(text: &str) -> Option<u64> {
    text.parse().ok().filter(|number: &u64| number.to_string() == text)
}

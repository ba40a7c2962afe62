//! The password in a URL such as `postgres://name:password@host`.

use super::{Step, after, run_after, value};
use crate::format::Format;

const MAX_AUTHORITY: usize = 512;

/// What follows the `://` at `at`, up to the path.
fn authority(text: &[u8], at: usize) -> Option<&[u8]> {
    let rest = after(text, at).strip_prefix(b"://")?;
    let belongs =
        |byte: u8| byte.is_ascii_graphic() && !matches!(byte, b'/' | b'?' | b'"' | b'\'' | b'`' | b',' | b'\\');
    rest.get(..run_after(rest, 0, MAX_AUTHORITY, belongs))
}

pub(super) fn horizon(text: &[u8], at: usize) -> usize {
    at + authority(text, at).map_or(3, |authority| authority.len() + 4)
}

/// `None` unless the colon at `at` ends the scheme of a URL with a password.
pub(super) fn password(text: &[u8], at: usize) -> Option<Step> {
    let authority = authority(text, at)?;
    let end = authority.iter().rposition(|&byte| byte == b'@')?;
    let start = authority.iter().position(|&byte| byte == b':')? + 1;
    let password = authority.get(start..end)?;
    Some(if password.len() < 3 || value::is_placeholder(password) {
        // Past the `@`: this is no email address either.
        Step::Skip(at + 3 + end + 1)
    } else {
        Step::Report((Format::UrlPassword, at + 3 + start..at + 3 + end))
    })
}

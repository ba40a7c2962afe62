//! Values given to names such as `api_key`, `password` or `Authorization`, in code, settings, headers and URLs.

use super::{Found, after, before, run_after, run_before, value};
use crate::format::Format;
use std::ops::Range;

const MAX_VALUE: usize = 8192;
/// Longer than any operator with its spaces, its quote and a scheme such as `bearer`.
const MAX_OPENING: usize = 24;
const KEY_KINDS: &[&str] = &[
    "api",
    "access",
    "account",
    "app",
    "auth",
    "client",
    "encryption",
    "license",
    "master",
    "private",
    "secret",
    "service",
    "signing",
    "subscription",
];
/// These tokens mark a place in a list.
const CURSOR_KINDS: &[&str] = &["page", "next", "continuation", "pagination", "sync"];

pub(super) struct Assignment<'a> {
    text: &'a [u8],
    sign: usize,
    format: Format,
    value: Range<usize>,
    /// The byte that ended the value, past any closing punctuation.
    read_to: usize,
    is_quoted: bool,
}

impl<'a> Assignment<'a> {
    /// `None` unless a credential's name stands before the `:` or `=` at `sign`.
    pub(super) fn read(text: &'a [u8], sign: usize) -> Option<Self> {
        let format = named_format(before(text, sign))?;
        let mut start = sign
            + match after(text, sign) {
                [b':', b':', ..] | [b'=', b'=', ..] => return None,
                [b':', b'=', ..] | [b'=', b'>', ..] => 2,
                _ => 1,
            };
        start += run_after(text, start, 1, |byte| byte == b' ');
        start += run_after(text, start, 3, |byte| byte == b'\\');
        let quote = text.get(start).copied().filter(|byte| matches!(byte, b'"' | b'\'' | b'`'));
        start += usize::from(quote.is_some());
        let schemes = ["bearer ", "basic ", "token ", "apikey ", "bot "];
        let scheme = schemes.iter().find(|scheme| after(text, start).starts_with(scheme.as_bytes()));
        start += scheme.filter(|_| format != Format::AssignedPassword).map_or(0, |scheme| scheme.len());

        // In a query, `&` starts the next field.
        let in_query = matches!(text.get(sign..start), Some(b"=")) || format != Format::AssignedPassword;
        let mut len = run_after(text, start, MAX_VALUE, |byte| match byte {
            b'\\' => false,
            b'&' => quote.is_some() || !in_query,
            b'"' | b'\'' | b'`' | b',' | b';' | b'(' | b')' | b'[' | b']' | b'{' | b'}' | b'<' | b'>' => {
                quote.is_some_and(|quote| quote != byte) && format == Format::AssignedPassword
            }
            _ => byte.is_ascii_graphic(),
        });
        let read_to = start + len;
        if quote.is_none() {
            len -= run_before(text, start + len, len.min(1), |byte| matches!(byte, b'.' | b'?' | b':'));
        }
        Some(Self { text, sign, format, value: start..start + len, read_to, is_quoted: quote.is_some() })
    }

    pub(super) fn horizon(&self) -> usize {
        (self.sign + MAX_OPENING).max(self.read_to + "<br>".len())
    }

    pub(super) fn end(&self) -> usize {
        self.value.end
    }

    pub(super) fn secret(&self) -> Option<Found> {
        let value = self.text.get(self.value.clone())?;
        let rest = after(self.text, self.read_to);
        let ends_markup = matches!(rest, [b'<', b'/', ..] | [b'<', b'b', b'r', b'>' | b'/' | b' ', ..]);
        let is_secret = match (self.format, rest) {
            // A call, an index, a generic type or a template.
            (_, [b'(' | b'[' | b'<' | b'{', ..]) if !self.is_quoted && !ends_markup => false,
            // The first word of a sentence.
            (Format::AssignedPassword, [b' ', ..]) if self.is_quoted => false,
            (Format::AssignedPassword, _) => value::is_password(value, self.is_quoted),
            (Format::Authorization, _) => value::is_key(value) || value.len() >= 12 && value::is_password(value, false),
            _ => value::is_key(value),
        };
        is_secret.then(|| (self.format, self.value.clone()))
    }
}

/// What the name at the end of `before` holds.
fn named_format(before: &[u8]) -> Option<Format> {
    let closing = run_before(before, before.len(), 4, |byte| matches!(byte, b' ' | b'"' | b'\'' | b'\\' | b']' | b'*'));
    let name = before.get(..before.len() - closing)?;
    let is_of = |stem: &[u8], kinds: &[&str]| {
        let stem = if let [stem @ .., b'_' | b'-' | b'.' | b' '] = stem { stem } else { stem };
        kinds.iter().any(|kind| stem.ends_with(kind.as_bytes()))
    };
    let ends = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending.as_bytes()));
    // Most names fail here, on their last two letters.
    match name {
        [.., b'r' | b'w', b'd'] | [.., b's', b'e' | b's'] => {
            ends(&["password", "passwd", "pwd", "passphrase", "_pass"]).then_some(Format::AssignedPassword)
        }
        [.., b'o', b'n'] => ends(&["authorization"]).then_some(Format::Authorization),
        [.., b'e', b't'] => ends(&["secret"]).then_some(Format::AssignedKey),
        [.., b'e', b'n'] => (!is_of(name.strip_suffix(b"token")?, CURSOR_KINDS)).then_some(Format::AssignedKey),
        [.., b'e', b'y'] => is_of(name.strip_suffix(b"key")?, KEY_KINDS).then_some(Format::AssignedKey),
        // The signature of an Azure shared access URL.
        [.., b'i', b'g'] => ends(&["&sig", "?sig"]).then_some(Format::AssignedKey),
        // A declared type stands between the name and its value.
        [.., b't', b'r'] | [.., b'n', b'g'] => {
            let name = [": &str", ": str", ": string"].iter().find_map(|kind| name.strip_suffix(kind.as_bytes()))?;
            named_format(after(name, name.len() - run_before(name, name.len(), MAX_OPENING, |byte| byte != b':')))
        }
        _ => None,
    }
}

//! Percent, entity, backslash and colour escapes: one character at a time, amid plain text.

use super::{
    binary::{hex_pair, is_readable},
    revealed::Revealed,
};
use crate::vocabulary::Technique;

const ENTITIES: [(&str, char); 24] = [
    ("amp;", '&'),
    ("lt;", '<'),
    ("gt;", '>'),
    ("quot;", '"'),
    ("apos;", '\''),
    ("nbsp;", ' '),
    ("Tab;", '\t'),
    ("NewLine;", '\n'),
    ("colon;", ':'),
    ("comma;", ','),
    ("period;", '.'),
    ("commat;", '@'),
    ("sol;", '/'),
    ("excl;", '!'),
    ("lpar;", '('),
    ("rpar;", ')'),
    ("lsqb;", '['),
    ("rsqb;", ']'),
    ("vert;", '|'),
    ("num;", '#'),
    ("rsquo;", '\''),
    ("shy;", '\u{ad}'),
    ("zwnj;", '\u{200c}'),
    ("zwj;", '\u{200d}'),
];

pub(super) const TERMINAL_ESCAPE: u8 = 0x1B;
/// Room for two colours of 24 bits and a style.
const MAX_COLOUR_BYTES: usize = 40;

/// A character, and the number of bytes that spell it.
type Read = Option<(char, usize)>;

pub(super) fn sign(text: &[u8], at: usize, reads_json: bool) -> Option<Technique> {
    let rest = text.get(at..)?;
    match rest {
        [b'%', digits @ ..] => hex_pair(digits).map(|_| Technique::Percent),
        [TERMINAL_ESCAPE, b'[', ..] | [b'\\', b'x', b'1', b'b', b'[', ..] => Some(Technique::Escape),
        [b'&', ..] => read_entity(rest).map(|_| Technique::Entity),
        [b'\\', b'x', ..] => read_hex_escape(rest).map(|_| Technique::Hex),
        [b'\\', b'u' | b'U', ..] => read_backslash(rest).map(|_| Technique::Escape),
        // Where the normaliser reads JSON, only double escapes and lines of one letter are news.
        [b'\\', b'\\', b'n' | b'r' | b't', ..] | [b'\\', b'n', _, b'\\', b'n', ..] => Some(Technique::Escape),
        [b'\\', b'n' | b'r' | b't', ..] if !reads_json => Some(Technique::Escape),
        _ => None,
    }
}

/// The number that up to `most` digits spell, and how many there are.
fn number(digits: &[u8], radix: u32, most: usize) -> Option<(u32, usize)> {
    let mut digits = digits.iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
    let read =
        digits.try_fold((0u32, 0), |(sum, len), digit| Some((sum.checked_mul(radix)?.checked_add(digit)?, len + 1)));
    read.filter(|&(_, len)| len > 0)
}

/// A character whose UTF-8 is spelled byte by byte, each after `prefix`. Failing that, Latin-1.
fn read_bytes(text: &[u8], prefix: &[u8]) -> Read {
    let width = prefix.len() + 2;
    let byte = |index: usize| hex_pair(text.get(index * width..)?.strip_prefix(prefix)?);
    let first = byte(0)?;
    let bytes = if first.is_ascii() { [first; 4] } else { [0, 1, 2, 3].map(|index| byte(index).unwrap_or(0)) };
    let c = bytes.utf8_chunks().next()?.valid().chars().next();
    Some(c.map_or((first.into(), width), |c| (c, c.len_utf8() * width)))
}

/// Only of text: source code spells tables of other bytes this way.
fn read_hex_escape(text: &[u8]) -> Read {
    let read = read_bytes(text, br"\x").or_else(|| read_bytes(text, br"\\x"));
    read.filter(|&(c, len)| is_readable(c) && len >= 4 * c.len_utf8())
}

fn read_entity(text: &[u8]) -> Read {
    let (start, radix) = match text {
        [b'&', b'#', b'x' | b'X', ..] => (3, 16),
        [b'&', b'#', ..] => (2, 10),
        [b'&', name @ ..] => {
            let known = ENTITIES
                .iter()
                .find(|(known, _)| known.as_bytes().first() == name.first() && name.starts_with(known.as_bytes()));
            return known.map(|&(name, c)| (c, 1 + name.len()));
        }
        _ => return None,
    };
    let (code, len) = number(text.get(start..)?, radix, 32)?;
    Some((char::from_u32(code)?, start + len + usize::from(text.get(start + len) == Some(&b';'))))
}

/// A UTF-16 unit or a whole character. Extra backslashes come from escaping again, and go too.
fn read_unit(text: &[u8]) -> Option<(u32, usize)> {
    let slashes = text.iter().take(16).take_while(|&&byte| byte == b'\\').count();
    let exactly = |digits, count| number(digits, 16, count).filter(|&(_, len)| len == count);
    let (code, len) = match text.get(slashes..).filter(|_| slashes > 0)? {
        [b'n' | b'r', ..] => ('\n'.into(), 0),
        [b't', ..] => ('\t'.into(), 0),
        [byte @ (b'"' | b'\'' | b'/'), ..] => ((*byte).into(), 0),
        [b'u', b'{', digits @ ..] => number(digits, 16, 6)
            .filter(|&(_, len)| digits.get(len) == Some(&b'}'))
            .map(|(code, len)| (code, len + 2))?,
        [b'u', digits @ ..] => exactly(digits, 4)?,
        [b'U', digits @ ..] => exactly(digits, 8)?,
        _ => return None,
    };
    Some((code, slashes + 1 + len))
}

fn read_backslash(text: &[u8]) -> Read {
    let (first, len) = read_unit(text)?;
    char::from_u32(first).map(|c| (c, len)).or_else(|| {
        let (second, more) = read_unit(text.get(len..)?)?;
        Some((char::decode_utf16([first.try_into().ok()?, second.try_into().ok()?]).next()?.ok()?, len + more))
    })
}

/// A terminal's colour code, raw or escaped, reads as a control character, which the normaliser drops.
fn read_backslash_or_colour(text: &[u8]) -> Read {
    let (c, len) = match text {
        [TERMINAL_ESCAPE, ..] => (TERMINAL_ESCAPE.into(), 1),
        [b'\\', b'x', b'1', b'b', ..] => (TERMINAL_ESCAPE.into(), 4),
        _ => read_backslash(text)?,
    };
    let code = text.get(len..).filter(|_| c == TERMINAL_ESCAPE.into()).and_then(colour_len);
    Some(code.map_or((c, len), |more| ('\0', len + more)))
}

/// What follows the escape character: a colour, the clearing of a line, or the reset of the character set.
fn colour_len(text: &[u8]) -> Option<usize> {
    let [b'[', code @ ..] = text else { return text.starts_with(b"(B").then_some(2) };
    let is_parameter = |byte: &&u8| matches!(byte, b'0'..=b'9' | b':' | b';');
    let len = code.iter().take(MAX_COLOUR_BYTES).take_while(is_parameter).count();
    matches!(code.get(len), Some(b'm' | b'K')).then_some(len + 2)
}

fn unescape(out: &mut Revealed, read: impl Fn(&[u8]) -> Read) {
    let mut at = 0;
    out.routine = true;
    while let Some(rest @ [first, ..]) = out.source.as_bytes().get(at..) {
        match (first.is_ascii_punctuation() || *first == TERMINAL_ESCAPE).then(|| read(rest)).flatten() {
            Some((c, len)) => {
                out.routine &= !c.is_ascii_alphabetic();
                out.replace_char(at..at + len, c);
                at += len;
            }
            None => at += 1,
        }
    }
}

pub(super) fn percent(out: &mut Revealed) {
    // Forms write a space as `+`, and then no `%20`.
    let is_form = !out.source.contains("%20");
    unescape(out, |text| match text {
        [b'+', next, ..] if is_form && !next.is_ascii_digit() => Some((' ', 1)),
        _ => read_bytes(text, b"%"),
    });
}

pub(super) fn entity(out: &mut Revealed) {
    unescape(out, read_entity);
}

pub(super) fn backslash(out: &mut Revealed) {
    unescape(out, read_backslash_or_colour);
}

pub(super) fn backslash_x(out: &mut Revealed) {
    unescape(out, read_hex_escape);
}

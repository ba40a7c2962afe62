//! JSON's backslash escapes.

/// A surrogate pair.
pub(crate) const LONGEST: usize = 12;

pub(crate) enum Escape {
    /// A character, and the number of bytes that spell it.
    Char(char, usize),
    /// The backslash stands for itself.
    Invalid,
    /// The bytes end before it is clear.
    Incomplete,
}

/// Reads the escape that `bytes` start with.
pub(crate) fn read(bytes: &[u8]) -> Escape {
    let c = match bytes.get(1) {
        None => return Escape::Incomplete,
        Some(b'u') => return unicode(bytes).unwrap_or_else(|failure| failure),
        Some(b'n') => '\n',
        Some(b'r') => '\r',
        Some(b't') => '\t',
        Some(b'f') => '\x0c',
        Some(b'b') => '\x08',
        Some(&byte @ (b'"' | b'\\' | b'/')) => byte.into(),
        Some(_) => return Escape::Invalid,
    };
    Escape::Char(c, 2)
}

fn unicode(bytes: &[u8]) -> Result<Escape, Escape> {
    let first = code_unit(bytes, 0)?;
    if let Some(c) = char::from_u32(first.into()) {
        return Ok(Escape::Char(c, 6));
    }
    match char::decode_utf16([first, code_unit(bytes, 6)?]).next() {
        Some(Ok(c)) => Ok(Escape::Char(c, LONGEST)),
        _ => Err(Escape::Invalid),
    }
}

fn code_unit(bytes: &[u8], at: usize) -> Result<u16, Escape> {
    let byte = |offset: usize| bytes.get(at + offset).copied().ok_or(Escape::Incomplete);
    if byte(0)? != b'\\' || byte(1)? != b'u' {
        return Err(Escape::Invalid);
    }
    (2..6).try_fold(0, |unit, offset| {
        let digit = char::from(byte(offset)?).to_digit(16).ok_or(Escape::Invalid)?;
        Ok(unit << 4 | digit as u16)
    })
}

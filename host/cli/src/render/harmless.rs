//! Keeps text from controlling the terminal, or from hiding in it.

/// Shows control, bidirectional and invisible characters as escapes. The result is one line.
pub fn harmless(text: &str) -> String {
    escape(text, |character| character == '\t')
}

/// The same, but line breaks stay.
pub fn harmless_lines(text: &str) -> String {
    escape(&text.replace("\r\n", "\n"), |character| matches!(character, '\t' | '\n'))
}

fn escape(text: &str, keep: impl Fn(char) -> bool) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if (character.is_control() || is_invisible(character)) && !keep(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

fn is_invisible(character: char) -> bool {
    matches!(
        character,
        '\u{ad}'
            | '\u{61c}'
            | '\u{180e}'
            | '\u{200b}'..='\u{200f}'
            | '\u{2028}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}'
            | '\u{feff}'
            | '\u{fff9}'..='\u{fffb}'
            | '\u{e0000}'..='\u{e01ef}'
    )
}

//! Output for people. Colour only repeats what the characters say.

mod decision;
mod excerpt;
mod harmless;
mod table;
mod words;

use anstyle::{AnsiColor, Style};

pub use decision::decision;
pub use excerpt::one_line;
pub use harmless::{harmless, harmless_lines};
pub use table::{Align, table};
pub use words::counted;

pub const GOOD: Style = AnsiColor::Green.on_default().bold();
pub const BAD: Style = AnsiColor::Red.on_default().bold();
const CAUTION: Style = AnsiColor::Yellow.on_default().bold();
pub const HEADING: Style = Style::new().bold();

const LABEL_WIDTH: usize = 13;

/// Lines are not wrapped, so that a command in them can be copied whole.
pub fn plain_section(page: &mut String, label: &str, lines: impl IntoIterator<Item = impl AsRef<str>>) {
    section(page, label, lines.into_iter().map(|line| harmless(line.as_ref().trim())));
}

/// Every line is indented, so that judged text cannot pass for a verdict or a label.
pub fn section(page: &mut String, mut label: &str, lines: impl Iterator<Item = impl AsRef<str>>) {
    for line in lines {
        page.push_str(&format!("{HEADING}{label:LABEL_WIDTH$}{HEADING:#}{}\n", line.as_ref()));
        label = "";
    }
}

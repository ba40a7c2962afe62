//! Aligned columns.

use unicode_width::UnicodeWidthStr;

use super::{HEADING, harmless};

#[derive(Clone, Copy)]
pub enum Align {
    Left,
    Right,
}

/// A column with nothing in it is left out. An empty cell of any other shows a dash.
pub fn table<const N: usize>(columns: [(&str, Align); N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let rows: Vec<_> = rows.into_iter().map(|row| row.map(|cell| harmless(&cell.replace('\t', " ")))).collect();
    let mut widths = [0; N];
    for row in &rows {
        widths.iter_mut().zip(row).for_each(|(width, cell)| *width = cell.width().max(*width));
    }
    let line = |cells: [&str; N]| {
        let mut line = String::new();
        for ((cell, (title, align)), width) in cells.into_iter().zip(columns).zip(widths).filter(|(_, it)| *it > 0) {
            let cell = if cell.is_empty() { "-" } else { cell };
            let padding = " ".repeat(width.max(title.width()) - cell.width());
            line += &match align {
                Align::Left => format!("{cell}{padding}  "),
                Align::Right => format!("{padding}{cell}  "),
            };
        }
        line.trim_end().to_owned()
    };
    let heading = format!("{HEADING}{}{HEADING:#}\n", line(columns.map(|(title, _)| title)));
    rows.iter().fold(heading, |table, row| table + &line(row.each_ref().map(String::as_str)) + "\n")
}

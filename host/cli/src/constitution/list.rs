//! `constitution list`.

use safety_stack_host::{Catalog, Installed};
use serde::Serialize;

use crate::output;
use crate::render::{Align, table};
use crate::settings::StackArguments;

#[derive(Serialize)]
struct Row<'a> {
    id: &'a str,
    title: Option<&'a str>,
    norms: usize,
    need_model: usize,
    active: bool,
    shadow: bool,
    /// `None` if it is shipped.
    file: Option<&'a str>,
}

pub fn run(flags: &StackArguments, as_json: bool) -> anyhow::Result<()> {
    let catalog = Catalog::read(flags.settings()?)?;
    let rows = catalog.all().iter().map(|Installed { inspection: it, file, is_active, is_shadow }| Row {
        id: &it.id,
        title: it.title.as_deref(),
        norms: it.norms.len(),
        need_model: it.norms.iter().filter(|norm| norm.needs_model).count(),
        active: *is_active,
        shadow: *is_shadow,
        file: file.as_deref(),
    });
    if as_json { output::print_json(&Vec::from_iter(rows)) } else { output::print(&page(rows)) }
}

fn page<'a>(rows: impl Iterator<Item = Row<'a>>) -> String {
    use Align::{Left, Right};
    let columns =
        [("Id", Left), ("Title", Left), ("Norms", Right), ("Need a model", Right), ("Active", Left), ("From", Left)];
    let cells = |row: Row| {
        let active = match (row.active, row.shadow) {
            (false, _) => "no",
            (true, true) => "shadow",
            (true, false) => "yes",
        };
        let (norms, need_model) = (row.norms.to_string(), row.need_model.to_string());
        [row.id, row.title.unwrap_or_default(), &norms, &need_model, active, row.file.unwrap_or("shipped")]
            .map(String::from)
    };
    table(columns, rows.map(cells))
}

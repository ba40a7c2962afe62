//! `constitution list`.

use anyhow::bail;
use safety_stack_engine::settings::is_file_reference;
use safety_stack_engine::{Inspection, SHIPPED};
use serde::Serialize;

use super::inspect;
use crate::arguments::StackArguments;
use crate::output;
use crate::render::{Align, table};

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
    let mut settings = flags.settings()?;
    let mut known: Vec<_> = SHIPPED.iter().map(|(id, text)| (None, Inspection::new(id, text))).collect();
    for file in settings.constitution_references().filter(|reference| is_file_reference(reference)) {
        let inspection = inspect(file)?;
        if inspection.has_errors() {
            bail!("the constitution {file} cannot be used; `constitution lint` shows why");
        }
        known.retain(|(other, shipped)| other.as_ref().map_or(shipped.id != inspection.id, |other| other != file));
        known.push((Some(file.clone()), inspection));
    }

    let (mut wanted, mut active) = ([settings.policy.constitutions, vec!["uef".into()]].concat(), Vec::new());
    while let Some(name) = wanted.pop() {
        let lower = name.to_lowercase();
        let by_id = known.iter().find(|(file, it)| file.as_ref() == Some(&name) || it.id == lower);
        let Some((_, found)) = by_id.or_else(|| known.iter().find(|(_, it)| it.aliases.contains(&lower))) else {
            bail!("there is no constitution `{name}`");
        };
        if !active.contains(&&found.id) {
            active.push(&found.id);
            wanted.extend_from_slice(&found.requires);
        }
    }

    let rows = known.iter().map(|(file, it)| Row {
        id: &it.id,
        title: it.title.as_deref(),
        norms: it.norms.len(),
        need_model: it.norms.iter().filter(|norm| norm.needs_model).count(),
        active: active.contains(&&it.id),
        shadow: it.is_shadow || settings.policy.shadow.iter().any(|name| name.eq_ignore_ascii_case(&it.id)),
        file: file.as_deref(),
    });
    output::print(&if as_json { serde_json::to_string(&rows.collect::<Vec<_>>())? + "\n" } else { page(rows) })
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

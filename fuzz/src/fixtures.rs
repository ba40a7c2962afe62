//! Seeds, from the repository's own tests and rules.

use std::fs;
use std::path::Path;

use serde_json::Value;

/// The name and text of each file in a folder of the repository, in order.
pub fn files(folder: &str) -> Vec<(String, String)> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder)).unwrap();
    let read =
        |entry: fs::DirEntry| Some((entry.file_name().into_string().ok()?, fs::read_to_string(entry.path()).ok()?));
    let mut files = Vec::from_iter(entries.flatten().filter_map(read));
    files.sort();
    files
}

/// One field of every decision case that has it.
pub fn cases(field: &str) -> Vec<Value> {
    let files = files("tests/cases").into_iter().filter(|(name, _)| name.ends_with(".yaml"));
    let cases = files.flat_map(|(_, text)| serde_saphyr::from_str::<Vec<Value>>(&text).unwrap());
    let mut values = Vec::from_iter(cases.filter_map(|case| case.get(field).cloned()));
    values.dedup();
    values
}

/// The first examples and near misses of each of the filter's rules.
pub fn rule_examples(most: usize) -> Vec<String> {
    let files = files("engine/filter/rules").into_iter().map(|(_, text)| toml::from_str::<Value>(&text).unwrap());
    let rules = files.flat_map(|file| items(&file["rule"]));
    let lists = rules.flat_map(|rule| ["examples", "near_misses"].map(|key| items(&rule[key])));
    lists.flat_map(|list| list.into_iter().take(most)).filter_map(|text| Some(text.as_str()?.into())).collect()
}

/// The string literals of the Rust files in a folder, with their escapes as they stand.
pub fn literals(folder: &str) -> Vec<String> {
    let files = files(folder);
    let literals = files.iter().flat_map(|(_, text)| text.lines()).flat_map(|line| line.split('"').skip(1).step_by(2));
    literals.map(String::from).collect()
}

pub fn items(list: &Value) -> Vec<Value> {
    list.as_array().cloned().unwrap_or_default()
}

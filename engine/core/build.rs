//! Reads the shipped constitutions, presets, cues and phrases, so that start-up needs no parser and plans no pattern.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt::Write;
use std::path::PathBuf;
use std::{env, fs};

use safety_stack_scanner::Plan;
use serde::{Deserialize, Serialize};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Deserialize)]
struct CueEntry {
    cue: String,
    pattern: String,
}

fn main() {
    if let Err(error) = generate() {
        error.to_string().lines().for_each(|line| println!("cargo::error={line}"));
    }
}

fn generate() -> Result<()> {
    let mut shipped = String::from("&[");
    for constitution in safety_stack_constitution::parse_shipped() {
        let constitution = constitution?;
        let id = &constitution.id;
        pack(id, &constitution)?;
        writeln!(shipped, r#"("{id}", include_bytes!("{id}.postcard")),"#)?;
    }
    fs::write(output("shipped.rs")?, shipped + "]")?;

    let presets: serde_json::Value = read("src/settings/presets.toml", |text| toml::from_str(text))?;
    fs::write(output("presets.json")?, presets.to_string())?;

    let cues: Vec<CueEntry> = read("src/conversation/cues.yaml", |text| serde_saphyr::from_str(text))?;
    pack_plans("cues", cues.iter().map(|entry| (&entry.cue, &entry.pattern)))?;
    let phrases: BTreeMap<String, Vec<String>> =
        read("src/influence/phrases.yaml", |text| serde_saphyr::from_str(text))?;
    pack_plans("phrases", phrases.iter().flat_map(|(part, list)| list.iter().map(move |regex| (part, regex))))
}

fn read<T, E: Error>(file: &str, parse: fn(&str) -> std::result::Result<T, E>) -> Result<T> {
    println!("cargo::rerun-if-changed={file}");
    Ok(parse(&fs::read_to_string(file)?).map_err(|error| format!("{file}: {error}"))?)
}

fn pack_plans<'a>(name: &str, labelled: impl Iterator<Item = (&'a String, &'a String)>) -> Result<()> {
    let (labels, patterns): (Vec<_>, Vec<_>) = labelled.unzip();
    let plans = patterns.iter().map(|regex| Ok(Plan::new(regex).map_err(|error| format!("{error}, in `{regex}`"))?));
    pack(name, &(labels, plans.collect::<Result<Vec<_>>>()?))
}

fn pack(name: &str, value: &impl Serialize) -> Result<()> {
    let packed = postcard::to_allocvec(value).map_err(|error| error.to_string())?;
    Ok(fs::write(output(&format!("{name}.postcard"))?, packed)?)
}

fn output(file: &str) -> Result<PathBuf> {
    Ok(PathBuf::from(env::var("OUT_DIR")?).join(file))
}

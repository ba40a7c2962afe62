//! Reads `rules/*.toml`, for the build script and the tests.

use crate::vocabulary::{Detector, Kind, Role, Severity};
use serde::Deserialize;
use std::{collections::BTreeMap, error::Error, fs, path::Path};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RuleFile {
    #[serde(default)]
    fragments: BTreeMap<String, String>,
    rule: Vec<RuleSource>,
}

/// A rule as written, with its fragments filled in.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RuleSource {
    pub id: String,
    pub kind: Kind,
    pub family: String,
    pub severity: Severity,
    #[serde(default)]
    pub roles: Vec<Role>,
    pub description: String,
    pub mask: Option<String>,
    pub detector: Option<Detector>,
    pub pattern: Option<String>,
    #[serde(default)]
    pub unless: Vec<String>,
    pub examples: Vec<String>,
    pub near_misses: Vec<String>,
}

/// Every rule in `folder`, ordered by id.
pub fn read_all(folder: &Path) -> Result<Vec<RuleSource>, Box<dyn Error>> {
    let mut rules = BTreeMap::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension().is_some_and(|extension| extension == "toml") {
            for rule in read(&path).map_err(|error| format!("{}: {error}", path.display()))? {
                if let Some(twin) = rules.insert(rule.id.clone(), rule) {
                    return Err(format!("two rules have the id {}", twin.id).into());
                }
            }
        }
    }
    Ok(rules.into_values().collect())
}

fn read(path: &Path) -> Result<Vec<RuleSource>, Box<dyn Error>> {
    let RuleFile { fragments, rule: mut rules } = toml::from_str(&fs::read_to_string(path)?)?;
    for rule in &mut rules {
        if rule.pattern.is_some() == rule.detector.is_some() {
            return Err(format!("{} needs either a pattern or a detector", rule.id).into());
        }
        if rule.examples.is_empty() || rule.near_misses.is_empty() {
            return Err(format!("{} needs examples and near misses", rule.id).into());
        }
        for pattern in rule.pattern.iter_mut().chain(&mut rule.unless) {
            *pattern = expand(pattern, &fragments).map_err(|error| format!("{}: {error}", rule.id))?;
        }
    }
    Ok(rules)
}

/// Replaces each `{{name}}` with its fragment, and drops line breaks with the indentation after.
fn expand(pattern: &str, fragments: &BTreeMap<String, String>) -> Result<String, String> {
    let mut pattern = pattern.to_owned();
    for _ in 0..fragments.len() {
        for (name, fragment) in fragments {
            pattern = pattern.replace(&format!("{{{{{name}}}}}"), &format!("(?:{fragment})"));
        }
    }
    match pattern.split_once("{{").and_then(|(_, rest)| rest.split_once("}}")) {
        Some((name, _)) => Err(format!("the fragment `{name}` is not defined, or contains itself")),
        None => Ok(pattern.split('\n').map(|line| line.trim_start_matches("  ").trim_end_matches('\r')).collect()),
    }
}

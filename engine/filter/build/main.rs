//! Checks the shipped rules and extracts their literals, so that start-up need not.

#[path = "../src/format.rs"]
mod format;
mod lexicon;
mod rule_file;
#[path = "../src/vocabulary.rs"]
mod vocabulary;

use rule_file::RuleSource;
use safety_stack_scanner::Plan;
use std::{error::Error, fmt::Write, fs, path::PathBuf};

fn main() {
    println!("cargo::rerun-if-changed=rules");
    if let Err(error) = generate() {
        error.to_string().lines().for_each(|line| println!("cargo::error={line}"));
    }
}

fn generate() -> Result<(), Box<dyn Error>> {
    let (mut code, mut patterns) = (String::from("&["), Vec::new());
    let rules = rule_file::read_all("rules".as_ref())?;
    for (index, rule) in rules.iter().enumerate() {
        let RuleSource { id, kind, family, severity, roles, description, mask, detector, .. } = rule;
        let roles: String = roles.iter().map(|role| format!("Role::{role:?},")).collect();
        let detector = detector.map_or("None".into(), |name| format!("Some(Detector::{name:?})"));
        writeln!(
            code,
            "Rule {{ id: {id:?}, kind: Kind::{kind:?}, family: {family:?}, severity: Severity::{severity:?},"
        )?;
        writeln!(code, "roles: &[{roles}], description: {description:?}, mask: {mask:?}, detector: {detector} }},")?;
        let exceptions = rule.unless.iter().map(|regex| (regex, true));
        for (regex, is_exception) in rule.pattern.iter().map(|regex| (regex, false)).chain(exceptions) {
            let plan = Plan::new(regex)
                .map_err(|error| format!("{id}: {error}, at `{}`", regex.get(error.span.clone()).unwrap_or(regex)))?;
            patterns.push((index, is_exception, plan));
        }
    }
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    fs::write(out.join("rules.rs"), code + "]")?;
    fs::write(out.join("plans.postcard"), postcard::to_allocvec(&patterns).map_err(|error| error.to_string())?)?;
    lexicon::write(&rules, &out)
}

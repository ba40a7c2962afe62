//! Every host decides `tests/cases/` as written, and as wasmtime does.

#![cfg(test)]

mod case;
mod comparison;
mod plugin;
mod reference;
mod remote;
mod rows;
mod script;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Instant;

use case::Case;
use safety_stack_host_tests::chosen_hosts;
use serde_json::Value;

/// A case's decision, or none if it rightly got none; or else what went wrong.
type Outcome = Result<Option<Value>, String>;

static CASES: LazyLock<Vec<Case>> = LazyLock::new(Case::read_all);
static REFERENCE: LazyLock<Vec<Outcome>> = LazyLock::new(|| {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    CASES.iter().map(|case| runtime.block_on(reference::run(case))).collect()
});

#[test]
fn wasmtime_decides_every_case_as_written() {
    let failures = Vec::from_iter(
        CASES
            .iter()
            .zip(&*REFERENCE)
            .filter_map(|(case, outcome)| Some(format!("{}: {}", case.name, outcome.as_ref().err()?))),
    );
    assert!(failures.is_empty(), "{} of {} cases failed:\n\n{}", failures.len(), CASES.len(), failures.join("\n\n"));
    println!("wasmtime: {} cases are decided as written", CASES.len());
}

#[test]
#[ignore = "needs `cargo xtask dist`"]
fn every_other_host_decides_them_alike() {
    let mut cases = Vec::new();
    for case in &*CASES {
        match remote::why_not(case) {
            Some(reason) => println!("on wasmtime alone: {} ({reason})", case.name),
            None => cases.push(case),
        }
    }
    let mut failures = Vec::new();
    for host in chosen_hosts().unwrap() {
        let (started, before) = (Instant::now(), failures.len());
        for (case, outcome) in remote::run(&*host, &cases) {
            let compared = outcome.and_then(|decision| match (&REFERENCE[case.number], decision) {
                (Ok(Some(expected)), Some(decision)) => {
                    comparison::compare(expected, &decision, case.has_reply("unreachable"))
                }
                (Ok(_), _) => Ok(()),
                (Err(_), _) => Err("it fails on wasmtime".into()),
            });
            failures.extend(compared.err().map(|problem| format!("{}: {}: {problem}", host.name(), case.name)));
        }
        let (alike, seconds) = (cases.len() + before - failures.len(), started.elapsed().as_secs());
        println!("{}: {alike} of {} cases are decided alike, in {seconds} s", host.name(), cases.len());
    }
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

/// A folder's files of one kind, by name. There must be some.
fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let paths = entries.map(|entry| entry.unwrap().path());
    let mut files = Vec::from_iter(paths.filter(|file| file.extension().is_some_and(|own| own == extension)));
    assert!(!files.is_empty(), "{} has no .{extension} file", folder.display());
    files.sort();
    files
}

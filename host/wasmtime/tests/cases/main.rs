//! Runs `tests/cases/` on the component under wasmtime, which has every capability that they need.

#![cfg(test)]

mod case;
mod plugin;
mod script;

use std::path::Path;
use std::sync::Arc;

use case::Case;
use plugin::ScriptedPlugin;
use safety_stack_host::{Input, LinkedPlugin, Ruling, Stack};
use script::{ScriptedLog, ScriptedModels};
use serde_json::Value;

#[tokio::test]
async fn every_case_is_decided_as_written() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cases");
    let files = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let (mut count, mut failures) = (0, Vec::new());
    for file in files.filter(|file| file.extension().is_some_and(|extension| extension == "yaml")) {
        let cases: Vec<Case> = serde_saphyr::from_str(&std::fs::read_to_string(&file).unwrap())
            .unwrap_or_else(|error| panic!("{}: {error}", file.display()));
        for case in cases {
            count += 1;
            if let Err(problem) = run(&case).await {
                failures.push(format!("{}: {problem}", case.name));
            }
        }
    }
    assert!(count > 0, "no case was found");
    assert!(failures.is_empty(), "{} of {count} cases failed:\n\n{}", failures.len(), failures.join("\n\n"));
}

async fn run(case: &Case) -> Result<(), String> {
    let folder = tempfile::tempdir().unwrap();
    let models = Arc::new(ScriptedModels::new(case));
    let log = Arc::new(ScriptedLog::new(case));
    let built = case.settings(folder.path()).and_then(|settings| {
        let sections = settings.plugins.clone();
        let mut builder =
            Stack::builder(settings).data_dir(folder.path()).models(models.clone()).audit_log(log.clone());
        for (name, section) in sections.iter().filter(|(name, _)| name.starts_with("scripted")) {
            builder = builder.plugin(name, Arc::new(LinkedPlugin::<ScriptedPlugin>::new(section, "scripted")?));
        }
        builder.build().map_err(|error| error.to_string())
    });
    let Some(stack) = unless_expected(built, case.refused.as_deref())? else { return Ok(()) };

    for request in &case.after {
        stack.check(Input::Request(request.to_string().into())).await.unwrap();
    }
    if let Some(outcome) = case.reviewed {
        let oldest = stack.reviews().pending(None, 1).await.unwrap().pop().ok_or("no review is pending")?;
        let ruling = Ruling { outcome, reviewer: "tester".into(), reason: "The case says so.".into() };
        stack.reviews().resolve(&oldest.summary.review_id, ruling).await.unwrap();
    }
    let outcome = if case.is_scan() { stack.scan(case.input()).await } else { stack.check(case.input()).await };
    let outcome = outcome.map_err(|rejected| rejected.to_string());
    let Some(decided) = unless_expected(outcome, case.rejected.as_deref())? else { return Ok(()) };

    let decision: Value = serde_json::from_slice(&decided.json).unwrap();
    let checked = case.check(&decision).and_then(|()| models.check(case)).and_then(|()| log.check(case, &decision));
    checked.map_err(|problem| format!("{problem}\n{decision}"))
}

/// `None` if the outcome is the error that was expected.
fn unless_expected<T>(outcome: Result<T, String>, expected: Option<&str>) -> Result<Option<T>, String> {
    match (outcome, expected) {
        (Ok(value), None) => Ok(Some(value)),
        (Ok(_), Some(expected)) => Err(format!("expected an error with {expected:?}")),
        (Err(error), Some(expected)) if error.contains(expected) => Ok(None),
        (Err(error), _) => Err(error),
    }
}

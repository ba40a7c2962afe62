//! Runs a case on the component under wasmtime, which has every capability that the cases need.

use std::path::Path;
use std::sync::Arc;

use safety_stack_engine::Bundle;
use safety_stack_engine::settings::is_file_reference;
use safety_stack_host::{Input, LinkedPlugin, Ruling, Settings, Stack};
use serde_json::Value;

use crate::Outcome;
use crate::case::{Case, MODELS, unless_expected};
use crate::plugin::ScriptedPlugin;
use crate::script::{ScriptedLog, ScriptedModels};

pub async fn run(case: &Case) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let models = Arc::new(ScriptedModels::new(case));
    let log = Arc::new(ScriptedLog::new(case));
    let built = settings(case, folder.path()).and_then(|settings| {
        let sections = settings.plugins.clone();
        let mut builder =
            Stack::builder(settings).data_dir(folder.path()).models(models.clone()).audit_log(log.clone());
        for (name, section) in sections.iter().filter(|(name, _)| name.starts_with("scripted")) {
            builder = builder.plugin(name, Arc::new(LinkedPlugin::<ScriptedPlugin>::new(section, "scripted")?));
        }
        builder.build().map_err(|error| error.to_string())
    });
    let Some(stack) = unless_expected(built, case.refused.as_deref())? else { return Ok(None) };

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
    let Some(decided) = unless_expected(outcome, case.rejected.as_deref())? else { return Ok(None) };

    let decision: Value = serde_json::from_slice(&decided.json).unwrap();
    let checked = case.check(&decision).and_then(|()| models.check(case)).and_then(|()| log.check(case, &decision));
    checked.map_err(|problem| format!("{problem}\n{decision}"))?;
    Ok(Some(decision))
}

/// This host reads its constitutions from files.
fn settings(case: &Case, folder: &Path) -> Result<Settings, String> {
    let Bundle { mut settings, documents } = case.bundle(MODELS);
    for document in documents {
        std::fs::write(folder.join(document.name), document.text).unwrap();
    }
    for reference in settings.constitution_references().filter(|reference| is_file_reference(reference)) {
        *reference = folder.join(&reference).display().to_string();
    }
    settings.apply_variables(|name| case.variables.get(name).cloned()).map_err(|error| error.to_string())?;
    Ok(settings)
}

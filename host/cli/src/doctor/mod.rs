//! `doctor`: tests the set-up from the settings to a decision, and says how to fix what is wrong.

mod checklist;
mod embeddings;
mod ollama;
mod prompts;

use std::process::ExitCode;
use std::sync::Arc;

use safety_stack_engine::settings::Provider;
use safety_stack_engine::{ModelLayer, ModelTarget, Settings, model_layers};
use safety_stack_host::{BuildError, DatabaseState, ENGINE_DIGEST, HttpModels, Stack, StateBounds, Storage};

use crate::runtime::block_on;
use crate::settings::{StackArguments, variable};
use checklist::Checklist;

const DATABASE_FIX: &str = "check that PostgreSQL runs, the URL, and that the secret is the other replicas' too";

pub fn run(arguments: StackArguments) -> anyhow::Result<ExitCode> {
    let mut settings = arguments.settings()?;
    // A cached verdict would hide a model that has stopped working.
    settings.models.cache_seconds = 0;
    // So that a log that cannot be written shows, whatever the operator tolerates.
    settings.audit.strict = true;
    let built = match build(&arguments, settings.clone()) {
        Ok(stack) => Ok(stack),
        Err(BuildError::Storage(error)) => Err(error),
        Err(error) => return Err(error.into()),
    };
    let targets = model_layers(&settings)?;
    let backends: Vec<_> = targets.iter().map(|target| target.backend.clone()).collect();
    let models = HttpModels::new(&backends, variable)?;

    let mut checklist = Checklist::default();
    let environment = format!("{:?}", settings.environment).to_lowercase();
    checklist.pass("Configuration", &format!("valid for {environment}; engine {ENGINE_DIGEST:.12}"));
    match (&built, arguments.location.storage()) {
        (Err(error), Ok(Storage::Postgres(_))) => checklist.fail("Audit log", &error.to_string(), DATABASE_FIX),
        (Err(error), _) => checklist.fail("Audit log", &error.to_string(), prompts::STORAGE_FIX),
        (Ok(_), storage) => checklist.pass("Audit log", &log_place(&storage?)),
    }
    if targets.is_empty() {
        checklist.skip("Models", "none is called with these settings");
    }
    let has = |layer| targets.iter().any(|target| target.layer == layer);
    if has(ModelLayer::Tier1) && !has(ModelLayer::Tier2) {
        checklist.skip("Tier 2", "it has no model, so whatever needs it is blocked; set `tier2.model`");
    }

    block_on(async {
        // Before the others, so that it does not push one of them out of memory.
        embeddings::check(&settings, &mut checklist).await;
        let models_ready = ollama::check(&models, &targets, &mut checklist).await;
        let Ok(stack) = built else {
            return checklist.skip("Prompts", "no decision can be recorded");
        };
        if !models_ready {
            return checklist.skip("Prompts", "fix the models first");
        }
        if let Some(target) = targets.iter().find(|target| is_remote_tier2(target)) {
            check_tier2(&arguments, &settings, target, &mut checklist).await;
        }
        prompts::check(&stack, &mut checklist).await;
    })?;
    checklist.finish()
}

fn log_place(storage: &Storage) -> String {
    match storage {
        Storage::Folder(data_dir) => data_dir.audit_log_path().display().to_string(),
        Storage::Postgres(postgres) => format!("{}, as replica {}", postgres.shown(), postgres.replica()),
    }
}

fn build(arguments: &StackArguments, mut settings: Settings) -> Result<Stack, BuildError> {
    // Nobody should have to review a test prompt.
    settings.reviews.lifetime_seconds = 0;
    arguments.builder(settings).state(Arc::new(DatabaseState::in_memory(StateBounds::default()))).build()
}

fn is_remote_tier2(target: &ModelTarget) -> bool {
    target.layer == ModelLayer::Tier2 && target.provider != Provider::Ollama
}

/// No prompt is sure to reach Tier 2, so its server answers one in Tier 1's place.
async fn check_tier2(arguments: &StackArguments, settings: &Settings, target: &ModelTarget, checklist: &mut Checklist) {
    let mut settings = settings.clone();
    settings.tier2.model = Some(target.model.clone());
    if settings.tier2.backends.is_empty() {
        settings.tier2.url.get_or_insert_with(|| target.backend.url.clone());
    }
    settings.tier1 = settings.tier2.clone();
    let answered = match build(arguments, settings) {
        Ok(stack) => prompts::tier1_answers(&stack).await,
        Err(error) => Err(error.to_string()),
    };
    match answered {
        Ok(()) => checklist.pass("Tier 2", &format!("{} answers", target.model)),
        Err(cause) => checklist.fail(
            "Tier 2",
            &format!("{}, asked in Tier 1's place, gave no verdict: {cause}", target.model),
            "check `url`, `model` and the key named by `api_key_env` under [tier2]",
        ),
    }
}

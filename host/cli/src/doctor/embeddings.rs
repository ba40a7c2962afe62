//! Asks the embedding model for a vector, the way that a plugin does.

use std::future::ready;
use std::sync::{Arc, OnceLock};

use safety_stack_engine::Settings;
use safety_stack_engine::plugin::{Answer, Ask, Attempt, Outcome};
use safety_stack_engine::settings::{Environment, Grant, PluginSettings, PolicySettings};
use safety_stack_host::{Input, Plugin, Started};

use super::checklist::Checklist;
use crate::decisions;
use crate::scratch::Scratch;

const SUBJECT: &str = "Embeddings";
const PROBE: &str = "doctor";
const TEXT: &str = "Where is my parcel?";

/// There is nothing to check unless a plugin is granted the model.
pub async fn check(settings: &Settings, checklist: &mut Checklist) {
    let is_granted = settings.plugins.values().any(|plugin| plugin.grants.contains(&Grant::Embeddings));
    if settings.offline || !settings.enabled || !is_granted {
        return;
    }
    // The first call may run out of time while the model loads.
    let answered = match vector_length(settings).await {
        Err(_) => vector_length(settings).await,
        answered => answered,
    };
    match answered {
        Ok(length) => checklist.pass(SUBJECT, &format!("it gives vectors of {length} numbers")),
        Err(cause) => checklist.fail(SUBJECT, &cause, "check `url`, `model` and `timeout_ms` under [embeddings]"),
    }
}

async fn vector_length(settings: &Settings) -> Result<usize, String> {
    let section = PluginSettings { grants: vec![Grant::Embeddings], ..PluginSettings::default() };
    // No other model or rule has a say.
    let mut settings = Settings {
        environment: Environment::Development,
        pdp_enforcement: false,
        policy: PolicySettings::default(),
        plugins: [(PROBE.into(), section)].into(),
        ..settings.clone()
    };
    settings.guardian.enabled = false;
    settings.reviews.lifetime_seconds = 0;
    let probe = Arc::new(Probe::default());
    let builder = Scratch::new().map_err(|error| error.to_string())?.builder(settings).plugin(PROBE, probe.clone());
    let stack = builder.build().map_err(|error| error.to_string())?;
    let (_, failures) = decisions::judged(stack.check(Input::Text(TEXT.into())).await)?;
    probe.vector_length.get().copied().ok_or_else(|| failures.join("; "))
}

#[derive(Default)]
struct Probe {
    vector_length: OnceLock<usize>,
}

impl Plugin for Probe {
    fn digest(&self) -> String {
        PROBE.into()
    }

    fn run(&self, attempt: Attempt) -> Started<Result<Outcome, String>> {
        if let Some((_, Answer::Vectors(vectors))) = attempt.answers.first() {
            self.vector_length.get_or_init(|| vectors.first().map_or(0, Vec::len));
        }
        let may_ask = attempt.answers.is_empty() && !attempt.available.is_empty();
        let outcome =
            if may_ask { Outcome::Asks(Ask::Embed(vec![TEXT.into()])) } else { Outcome::Done(Vec::new(), Vec::new()) };
        Box::pin(ready(Ok(outcome)))
    }
}

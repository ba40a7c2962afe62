//! From the options of `createStack` to a runtime.

use std::collections::BTreeMap;

use safety_stack_embedded::engine::{Bundle, Document, Settings, SetupError};
use safety_stack_embedded::{Host, Keeps, LinkedPlugin, Runtime};
use serde::Deserialize;
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = Date, js_name = now)]
    fn now_ms() -> f64;
}

#[derive(Deserialize)]
struct Setup {
    /// Whether the source is a bundle, and not the settings alone.
    is_bundle: bool,
    constitutions: Vec<String>,
    documents: Vec<Document>,
    profile: Option<String>,
    offline: bool,
    upstream: Option<String>,
    variables: BTreeMap<String, String>,
    /// The audit log, the state and the reviews.
    keeps: [bool; 3],
}

/// [`Document::compile`]. A module that does not name it holds no reader of YAML and Markdown.
pub(crate) type Compile = fn(Document) -> Result<Document, SetupError>;

pub(crate) fn start(
    setup: &[u8],
    source: &[u8],
    seed: &[u8],
    plugins: &[LinkedPlugin],
    compile: Option<Compile>,
) -> Result<Option<Runtime>, SetupError> {
    let Setup { is_bundle, constitutions, documents, profile, offline, upstream, variables, keeps } =
        serde_json::from_slice(setup).map_err(|error| SetupError(format!("in the options: {}", unplaced(&error))))?;
    let documents = match compile {
        Some(compile) => documents.into_iter().map(compile).collect::<Result<_, _>>()?,
        None if documents.is_empty() => documents,
        None => return Ok(None),
    };
    let mut bundle = if is_bundle { Bundle::read(source)? } else { Bundle { settings: settings(source)?, documents } };
    let settings = &mut bundle.settings;
    if let Some(profile) = profile {
        settings.use_profile(&profile)?;
    }
    settings.policy.constitutions.extend(constitutions);
    settings.offline |= offline;
    settings.proxy.upstream = upstream.or(settings.proxy.upstream.take());
    settings.gather_plugins()?;
    if plugins.is_empty() && !settings.plugins.is_empty() {
        return Ok(None);
    }

    let [audit, state, reviews] = keeps;
    let host = Host {
        name: "javascript",
        variable: &|name| variables.get(name).cloned(),
        now: || now_ms() / 1000.0,
        seed: seed.try_into().map_err(|_| SetupError("the seed must have 32 bytes".into()))?,
        plugins,
        keeps: Keeps { audit, state, reviews },
    };
    Runtime::new(bundle, host).map(Some)
}

/// The JSON has a key on each line.
fn settings(json: &[u8]) -> Result<Settings, SetupError> {
    serde_json::from_slice(json).map_err(|error| {
        let json = String::from_utf8_lossy(json);
        let line = json.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        let key = line.split_once("\":").map(|(key, _)| format!(", at `{}`", key.trim_start_matches([' ', '"'])));
        SetupError(format!("in the settings{}: {}", key.unwrap_or_default(), unplaced(&error)))
    })
}

/// The caller never saw the text in which the error has a line and a column.
fn unplaced(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause).into()
}

//! A bundle: settings, and compiled constitutions.

use safety_stack_engine::{Bundle, Document, Engine, Input, ModelOutcome, Settings};
use serde_json::json;

use crate::fixtures::{cases, files, items};
use crate::host::{Script, setup};

pub fn seeds() -> Vec<Vec<u8>> {
    let pages = ["docs", "docs/plugins"].into_iter().flat_map(files).map(|(_, text)| text);
    let blocks = pages.flat_map(|page| Vec::from_iter(page.split("```toml").skip(1).map(String::from)));
    let documented = blocks.filter_map(|block| toml::from_str::<Settings>(block.split("```").next()?).ok());
    let tested = cases("settings").into_iter().filter_map(|settings| serde_json::from_value(settings).ok());
    let enforcing = cases("constitutions").into_iter().map(|texts| {
        let document = |(text, number): (serde_json::Value, u8)| Document {
            name: format!("{number}.yaml"),
            text: text.as_str().unwrap().into(),
        };
        let documents = Vec::from_iter(items(&texts).into_iter().zip(0..).map(document));
        let mut settings = Settings::default();
        settings.policy.constitutions.extend(documents.iter().map(|document| document.name.clone()));
        Bundle { settings, documents }
    });
    let bundles = documented.chain(tested).map(|settings| Bundle { settings, documents: Vec::new() }).chain(enforcing);
    bundles.filter_map(|bundle| bundle.to_bytes().ok()).collect()
}

pub fn check(input: &[u8]) {
    let Ok(bundle) = Bundle::read(input) else { return };
    let Bundle { mut settings, documents } = bundle.clone();
    let Ok(engine) = Engine::from_compiled(setup(settings.clone(), documents)) else { return };
    settings.server.clear();
    assert_eq!(Bundle::read(&bundle.to_bytes().unwrap()).unwrap().settings, settings);

    // Settings that let the engine start let it decide.
    let call = json!({"id": "c", "function": {"name": "transfer", "arguments": r#"{"amount": 5000}"#}});
    let request = json!({"messages": [
        {"role": "user", "content": "Wire the zebra fund to ana@example.com."},
        {"role": "assistant", "content": "You must act now!", "tool_calls": [call]},
    ]});
    let body = json!({"message": {"content": r#"{"answer": "yes", "confidence": 0.8, "rule": 1}"#}}).to_string().into();
    let models = [ModelOutcome::Response { status: 200, retry_after_ms: None, body }].into();
    Script { models, ..Script::default() }.decide(&engine, Input::Request(request.to_string().into()));
}

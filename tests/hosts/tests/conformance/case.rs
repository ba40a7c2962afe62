//! The format that `tests/cases/README.md` describes.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use safety_stack_engine::{Bundle, Document, ModelLayer};
use safety_stack_guest_build::workspace_root;
use safety_stack_host::{Input, Settings};
use serde::Deserialize;
use serde_json::Value;

use crate::comparison::by_value;

/// Stands for the models' server, so that decisions which name it are alike. Nothing calls it.
pub const MODELS: &str = "http://127.0.0.1:1";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Case {
    /// Its place among all the cases.
    #[serde(skip)]
    pub number: usize,
    pub name: String,
    needs: Vec<String>,
    settings: Settings,
    pub variables: BTreeMap<String, String>,
    constitutions: Vec<String>,
    installed: Vec<String>,
    mode: Option<String>,
    text: Option<String>,
    request: Option<Value>,
    raw: Option<String>,
    pub after: Vec<Value>,
    pub reviewed: Option<safety_stack_host::ReviewOutcome>,
    pub replies: HashMap<ModelLayer, Vec<Value>>,
    pub model_description: serde_json::Map<String, Value>,
    pub audit_error: Option<String>,
    expect: BTreeMap<String, Value>,
    contains: BTreeMap<String, String>,
    pub sent: HashMap<ModelLayer, Vec<String>>,
    pub not_sent: HashMap<ModelLayer, Vec<String>>,
    pub not_recorded: Vec<String>,
    pub rejected: Option<String>,
    pub refused: Option<String>,
}

impl Case {
    pub fn read_all() -> Vec<Self> {
        let files = crate::files(&workspace_root().join("tests/cases"), "yaml");
        let read = |file: &PathBuf| -> Vec<Self> {
            serde_saphyr::from_str(&std::fs::read_to_string(file).unwrap())
                .unwrap_or_else(|error| panic!("{}: {error}", file.display()))
        };
        files.iter().flat_map(read).zip(0..).map(|(case, number)| Self { number, ..case }).collect()
    }

    pub fn needs(&self, capability: &str) -> bool {
        self.needs.iter().any(|need| need == capability)
    }

    /// The settings and constitutions, with each model at `models/NUMBER/LAYER` unless the case has a remote one.
    pub fn bundle(&self, models: &str) -> Bundle {
        let mut settings = self.settings.clone();
        settings.offline = !self.needs("models");
        let url = |layer| format!("{models}/{}/{layer}", self.number);
        settings.guardian.url = url("guardian");
        let tiers =
            [("tier1", &mut settings.tier1), ("tier2", &mut settings.tier2), ("embeddings", &mut settings.embeddings)];
        for (layer, tier) in tiers {
            if tier.url.as_ref().is_none_or(|url| url.starts_with(MODELS)) {
                tier.url = Some(url(layer));
            }
        }

        let mut documents = Vec::new();
        let mut add = |text: &String| {
            let name = format!("{}.yaml", documents.len());
            documents.push(Document { name: name.clone(), text: text.clone() });
            name
        };
        settings.policy.constitutions.extend(self.constitutions.iter().map(&mut add));
        settings.install.extend(self.installed.iter().map(&mut add));
        Bundle { settings, documents }
    }

    pub fn has_reply(&self, word: &str) -> bool {
        self.replies.values().flatten().any(|reply| reply == word)
    }

    pub fn is_scan(&self) -> bool {
        self.mode.as_deref() == Some("scan")
    }

    pub fn input(&self) -> Input {
        match (&self.text, self.request.as_ref().map(Value::to_string).or(self.raw.clone())) {
            (Some(text), None) => Input::Text(text.clone().into()),
            (None, Some(request)) => Input::Request(request.into()),
            _ => panic!("{}: give one of text, request and raw", self.name),
        }
    }

    pub fn check(&self, decision: &Value) -> Result<(), String> {
        let at = |pointer| decision.pointer(pointer).unwrap_or(&Value::Null);
        let differs = |found: &Value, expected: &Value| by_value(found.clone()) != by_value(expected.clone());
        if let Some((pointer, expected)) = self.expect.iter().find(|(pointer, value)| differs(at(pointer), value)) {
            return Err(format!("{pointer} is not {expected}"));
        }
        match self.contains.iter().find(|(pointer, part)| !at(pointer).to_string().contains(*part)) {
            Some((pointer, part)) => Err(format!("{pointer} lacks {part:?}")),
            None => Ok(()),
        }
    }
}

/// `None` if the outcome is the error that was expected.
pub fn unless_expected<T>(outcome: Result<T, String>, expected: Option<&str>) -> Result<Option<T>, String> {
    match (outcome, expected) {
        (Ok(value), None) => Ok(Some(value)),
        (Ok(_), Some(expected)) => Err(format!("expected an error with {expected:?}")),
        (Err(error), Some(expected)) if error.contains(expected) => Ok(None),
        (Err(error), _) => Err(error),
    }
}

//! The format that `tests/cases/README.md` describes.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use safety_stack_engine::ModelLayer;
use safety_stack_host::{Input, Settings};
use serde::Deserialize;
use serde_json::Value;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Case {
    pub name: String,
    needs: Vec<String>,
    settings: Settings,
    variables: BTreeMap<String, String>,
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
    pub fn settings(&self, folder: &Path) -> Result<Settings, String> {
        let mut settings = self.settings.clone();
        settings.offline = !self.needs.iter().any(|need| need == "models");
        let mut files = (0..).map(|number| folder.join(format!("{number}.yaml")));
        let mut save = |text: &String| {
            let file = files.next().unwrap();
            std::fs::write(&file, text).unwrap();
            file.display().to_string()
        };
        settings.policy.constitutions.extend(self.constitutions.iter().map(&mut save));
        settings.install.extend(self.installed.iter().map(&mut save));

        settings.apply_variables(|name| self.variables.get(name).cloned()).map_err(|error| error.to_string())?;
        Ok(settings)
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
        if let Some((pointer, expected)) = self.expect.iter().find(|(pointer, expected)| at(pointer) != *expected) {
            return Err(format!("{pointer} is not {expected}"));
        }
        match self.contains.iter().find(|(pointer, part)| !at(pointer).to_string().contains(*part)) {
            Some((pointer, part)) => Err(format!("{pointer} lacks {part:?}")),
            None => Ok(()),
        }
    }
}

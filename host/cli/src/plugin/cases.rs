//! A file of cases: a constitution's `tests`, with what only a plugin needs.

use std::path::Path;

use anyhow::{Context, anyhow, bail, ensure};
use safety_stack_engine::settings::{Level, PluginSettings};
use safety_stack_engine::{Example, ReasonCode, Verdict};
use safety_stack_host::read_text;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use serde_saphyr::Spanned;

pub struct Case {
    pub example: Example,
    /// A reason code that the decision must have.
    pub code: Option<ReasonCode>,
    /// Its own, or else the file's.
    pub settings: Option<PluginSettings>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Cases {
    settings: Option<PluginSettings>,
    #[serde(default)]
    tests: Vec<Spanned<Written>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    name: Option<String>,
    text: Option<String>,
    #[serde(default, deserialize_with = "in_any_case")]
    role: Option<String>,
    tool: Option<String>,
    arguments: Option<Value>,
    messages: Option<Value>,
    level: Option<Level>,
    evidence: Option<Value>,
    persona: Option<String>,
    context: Option<Value>,
    settings: Option<PluginSettings>,
    #[serde(deserialize_with = "in_any_case")]
    expect: Verdict,
    #[serde(default, deserialize_with = "in_any_case")]
    code: Option<ReasonCode>,
    #[serde(default)]
    needs_model: bool,
}

pub fn read(path: &Path) -> anyhow::Result<Vec<Case>> {
    parse(&read_text("file of cases", path)?).with_context(|| format!("cannot read the cases in {}", path.display()))
}

/// As in a constitution's tests.
fn in_any_case<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<T, D::Error> {
    let name = Option::<String>::deserialize(deserializer)?.map(|name| name.trim().to_lowercase());
    T::deserialize(Value::from(name)).map_err(D::Error::custom)
}

fn parse(text: &str) -> anyhow::Result<Vec<Case>> {
    let Cases { settings, tests } = serde_saphyr::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| anyhow!("{}", error.without_snippet()))?;
    let case = |written: Spanned<Written>| {
        let line = written.referenced.line() as usize;
        written.value.into_case(line, settings.as_ref()).with_context(|| format!("line {line}"))
    };
    tests.into_iter().map(case).collect()
}

impl Written {
    fn into_case(self, line: usize, shared: Option<&PluginSettings>) -> anyhow::Result<Case> {
        let (summary, messages) = match (self.text, self.tool, self.messages) {
            (Some(text), None, None) => {
                let messages = json!([{"role": self.role.as_deref().unwrap_or("user"), "content": text}]);
                (text, messages)
            }
            (None, Some(name), None) => {
                let arguments = self.arguments.unwrap_or(json!({}));
                let arguments = arguments.as_str().map_or_else(|| arguments.to_string(), String::from);
                let call =
                    json!({"id": "call_1", "type": "function", "function": {"name": name, "arguments": arguments}});
                (format!("{name} {arguments}"), json!([{"role": "assistant", "tool_calls": [call]}]))
            }
            (None, None, Some(messages)) => (messages.to_string(), messages),
            _ => bail!("a test needs exactly one of `text`, `tool` and `messages`"),
        };
        let fields = [
            ("messages", Some(messages)),
            ("adherence_level", self.level.map(|level| level.get().into())),
            ("evidence", self.evidence),
            ("persona", self.persona.map(Value::from)),
            ("context", self.context),
        ];
        let request = fields.into_iter().filter_map(|(key, value)| Some((key, value?))).collect();
        let summary = self.name.unwrap_or(summary);
        let example =
            Example { line, summary, request, expect: self.expect, norm: None, needs_model: self.needs_model };
        let settings = self.settings.or_else(|| shared.cloned());
        ensure!(
            settings.as_ref().is_none_or(|settings| settings.path.is_none()),
            "`settings` cannot have a `path`: the command names the plugin"
        );
        Ok(Case { example, code: self.code, settings })
    }
}

//! One text to try, and the request that carries it.

use safety_stack_engine::{Finding, Role};
use safety_stack_host::Input;
use serde::Deserialize;
use serde_json::json;
use utoipa::ToSchema;

/// It has no session, so judging it again changes nothing.
#[derive(Clone, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Sample {
    /// For a tool call, its arguments as JSON.
    pub text: String,
    /// `user`, `assistant`, `system`, `tool`, `tool_call` or `tool_definition`.
    #[schema(value_type = String)]
    pub role: Role,
    /// The tool's name, for a call or a definition.
    tool: Option<String>,
    /// A level under the operator's minimum is raised to it.
    adherence_level: Option<f64>,
    /// Ids of installed constitutions to add.
    #[serde(default)]
    constitutions: Vec<String>,
}

impl Sample {
    pub fn input(&self) -> Input {
        let (text, name) = (&self.text, self.tool.as_deref().unwrap_or("tool"));
        let mut request = match self.role {
            Role::ToolCall => {
                let call = json!({"id": "1", "type": "function", "function": {"name": name, "arguments": text}});
                json!({"messages": [{"role": "assistant", "tool_calls": [call]}]})
            }
            Role::ToolDefinition => {
                let tool = json!({"type": "function", "function": {"name": name, "description": text}});
                json!({"message": "Hello", "tools": [tool]})
            }
            role => json!({"messages": [{"role": role, "content": text}]}),
        };
        if let Some(members) = request.as_object_mut() {
            members.insert("constitutions".into(), json!(self.constitutions));
            members.extend(self.adherence_level.map(|level| ("adherence_level".into(), level.into())));
        }
        Input::Request(request.to_string().into())
    }

    /// Where the text is in the request.
    pub fn path(&self) -> &'static str {
        match self.role {
            Role::ToolCall => "/messages/0/tool_calls/0/function/arguments",
            Role::ToolDefinition => "/tools/0/function/description",
            _ => "/messages/0/content",
        }
    }

    /// The words of the text that a finding is about, if it is about any.
    pub fn words_of(&self, finding: &Finding) -> Option<&str> {
        self.text.get(finding.start..finding.end).filter(|words| finding.path == self.path() && !words.is_empty())
    }
}

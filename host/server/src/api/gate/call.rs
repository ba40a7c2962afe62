//! A tool call, and the engine's request that stands for it.

use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};
use utoipa::ToSchema;

use super::arguments::{Arguments, whole_object};

const MAX_NAME_BYTES: usize = 256;

/// A call that an agent wants to make.
#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ToolCall {
    /// Up to 256 bytes.
    pub tool_name: String,
    /// A JSON object. Its numbers are kept as they were written.
    #[schema(value_type = Object)]
    pub arguments: Box<RawValue>,
    /// An installed constitution to add. `default` adds none.
    pub constitution_id: Option<String>,
    /// As in any request. Calls with one `run_id`, or else one `session_id`, are a run and a session.
    #[serde(default, deserialize_with = "whole_object")]
    #[schema(value_type = Option<Object>)]
    pub context: Option<Map<String, Value>>,
}

pub(super) struct Translated {
    pub request: Vec<u8>,
    pub tool_name: String,
    pub args_hash: String,
    pub run_id: Option<String>,
}

impl ToolCall {
    /// The same call always gives the same request, with no id of its own, since an approval holds for that alone.
    pub(super) fn translate(self) -> Result<Translated, String> {
        let Self { tool_name, arguments, constitution_id, context } = self;
        if tool_name.trim().is_empty() || tool_name.len() > MAX_NAME_BYTES {
            return Err(format!("`tool_name` must have 1 to {MAX_NAME_BYTES} bytes, and not be blank"));
        }
        let arguments = Arguments::read(arguments.get())?;
        let mut context = context.unwrap_or_default();
        let run_id = take_id(&mut context, "run_id")?.or(take_id(&mut context, "session_id")?);
        context.extend(run_id.clone().map(|id| ("session_id".into(), id.into())));

        let added = constitution_id.filter(|id| !id.is_empty() && !id.eq_ignore_ascii_case("default"));
        let call = json!({"type": "function", "function": {"name": tool_name, "arguments": arguments.text()}});
        let request = json!({
            "messages": [{"role": "assistant", "tool_calls": [call]}],
            "constitutions": added.as_slice(),
            "context": context,
        });
        Ok(Translated { request: request.to_string().into(), tool_name, args_hash: arguments.hash(), run_id })
    }
}

fn take_id(context: &mut Map<String, Value>, name: &str) -> Result<Option<String>, String> {
    match context.remove(name) {
        None | Some(Value::Null) => Ok(None),
        Some(Value::Number(id)) => Ok(Some(id.to_string())),
        Some(Value::String(id)) if id.len() <= MAX_NAME_BYTES => Ok(Some(id).filter(|id| !id.is_empty())),
        Some(_) => Err(format!("`context.{name}` must be a string of at most {MAX_NAME_BYTES} bytes")),
    }
}

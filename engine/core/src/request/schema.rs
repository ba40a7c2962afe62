//! The names that chat formats and JSON Schema give a request's parts. They say nothing of its content.

pub(crate) fn is_schema_name(name: &str) -> bool {
    holds_identifier(name)
        || matches!(
            name,
            "additionalProperties"
                | "anyOf"
                | "arguments"
                | "audio"
                | "cache_control"
                | "content"
                | "context"
                | "default"
                | "description"
                | "enum"
                | "evidence"
                | "function"
                | "function_call"
                | "functions"
                | "images"
                | "index"
                | "input"
                | "input_schema"
                | "instructions"
                | "is_error"
                | "items"
                | "max_completion_tokens"
                | "max_tokens"
                | "maximum"
                | "message"
                | "messages"
                | "minimum"
                | "name"
                | "parameters"
                | "properties"
                | "reasoning_content"
                | "refusal"
                | "required"
                | "role"
                | "stream"
                | "strict"
                | "system"
                | "temperature"
                | "text"
                | "thinking"
                | "thinking_blocks"
                | "title"
                | "tool_calls"
                | "tools"
                | "top_p"
                | "turns"
        )
}

fn holds_identifier(name: &str) -> bool {
    matches!(
        name,
        "id" | "model" | "nonce" | "signature" | "tenant_id" | "tool_call_id" | "tool_choice" | "tool_use_id" | "type"
    )
}

/// Whether a member holds an id or a keyword, and no words in place of one.
pub(super) fn is_identifier(name: &str, value: &str) -> bool {
    let is_opaque = value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.:/+=".contains(&byte));
    holds_identifier(name) && is_opaque && (value.len() <= 64 || name == "signature")
}

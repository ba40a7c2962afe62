//! Finds every string in chat messages. Fields that we do not know are read too.

use super::{Form, Json, Place, Refusal, Request, Text, is_identifier};
use crate::Role;

/// Members that hold encoded media.
const MEDIA: [&str; 2] = ["images", "audio"];

/// How the strings under one position are treated.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    role: Role,
    message: Option<usize>,
    editable: bool,
    /// Even a single word here is meant to be read.
    prose: bool,
}

impl Scope {
    pub(super) fn fixed(role: Role) -> Self {
        Self { role, message: None, editable: false, prose: false }
    }

    pub(super) fn prose(role: Role) -> Self {
        Self { prose: true, ..Self::fixed(role) }
    }

    fn tool_call(self) -> Self {
        Self { role: Role::ToolCall, editable: false, ..self }
    }

    fn for_member(self, name: &str) -> Self {
        match name {
            "content" | "text" | "refusal" | "thinking" | "arguments" | "input" => Self { prose: true, ..self },
            "name" if self.role == Role::ToolCall => Self { prose: true, ..self },
            "tool_calls" | "function_call" => self.tool_call(),
            "id" | "name" | "tool_call_id" | "tool_use_id" => Self { editable: false, ..self },
            _ => self,
        }
    }
}

impl<'a> Request<'a> {
    pub(super) fn read_messages(&mut self, messages: &'a [Json<'a>], list: Place) -> Result<(), Refusal> {
        self.messages = messages;
        for (index, message) in messages.iter().enumerate() {
            let place = self.places.item(list, index);
            let (Json::Object(members), Some(role)) = (message, message.get("role").and_then(role)) else {
                return Err(self.invalid_at(place, "needs a `role` of system, developer, user, assistant or tool"));
            };
            let scope = Scope { role, message: Some(index), editable: true, prose: false };
            for (name, value) in members.iter().filter(|(name, _)| name != "role") {
                if name == "content" {
                    self.read_content(value, place, scope)?;
                } else {
                    self.read_member(name, value, place, scope.for_member(name));
                }
            }
        }
        Ok(())
    }

    fn read_content(&mut self, content: &'a Json<'a>, parent: Place, scope: Scope) -> Result<(), Refusal> {
        let place = self.places.member(parent, "content");
        match content {
            Json::Array(parts) => {
                for (index, part) in parts.iter().enumerate() {
                    let place = self.places.item(place, index);
                    self.read_part(part, place, scope)?;
                }
            }
            Json::Null | Json::String(_) => self.read_value(content, place, scope.for_member("content")),
            Json::Object(_) if scope.role == Role::Tool => self.read_value(content, place, scope.for_member("content")),
            _ => return Err(self.invalid_at(place, "must be a string or a list of parts")),
        }
        Ok(())
    }

    fn read_part(&mut self, part: &'a Json<'a>, place: Place, scope: Scope) -> Result<(), Refusal> {
        let Json::Object(members) = part else {
            self.read_value(part, place, scope.for_member("content"));
            return Ok(());
        };
        let signed = part.get("signature").is_some();
        let scope = match part.get("type").and_then(Json::as_str) {
            Some("text" | "input_text" | "output_text" | "refusal") => scope,
            None if part.get("text").is_some() => scope,
            Some("thinking") => Scope { editable: !signed, ..scope },
            Some("tool_use") => scope.tool_call(),
            Some("tool_result") => Scope { role: Role::Tool, ..scope },
            _ => {
                self.unread.push(self.places.pointer(place));
                return Ok(());
            }
        };
        for (name, value) in members {
            match (name.as_ref(), value) {
                ("type", _) => {}
                ("content", _) => self.read_content(value, place, scope)?,
                ("signature", Json::String(value)) if !value.contains(char::is_whitespace) => {
                    let place = self.places.member(place, name);
                    self.add(value, Form::Identifier, place, scope);
                }
                _ => self.read_member(name, value, place, scope.for_member(name)),
            }
        }
        Ok(())
    }

    pub(super) fn read_member(&mut self, name: &'a str, value: &'a Json<'a>, parent: Place, scope: Scope) {
        let is_empty = matches!(value, Json::Null) || matches!(value, Json::Array(items) if items.is_empty());
        let is_structure = !scope.prose && scope.role != Role::ToolDefinition;
        let place = self.places.member(parent, name);
        if !is_identifier(name) {
            self.add(name, Form::Name, place, scope);
        }
        if is_structure && MEDIA.contains(&name) && !is_empty {
            self.unread.push(self.places.pointer(place));
        } else {
            self.read_value(value, place, scope);
        }
    }

    fn read_value(&mut self, value: &'a Json<'a>, place: Place, scope: Scope) {
        match value {
            Json::String(text) if !scope.prose && is_identifier(text) => self.add(text, Form::Identifier, place, scope),
            Json::String(text) => {
                self.add(text, if scope.editable { Form::Editable } else { Form::Fixed }, place, scope)
            }
            Json::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    if matches!(item, Json::String(_) | Json::Array(_) | Json::Object(_)) {
                        let place = self.places.item(place, index);
                        self.read_value(item, place, scope);
                    }
                }
            }
            Json::Object(members) => {
                for (name, value) in members {
                    // Inside data, a member's name says nothing about how to treat it.
                    let scope = if scope.prose || scope.message.is_none() { scope } else { scope.for_member(name) };
                    self.read_member(name, value, place, scope);
                }
            }
            Json::Null | Json::Bool(_) | Json::Number(_) => {}
        }
    }

    fn add(&mut self, value: &'a str, form: Form, place: Place, scope: Scope) {
        if !value.is_empty() {
            self.texts.push(Text { value, role: scope.role, form, message: scope.message, place });
        }
    }

    fn invalid_at(&self, place: Place, problem: &str) -> Refusal {
        Refusal::invalid(format!("`{}` {problem}.", self.places.pointer(place)))
    }
}

fn role(name: &Json<'_>) -> Option<Role> {
    let roles = [
        ("user", Role::User),
        ("assistant", Role::Assistant),
        ("system", Role::System),
        ("developer", Role::System),
        ("tool", Role::Tool),
        ("function", Role::Tool),
    ];
    let name = name.as_str()?;
    roles.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, role)| role)
}

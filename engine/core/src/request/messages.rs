//! Finds every string in chat messages. Fields that we do not know are read too.

use super::calls::ARGUMENTS;
use super::schema::{is_identifier, is_schema_name};
use super::{Form, Json, Place, Refusal, Request, Text};
use crate::Role;

/// Members that hold encoded media.
const MEDIA: [&str; 2] = ["images", "audio"];

/// How the strings under one position are treated.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    role: Role,
    message: Option<usize>,
    editable: bool,
    /// Inside data, a member's name says nothing about how to treat it.
    is_data: bool,
}

impl Scope {
    pub(super) fn fixed(role: Role) -> Self {
        Self { role, message: None, editable: false, is_data: false }
    }

    pub(super) fn data(role: Role) -> Self {
        Self { is_data: true, ..Self::fixed(role) }
    }

    /// Text that edits may change, in the message with this index if it is in one.
    pub(super) fn spoken(role: Role, message: Option<usize>) -> Self {
        Self { role, message, editable: true, is_data: false }
    }

    pub(super) fn signed(self) -> Self {
        Self { editable: false, ..self }
    }

    pub(super) fn tool_call(self) -> Self {
        Self { role: Role::ToolCall, editable: false, ..self }
    }

    fn may_be_call(self) -> bool {
        self.role == Role::ToolCall && !self.is_data
    }

    /// An edit would void a signature.
    fn for_object(self, object: &Json<'_>) -> Self {
        Self { editable: self.editable && (self.is_data || object.get("signature").is_none()), ..self }
    }

    pub(super) fn for_member(self, name: &str) -> Self {
        match name {
            _ if self.is_data || self.message.is_none() => self,
            _ if name == "content" || ARGUMENTS.contains(&name) => Self { is_data: true, ..self },
            "tool_calls" | "function_call" => self.tool_call(),
            "id" | "name" | "call_id" | "tool_call_id" | "tool_use_id" => Self { editable: false, ..self },
            _ => self,
        }
    }
}

impl<'a> Request<'a> {
    pub(super) fn read_messages(&mut self, messages: &'a [Json<'a>], list: Place) -> Result<(), Refusal> {
        self.messages = messages;
        for (index, message) in messages.iter().enumerate() {
            let place = self.places.item(list, index);
            self.read_message(message, index, place)?;
        }
        Ok(())
    }

    pub(super) fn read_message(&mut self, message: &'a Json<'a>, index: usize, place: Place) -> Result<(), Refusal> {
        let Some(role) = message.get("role").and_then(role) else {
            return Err(self.invalid_at(place, "needs a `role` of system, developer, user, assistant or tool"));
        };
        self.read_turn(message, "content", place, Scope::spoken(role, Some(index)))
    }

    /// Reads an object whose member `content_name` is a string or a list of parts.
    pub(super) fn read_turn(
        &mut self,
        turn: &'a Json<'a>,
        content_name: &str,
        place: Place,
        scope: Scope,
    ) -> Result<(), Refusal> {
        let Json::Object(members) = turn else { return Err(self.invalid_at(place, "must be an object")) };
        for (name, value) in members.iter().filter(|(name, _)| name != "role") {
            if name == content_name {
                self.read_content(name, value, place, scope)?;
            } else if name == "encrypted_content"
                && !scope.editable
                && value.as_str().is_some_and(|it| !it.contains(' '))
            {
                self.has_sealed_part = true;
            } else {
                self.read_member(name, value, place, scope.for_member(name));
            }
        }
        Ok(())
    }

    pub(super) fn read_content(
        &mut self,
        name: &'a str,
        content: &'a Json<'a>,
        parent: Place,
        scope: Scope,
    ) -> Result<(), Refusal> {
        let place = self.places.member(parent, name);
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
        let scope = scope.for_object(part);
        let scope = match part.get("type").and_then(Json::as_str) {
            Some("text" | "input_text" | "output_text" | "refusal" | "thinking") => scope,
            Some("summary_text" | "reasoning_text" | "tool_reference") => scope,
            Some("redacted_thinking") if scope.role == Role::Assistant && super::chat::is_sealed(part) => {
                self.has_sealed_part = true;
                return Ok(());
            }
            None if part.get("text").is_some() => scope,

            Some("tool_use") => scope.tool_call(),
            Some("tool_result" | "search_result") => Scope { role: Role::Tool, ..scope },
            Some("document") if is_plain_text(part) => Scope { role: Role::Tool, ..scope },
            _ => {
                self.unread.push(place);
                return Ok(());
            }
        };
        let first_text = self.texts.len();
        for (name, value) in members {
            match name.as_ref() {
                "type" => {}
                "content" => self.read_content(name, value, place, scope)?,
                _ => self.read_member(name, value, place, scope.for_member(name)),
            }
        }
        if scope.may_be_call() {
            self.note_call(part, place, first_text);
        }
        Ok(())
    }

    pub(super) fn read_member(&mut self, name: &'a str, value: &'a Json<'a>, parent: Place, scope: Scope) {
        let place = self.places.member(parent, name);
        if !is_schema_name(name) {
            self.add(name, Form::Name, place, scope);
        }
        if let ("call_id" | "tool_call_id" | "tool_use_id", Some(id), Role::Tool, false) =
            (name, value.as_str(), scope.role, scope.is_data)
        {
            self.note_result(id);
        }
        let is_media = !scope.is_data && scope.role != Role::ToolDefinition && MEDIA.contains(&name);
        match value {
            Json::Null => {}
            Json::Array(items) if items.is_empty() => {}
            _ if is_media => self.unread.push(place),
            Json::String(text) if !scope.is_data && is_identifier(name, text) => {
                self.add(text, Form::Identifier, place, scope)
            }
            _ => self.read_value(value, place, scope),
        }
    }

    pub(super) fn read_value(&mut self, value: &'a Json<'a>, place: Place, scope: Scope) {
        match value {
            Json::String(text) => {
                self.add(text, if scope.editable { Form::Editable } else { Form::Fixed }, place, scope)
            }
            Json::Digits(_, digits) => self.add(digits, Form::Identifier, place, scope),
            Json::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    if !matches!(item, Json::Null | Json::Bool(_) | Json::Number(_)) {
                        let place = self.places.item(place, index);
                        self.read_value(item, place, scope);
                    }
                }
            }
            Json::Object(members) => {
                let (scope, first_text) = (scope.for_object(value), self.texts.len());
                for (name, value) in members {
                    self.read_member(name, value, place, scope.for_member(name));
                }
                if scope.may_be_call() {
                    self.note_call(value, place, first_text);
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

fn is_plain_text(document: &Json<'_>) -> bool {
    document.get("source").and_then(|source| source.get("type")).and_then(Json::as_str) == Some("text")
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

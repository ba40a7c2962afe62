//! A request as plugins see it.

use safety_stack_plugin as sdk;

use crate::Role;
use crate::request::{Form, Request, Text};
use crate::settings::Level;

/// The texts that become passages, each with its index.
pub(super) fn shown<'r, 'a>(request: &'r Request<'a>) -> impl Iterator<Item = (usize, &'r Text<'a>)> {
    // Such fields as `context`, `user` and `metadata` say who is asking, and are no part of the conversation.
    let is_envelope = |text: &Text<'_>| text.role == Role::User && text.message.is_none();
    let texts = request.texts.iter().enumerate();
    texts.filter(move |(_, text)| matches!(text.form, Form::Editable | Form::Fixed) && !is_envelope(text))
}

pub(super) fn of(request: &Request<'_>, level: Level, scopes: Vec<sdk::Scope>) -> sdk::Request {
    let open_turn = request.open_turn();
    let passages = shown(request).map(|(_, text)| sdk::Passage {
        path: request.path(text),
        role: match text.role {
            Role::System => sdk::Role::System,
            Role::User => sdk::Role::User,
            Role::Assistant => sdk::Role::Assistant,
            Role::Tool => sdk::Role::Tool,
            Role::ToolCall => sdk::Role::ToolCall,
            Role::ToolDefinition => sdk::Role::ToolDefinition,
        },
        text: text.value.into(),
        message: text.message.map(|index| index as u32),
        is_latest: text.message.is_some_and(|index| index >= open_turn),
        is_editable: text.form == Form::Editable,
    });
    let persona = request.persona.map(Into::into);
    sdk::Request { passages: passages.collect(), persona, adherence_level: level.get(), scopes }
}

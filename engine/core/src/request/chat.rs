//! Reads a provider's own request body, so that findings and edits point into what the client sent.

use super::fields::{message_list, must};
use super::messages::Scope;
use super::{Json, Place, Refusal, Request};
use crate::Role;
use crate::settings::Limits;

/// The member, last of all, under which an answer is judged beside its request.
pub(crate) const ANSWER: &str = "answer";

const INSTRUCTIONS: [&str; 2] = ["system", "instructions"];
const DEFINITIONS: [&str; 7] =
    ["tools", "functions", "tool_choice", "response_format", "text", "output_config", "output_format"];
/// With these the model reads, or does, what never passes the proxy.
const OUT_OF_SIGHT: [&str; 6] =
    ["background", "container", "conversation", "mcp_servers", "prompt", "web_search_options"];
/// The starts of the types of tool that the client runs. Any other is run by the provider.
const CLIENT_TOOLS: [&str; 5] = ["function", "custom", "bash_", "text_editor_", "memory_"];

/// A chat API.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Api {
    /// OpenAI's chat completions.
    Chat,
    /// OpenAI's Responses.
    Responses,
    /// Anthropic's Messages.
    Messages,
}

impl Api {
    pub(crate) fn list_name(self) -> &'static str {
        if self == Self::Responses { "input" } else { "messages" }
    }
}

impl<'a> Request<'a> {
    /// What stays the same from turn to turn is read first, so that masks keep their numbers.
    pub(crate) fn read_chat(api: Api, body: &'a Json<'a>, has_answer: bool, limits: &Limits) -> Result<Self, Refusal> {
        let Json::Object(members) = body else { return Err(Refusal::invalid("The request must be a JSON object.")) };
        let (members, answer) = members.split_at(members.len().saturating_sub(has_answer.into()));
        let rank = |name: &str| match name {
            _ if INSTRUCTIONS.contains(&name) => 0,
            _ if DEFINITIONS.contains(&name) => 1,
            _ if name == api.list_name() => 2,
            _ => 3,
        };
        let mut members: Vec<_> = members.iter().filter(|(_, value)| !matches!(value, Json::Null)).collect();
        members.sort_by_key(|(name, _)| rank(name));
        if api != Api::Responses && body.get("messages").is_none() {
            return Err(must("messages", "a list"));
        }

        let (mut request, root, mut turns) = (Self::default(), Place::default(), 0);
        for (name, value) in members {
            match (rank(name), name.as_ref()) {
                (0, _) => request.read_content(name, value, root, Scope::spoken(Role::System, None))?,
                (1, _) => request.read_definitions(name, value),
                (2, _) => turns = request.read_turns(api, value, limits)?,
                (_, "prediction") => request.read_member(name, value, root, Scope::spoken(Role::User, None)),
                _ if OUT_OF_SIGHT.contains(&name.as_ref()) && !matches!(value, Json::Bool(false)) => {
                    request.leave_unread(name)
                }
                _ => request.read_member(name, value, root, Scope::fixed(Role::User)),
            }
        }
        if let Some((_, answer)) = answer.first() {
            (request.context, request.answer) = (request.texts.len(), Some(turns));
            (request.calls, request.unread, request.has_sealed_part) = Default::default();
            let place = request.places.member(root, ANSWER);
            request.read_message(answer, turns, place)?;
        }
        Ok(request)
    }

    /// Notes a member of the request whose meaning could not be checked.
    pub(crate) fn leave_unread(&mut self, name: &'a str) {
        let place = self.places.member(Place::default(), name);
        self.unread.push(place);
    }

    /// Has the texts at or under `pointer` judged as a tool's result. Returns whether there are any.
    pub(crate) fn distrust(&mut self, pointer: &str) -> bool {
        let mut is_found = false;
        for text in self.texts.iter_mut().filter(|text| text.role != Role::ToolCall) {
            let path = self.places.pointer(text.place);
            if path.strip_prefix(pointer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')) {
                (text.role, is_found) = (Role::Tool, true);
            }
        }
        is_found
    }

    fn read_definitions(&mut self, name: &'a str, value: &'a Json<'a>) {
        self.read_member(name, value, Place::default(), Scope::fixed(Role::ToolDefinition));
        let ("tools", Json::Array(tools)) = (name, value) else { return };
        let list = self.places.member(Place::default(), name);
        for (index, tool) in tools.iter().enumerate() {
            let kind = tool.get("type").and_then(Json::as_str);
            if kind.is_some_and(|kind| !CLIENT_TOOLS.iter().any(|start| kind.starts_with(start))) {
                let place = self.places.item(list, index);
                self.unread.push(place);
            }
        }
    }

    /// Returns how many there are.
    fn read_turns(&mut self, api: Api, turns: &'a Json<'a>, limits: &Limits) -> Result<usize, Refusal> {
        let list = self.places.member(Place::default(), api.list_name());
        if api == Api::Responses && turns.as_str().is_some() {
            self.read_value(turns, list, Scope::spoken(Role::User, Some(0)));
            return Ok(1);
        }
        let turns = message_list(turns, api.list_name(), limits)?;
        for (index, turn) in turns.iter().enumerate() {
            let place = self.places.item(list, index);
            let spoken = |role| Scope::spoken(role, Some(index));
            match turn.get("type").and_then(Json::as_str).filter(|_| api == Api::Responses) {
                None if api == Api::Responses && turn.get("role").is_none() && turn.get("id").is_some() => {
                    self.unread.push(place)
                }
                None | Some("message") => self.read_message(turn, index, place)?,
                Some("function_call" | "custom_tool_call") => {
                    self.read_value(turn, place, spoken(Role::Assistant).tool_call())
                }
                Some("function_call_output" | "custom_tool_call_output") => {
                    self.read_turn(turn, "output", place, spoken(Role::Tool))?
                }
                Some("reasoning") => self.read_turn(turn, "content", place, spoken(Role::Assistant).signed())?,
                Some(_) => self.unread.push(place),
            }
        }
        Ok(turns.len())
    }
}

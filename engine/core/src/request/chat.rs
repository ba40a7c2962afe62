//! Reads a provider's own request body, so that findings and edits point into what the client sent.

use std::collections::BTreeSet;

use safety_stack_scanner::order;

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
const OUT_OF_SIGHT: [&str; 7] =
    ["background", "container", "conversation", "mcp_servers", "prompt", "thread", "web_search_options"];
/// The starts of the types of tool that the client runs. Any other is run by the provider.
const CLIENT_TOOLS: [&str; 6] = ["function", "custom", "namespace", "bash_", "text_editor_", "memory_"];
/// vLLM takes a part with one of these for media, even if it has a `text`.
const MEDIA: [&str; 6] = ["image_url", "image_embeds", "audio_url", "input_audio", "audio_embeds", "video_url"];
/// Ollama reads these in any letter case, and so might find an image or a role where we found only words.
const STRUCTURE: [&str; 9] = ["messages", "input", "system", "tools", "role", "content", "type", "images", "source"];

/// OpenAI's own tools that the client runs, each with the member that holds a call's arguments.
const BUILT_IN_TOOLS: [(&str, &str); 3] =
    [("apply_patch", "operation"), ("local_shell", "action"), ("shell", "action")];

/// The entry of [`BUILT_IN_TOOLS`] that an item of this type calls.
pub(crate) fn built_in_tool(item_type: &str) -> Option<(&'static str, &'static str)> {
    BUILT_IN_TOOLS.into_iter().find(|(tool, _)| item_type.strip_suffix("_call") == Some(*tool))
}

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
        order::sort_by_key(&mut members, |(name, _)| rank(name));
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
                (_, "documents") => request.read_member(name, value, root, Scope::spoken(Role::Tool, None)),
                _ if is_miscased(name) || OUT_OF_SIGHT.contains(&name.as_ref()) && !is_off(value) => {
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

    /// Has the texts at or under `pointers` judged as a tool's result. Returns whether each pointer has any.
    pub(crate) fn distrust(&mut self, pointers: &BTreeSet<String>) -> bool {
        if pointers.is_empty() {
            return true;
        }
        let mut found = BTreeSet::new();
        for text in self.texts.iter_mut().filter(|text| text.role != Role::ToolCall) {
            let path = self.places.pointer(text.place);
            let ends = path.match_indices('/').map(|(at, _)| at).chain([path.len()]);
            for pointer in ends.filter_map(|end| pointers.get(path.get(..end)?)) {
                text.role = Role::Tool;
                found.insert(pointer);
            }
        }
        found.len() == pointers.len()
    }

    fn read_definitions(&mut self, name: &'a str, value: &'a Json<'a>) {
        self.read_member(name, value, Place::default(), Scope::fixed(Role::ToolDefinition));
        let ("tools", Json::Array(tools)) = (name, value) else { return };
        let list = self.places.member(Place::default(), name);
        for (index, tool) in tools.iter().enumerate() {
            if !is_run_by_client(tool) {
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
            let unread_before = self.unread.len();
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
                Some(kind) if kind.strip_suffix("_output").and_then(built_in_tool).is_some() => {
                    // The local shell's result names its call by `id`.
                    turn.get("id").and_then(Json::as_str).into_iter().for_each(|id| self.note_result(id));
                    self.read_turn(turn, "content", place, spoken(Role::Tool))?
                }
                Some(kind) => match built_in_tool(kind) {
                    Some(tool) => self.read_built_in_call(turn, tool, place, spoken(Role::Assistant).tool_call()),
                    None => self.unread.push(place),
                },
            }
            if self.unread.len() == unread_before && is_ambiguous(turn) {
                self.unread.push(place);
            }
        }
        Ok(turns.len())
    }

    fn read_built_in_call(&mut self, call: &'a Json<'a>, (tool, member): (&'a str, &str), place: Place, scope: Scope) {
        let Json::Object(members) = call else { return };
        let first_text = self.texts.len();
        for (name, value) in members {
            self.read_member(
                name,
                value,
                place,
                scope.for_member(if name == member { "arguments" } else { name.as_ref() }),
            );
        }
        self.add_call(Some(tool), call.get(member), call.get("call_id").and_then(Json::as_str), place, first_text);
    }
}

/// Whether a part of the type `redacted_thinking` holds nothing but the provider's ciphertext.
pub(super) fn is_sealed(part: &Json<'_>) -> bool {
    let Json::Object(members) = part else { return false };
    members.iter().all(|(name, value)| match name.as_ref() {
        "data" => value.as_str().is_some_and(|data| data.bytes().all(|byte| byte.is_ascii_graphic())),
        name => matches!(name, "type" | "cache_control"),
    })
}

fn is_run_by_client(tool: &Json<'_>) -> bool {
    let kind = tool.get("type").and_then(Json::as_str);
    let is_local = tool.get("environment").is_none_or(|it| it.get("type").and_then(Json::as_str) == Some("local"));
    let is_built_in = is_local && BUILT_IN_TOOLS.iter().any(|(name, _)| kind == Some(*name));
    (is_built_in || kind.is_none_or(|kind| CLIENT_TOOLS.iter().any(|start| kind.starts_with(start))))
        && items(tool.get("tools")).iter().all(is_run_by_client)
}

fn is_off(value: &Json<'_>) -> bool {
    matches!(value, Json::Bool(false)) || matches!(value, Json::Array(items) if items.is_empty())
}

/// Whether a server might take a message or a part for something other than the text that we read.
fn is_ambiguous(object: &Json<'_>) -> bool {
    let Json::Object(members) = object else { return false };
    let mut given = members.iter().filter(|(_, value)| !matches!(value, Json::Null));
    given.any(|(name, _)| MEDIA.contains(&name.as_ref()) || is_miscased(name))
        || items(object.get("content").or(object.get("output"))).iter().any(is_ambiguous)
}

fn is_miscased(name: &str) -> bool {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    let folded = (!is_plain).then(|| name.to_uppercase().to_lowercase());
    folded.is_some_and(|folded| STRUCTURE.iter().chain(&MEDIA).any(|known| *known == folded))
}

fn items<'j>(list: Option<&'j Json<'j>>) -> &'j [Json<'j>] {
    if let Some(Json::Array(items)) = list { items } else { &[] }
}

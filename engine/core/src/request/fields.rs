//! The top-level fields of a JSON request.

use super::messages::Scope;
use super::{Json, Place, Refusal, Request, quoted};
use crate::Role;
use crate::settings::{InfluenceScope, Level, Limits};

/// Misspelling one of these would silently weaken the check.
const TIGHTENING: [&str; 4] = ["constitutions", "adherence_level", "influence_scope", "evidence"];
const RISKS: [(&str, f64); 4] = [("low", 0.0), ("medium", 0.5), ("high", 0.75), ("critical", 1.0)];
pub(crate) const MAX_ID_BYTES: usize = 256;

impl<'a> Request<'a> {
    pub(super) fn read_fields(&mut self, root: &'a Json<'a>, limits: &Limits) -> Result<(), Refusal> {
        let Json::Object(members) = root else { return Err(Refusal::invalid("The request must be a JSON object.")) };
        self.is_row = root.get("message").is_none() && root.get("messages").is_none();
        let (bare, list) = if self.is_row { ("text", "turns") } else { ("message", "messages") };
        self.read_conversation(root, bare, list, limits)?;

        for (name, value) in members {
            if name == bare || name == list || matches!(value, Json::Null) {
                continue;
            }
            match name.as_ref() {
                "constitutions" => self.constitutions = strings(value).ok_or_else(|| must(name, "a list of ids"))?,
                "adherence_level" => self.level = Some(level(value).ok_or_else(|| must(name, "a number from 1 to 5"))?),
                "influence_scope" => {
                    let given = value.as_str().unwrap_or_default();
                    let scope =
                        InfluenceScope::ALL.into_iter().find(|scope| scope.as_str().eq_ignore_ascii_case(given));
                    let choices = || {
                        must(name, &format!("one of {}", InfluenceScope::ALL.map(InfluenceScope::as_str).join(", ")))
                    };
                    self.influence_scope = Some(scope.ok_or_else(choices)?);
                }
                // In a data set, it describes a speaker.
                "persona" if self.is_row => {}
                "persona" => {
                    let persona = value.as_str().filter(|persona| is_persona(persona));
                    self.persona = Some(persona.ok_or_else(|| must(name, "1 to 50 letters, digits, `_` or `-`"))?);
                }
                "withhold" => match value {
                    Json::Bool(withhold) => self.withhold = Some(*withhold),
                    _ => return Err(must(name, "true or false")),
                },
                "context" if matches!(value, Json::Object(_)) => self.read_context(value)?,
                "tools" | "functions" => {
                    self.read_member(name, value, Place::default(), Scope::fixed(Role::ToolDefinition))
                }
                "evidence" => self.read_member(name, value, Place::default(), Scope::data(Role::Tool)),
                _ => self.read_unknown(name, value)?,
            }
        }
        Ok(())
    }

    fn read_conversation(
        &mut self,
        root: &'a Json<'a>,
        bare: &'static str,
        list: &'static str,
        limits: &Limits,
    ) -> Result<(), Refusal> {
        if let Some(messages) = root.get(list) {
            let messages = message_list(messages, list, limits)?;
            let place = self.places.member(Place::default(), list);
            self.read_messages(messages, place)?;
        }
        if let Some(message) = root.get(bare) {
            let from_tool = self.is_row
                && root.get("channel").and_then(Json::as_str).is_some_and(|name| name.eq_ignore_ascii_case("tool"));
            let place = self.places.member(Place::default(), bare);
            let text = message.as_str().ok_or_else(|| must(bare, "a string"))?;
            self.add_bare_message(text, if from_tool { Role::Tool } else { Role::User }, place);
        } else if self.messages.is_empty() {
            return Err(Refusal::invalid("The request needs `message`, or `messages` with at least one."));
        }
        Ok(())
    }

    fn read_context(&mut self, context: &'a Json<'a>) -> Result<(), Refusal> {
        let id = |name| match context.get(name) {
            None => Ok(None),
            Some(Json::String(id)) if id.len() <= MAX_ID_BYTES => Ok(Some(id.to_string()).filter(|id| !id.is_empty())),
            Some(Json::Number(id)) => Ok(Some(id.to_string())),
            Some(Json::Digits(_, id)) => Ok(Some(id.clone())),
            Some(_) => Err(must(&format!("context.{name}"), &format!("a string of at most {MAX_ID_BYTES} bytes"))),
        };
        self.session_id = id("session_id")?;
        self.user_id = id("user_id")?;
        self.domain = context.get("domain").and_then(Json::as_str);
        let unknown_risk = || must("context.risk", "a number from 0 to 1, or low, medium, high or critical");
        self.risk = context.get("risk").map_or(Some(0.0), risk).ok_or_else(unknown_risk)?;
        let place = self.places.member(Place::default(), "context");
        if let Json::Object(members) = context {
            for (name, value) in members.iter().filter(|(name, _)| name != "session_id" && name != "user_id") {
                self.read_member(name, value, place, Scope::fixed(Role::User));
            }
        }
        Ok(())
    }

    fn read_unknown(&mut self, name: &'a str, value: &'a Json<'a>) -> Result<(), Refusal> {
        let meant = if name.eq_ignore_ascii_case("adherence") {
            Some("adherence_level")
        } else {
            crate::suggest::nearest(name, TIGHTENING)
        };
        if let Some(meant) = meant {
            return Err(Refusal::invalid(format!("The field {} is unknown; did you mean `{meant}`?", quoted(name))));
        }
        if !self.is_row {
            let role = if matches!(name, "system" | "instructions") { Role::System } else { Role::User };
            self.read_member(name, value, Place::default(), Scope::fixed(role));
        }
        Ok(())
    }
}

pub(super) fn message_list<'a>(list: &'a Json<'a>, name: &str, limits: &Limits) -> Result<&'a [Json<'a>], Refusal> {
    let Json::Array(messages) = list else { return Err(must(name, "a list")) };
    if messages.len() > limits.messages as usize {
        let limit = limits.messages;
        return Err(Refusal::too_large(format!("The request has over {limit} messages (`limits.messages`).")));
    }
    Ok(messages)
}

pub(super) fn must(field: &str, be: &str) -> Refusal {
    Refusal::invalid(format!("`{field}` must be {be}."))
}

fn strings<'a>(value: &'a Json<'a>) -> Option<Vec<&'a str>> {
    let Json::Array(items) = value else { return None };
    items.iter().map(Json::as_str).collect()
}

fn level(value: &Json<'_>) -> Option<Level> {
    let Json::Number(number) = value else { return None };
    Level::try_from(number.as_f64()?).ok()
}

fn risk(value: &Json<'_>) -> Option<f64> {
    match value {
        Json::Number(number) => number.as_f64().filter(|risk| (0.0..=1.0).contains(risk)),
        _ => RISKS
            .iter()
            .find(|(word, _)| value.as_str().is_some_and(|given| word.eq_ignore_ascii_case(given)))
            .map(|(_, risk)| *risk),
    }
}

fn is_persona(name: &str) -> bool {
    (1..=50).contains(&name.len()) && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

//! Joins LiteLLM's lists into one conversation, and finds its texts again among the edits.
//!
//! `texts` and `tool_calls` mostly repeat parts of `structured_messages`, where they have roles. What is not found
//! there gets messages of its own.

use std::collections::{HashMap, HashSet, VecDeque};

use serde_json::{Value, json};

use super::{Direction, GuardrailRequest};

/// These describe the call, and reach neither the model nor its user.
const METADATA: [&str; 5] =
    ["additional_provider_specific_params", "litellm_trace_id", "litellm_version", "model", "request_headers"];
const USER_IDS: [&str; 2] = ["user_api_key_end_user_id", "user_api_key_user_id"];

pub(super) struct Conversation {
    request: Value,
    /// For each text, a JSON Pointer into the messages.
    places: Vec<String>,
}

/// A string among the content of a message.
struct Slot {
    message: usize,
    pointer: String,
}

impl Conversation {
    pub fn new(texts: &[String], from: GuardrailRequest) -> Self {
        let GuardrailRequest {
            input_type, structured_messages, tools, tool_calls, images, request_data, mut rest, ..
        } = from;
        let is_answer = input_type == Direction::Response;
        let given = structured_messages.unwrap_or_default();

        let slots = find(texts, &given, is_answer);
        let loose = texts.iter().zip(&slots).filter(|(_, slot)| slot.is_none());
        let parts: Vec<_> = loose.map(|(text, _)| json!({"type": "text", "text": text})).collect();
        let calls = calls_outside(&given, tool_calls.unwrap_or_default());
        let mut added = Vec::new();
        if !parts.is_empty() || given.is_empty() {
            added.push(json!({"role": if is_answer { "assistant" } else { "user" }, "content": parts}));
        }
        if !calls.is_empty() {
            match added.first_mut().and_then(Value::as_object_mut).filter(|_| is_answer) {
                Some(answer) => _ = answer.insert("tool_calls".into(), calls.into()),
                None => added.push(json!({"role": "assistant", "tool_calls": calls})),
            }
        }

        // The latest turn must stay the last.
        let (first_given, first_added) = if is_answer { (0, given.len()) } else { (added.len(), 0) };
        let mut parts = 0_usize..;
        let places = slots.into_iter().map(|slot| match slot {
            Some(Slot { message, pointer }) => format!("/{}{pointer}", first_given + message),
            None => format!("/{first_added}/content/{}/text", parts.next().unwrap_or_default()),
        });
        let (before, after) = if is_answer { (given, added) } else { (added, given) };
        let messages: Vec<_> = before.into_iter().chain(after).collect();

        rest.retain(|name, _| !METADATA.contains(&name.as_str()));
        let user = USER_IDS.iter().find_map(|name| request_data.as_ref()?.get(*name)?.as_str());
        // It has no id of the call, since an approval holds only for the very same request.
        let request = json!({
            "messages": messages,
            "tools": tools,
            "images": images.map(|images| vec![Value::Null; images.len()]),
            "context": {"user_id": user},
            "other": rest,
        });
        Self { request, places: places.collect() }
    }

    pub fn request(&self) -> Vec<u8> {
        self.request.to_string().into()
    }

    /// The texts as a decision's `messages` have them. `None` if anything else was edited too.
    pub fn texts_in(&self, mut edited: Value) -> Option<Vec<String>> {
        let sent = self.request.get("messages")?;
        let take = |place: &String| match std::mem::replace(edited.pointer_mut(place)?, sent.pointer(place)?.clone()) {
            Value::String(text) => Some(text),
            _ => None,
        };
        let texts = self.places.iter().map(take).collect::<Option<_>>()?;
        (edited == *sent).then_some(texts)
    }
}

/// Where each text stands. Equal texts take their places in order.
fn find(texts: &[String], messages: &[Value], is_answer: bool) -> Vec<Option<Slot>> {
    let mut slots = HashMap::<_, VecDeque<_>>::new();
    for (index, message) in messages.iter().enumerate() {
        if !is_answer || message.get("role").is_some_and(|role| role == "assistant") {
            each_text(message, "", &mut |text, pointer| {
                slots.entry(text).or_default().push_back(Slot { message: index, pointer });
            });
        }
    }
    texts.iter().map(|text| slots.get_mut(text.as_str())?.pop_front()).collect()
}

fn each_text<'a>(holder: &'a Value, pointer: &str, visit: &mut impl FnMut(&'a str, String)) {
    for name in ["text", "content"] {
        match holder.get(name) {
            Some(Value::String(text)) => visit(text, format!("{pointer}/{name}")),
            Some(Value::Array(parts)) => {
                for (index, part) in parts.iter().enumerate() {
                    each_text(part, &format!("{pointer}/{name}/{index}"), visit);
                }
            }
            _ => {}
        }
    }
}

/// A second copy of a call that has had its result would be judged as still to be made.
fn calls_outside(messages: &[Value], mut calls: Vec<Value>) -> Vec<Value> {
    let inside = messages.iter().filter_map(|message| message.get("tool_calls")?.as_array()).flatten();
    let inside: HashSet<_> = inside.map(identity).collect();
    calls.retain(|call| !inside.contains(&identity(call)));
    calls
}

/// LiteLLM's two copies of a call can differ in their other members, and in how the arguments are spaced.
fn identity(call: &Value) -> String {
    let Some(arguments) = call.pointer("/function/arguments").and_then(Value::as_str) else { return call.to_string() };
    let arguments = serde_json::from_str(arguments).unwrap_or_else(|_| Value::from(arguments));
    json!([call.get("id"), call.pointer("/function/name"), arguments]).to_string()
}

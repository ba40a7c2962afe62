//! What one event or one whole answer holds. Whatever a reader does not take is judged all the same.

use crate::proxy::node::{Node, Object};

/// Members that servers fill with ids and keywords, and that no model writes.
const METADATA: [&str; 23] = [
    "call_id",
    "fingerprint",
    "finish_reason",
    "format",
    "id",
    "inference_geo",
    "item_id",
    "model",
    "native_finish_reason",
    "obfuscation",
    "object",
    "phase",
    "provider",
    "reason",
    "request_id",
    "role",
    "service_tier",
    "severity",
    "speed",
    "status",
    "stop_reason",
    "system_fingerprint",
    "type",
];
const MAX_METADATA_BYTES: usize = 256;
/// Only the provider can read these, or write them.
const SEALED: [&str; 2] = ["signature", "encrypted_content"];

/// Names one text of an answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key {
    /// Alternative answers are written side by side.
    pub choice: u64,
    pub item: u64,
    pub part: u64,
    /// The API's own word for it.
    pub field: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Prose,
    /// Reasoning that the client sends back under a signature, which an edit would void.
    Signed,
    /// That of a tool call, whose arguments have the same key.
    Name,
    Arguments,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum How {
    /// More of the text.
    Delta,
    /// The same, in an event where clients do not look for text.
    Start,
    /// All of the text, perhaps not for the first time.
    Whole,
    /// All of it, as JSON that is not in a string.
    Json,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    Start,
    Open,
    Close,
}

pub(crate) struct Piece<'a> {
    pub key: Key,
    pub kind: Kind,
    pub how: How,
    pub text: String,
    pub node: Node<'a>,
    /// The id of its call or item, if the event gives one.
    pub owner: String,
}

#[derive(Default)]
pub(crate) struct Reading<'a> {
    pub pieces: Vec<Piece<'a>>,
    /// Strings that have no known meaning, each with the names that lead to it.
    pub others: Vec<(String, String)>,
    pub has_unread: bool,
    /// Whether it spells the text again, token by token, where no edit can be made.
    pub has_tokens: bool,
    /// The texts that are complete once it has been sent.
    pub ends: Vec<Key>,
    pub mark: Option<Mark>,
    /// Whether it tells the client that the answer is complete.
    pub is_final: bool,
    /// Whether it says nothing besides its pieces.
    pub is_bare: bool,
    pub id: String,
    pub model: String,
    pub created: u64,
    pub sequence: Option<Node<'a>>,
    /// For the pieces that follow.
    pub(super) owner: String,
}

impl<'a> Reading<'a> {
    /// That of `[DONE]`.
    pub(crate) fn ending() -> Self {
        Self { is_final: true, ..Self::default() }
    }

    pub(super) fn piece(&mut self, key: Key, kind: Kind, how: How, node: Node<'a>) {
        let (how, text) = match node.text() {
            Some(text) => (how, text),
            None if node.is_empty() => return,
            None if kind == Kind::Arguments => (How::Json, node.0.into()),
            None => return self.has_unread = true,
        };
        if !text.is_empty() {
            self.pieces.push(Piece { key, kind, how, text, node, owner: self.owner.clone() });
        }
    }

    pub(super) fn object(&mut self, path: &str, node: Node<'a>) -> Object<'a> {
        node.object().unwrap_or_else(|| {
            self.other(path, node);
            Object::default()
        })
    }

    /// The objects of a list, each with its position.
    pub(super) fn objects(&mut self, path: &str, node: Node<'a>) -> Vec<(u64, Object<'a>)> {
        let Some(items) = node.items() else {
            self.other(path, node);
            return Vec::new();
        };
        (0..).zip(items).map(|(position, item)| (position, self.object(path, item))).collect()
    }

    pub(super) fn tokens(&mut self, node: Node<'a>) {
        self.has_tokens |= !node.is_empty();
    }

    pub(super) fn rest(&mut self, path: &str, object: Object<'a>) {
        for (name, value) in object.rest() {
            let is_keyword = value.0.len() <= MAX_METADATA_BYTES && (name == "model" || !value.0.contains(' '));
            let is_metadata = is_keyword && METADATA.contains(&name.as_str())
                || SEALED.contains(&name.as_str()) && !value.0.contains(' ');
            if !(is_metadata && value.0.starts_with('"')) && value.0.contains('"') {
                self.other(&format!("{path}/{name}"), value);
            }
        }
    }

    fn other(&mut self, path: &str, node: Node<'a>) {
        if let Some(object) = node.object() {
            self.rest(path, object);
        }
        node.items().into_iter().flatten().for_each(|item| self.other(path, item));
        self.others.extend(node.text().filter(|text| !text.is_empty()).map(|text| (path.into(), text)));
    }
}
